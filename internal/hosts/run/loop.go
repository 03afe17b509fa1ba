package run

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/wait"
)

func (j *job) items() ([]any, error) {
	resolve, named := j.env.Resolve, value.NewDict()
	if j.task.With == "first_found" {
		resolve = j.env.ResolveLeniently
		switch named.Set("_subfolder", "files"); {
		case strings.Contains(j.task.Action, "template"):
			named.Set("_subfolder", "templates")
		case strings.Contains(j.task.Action, "var"):
			named.Set("_subfolder", "vars")
		}
	}
	terms, err := resolve(j.task.Loop)
	if lookup, exists := j.env.Library.Lookups[j.task.With]; err == nil && exists {
		terms, err = lookup.Run(&jinja.Call{Env: j.env, Args: playbook.Listed(terms), Named: named})
	} else if err == nil && j.task.With != "" {
		err = fmt.Errorf("there is no lookup for with_%s", j.task.With)
	}
	items, isList := value.Items(terms)
	if err == nil && !isList {
		err = fmt.Errorf("loop needs a list, and has a %s. For a lookup, use query", value.TypeName(terms))
	}
	return items, cmp.Or(j.problem, err)
}

// variablesFor returns what the loop sets for one item.
func (j *job) variablesFor(control *value.Dict, items []any, i int) *value.Dict {
	name := textOr(j.resolve("loop_var", control.Get("loop_var")), "item")
	variables := value.NewDict(name, items[i], "ansible_loop_var", name)
	if index := j.resolve("index_var", control.Get("index_var")); index != nil {
		variables.Set(index, i).Set("ansible_index_var", index)
	}
	if j.flagOr("extended", j.resolve("extended", control.Get("extended")), false) {
		n := len(items)
		about := value.NewDict("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
		if j.flagOr("extended_allitems", j.resolve("extended_allitems", control.Get("extended_allitems")), true) {
			about.Set("allitems", &value.List{Items: items})
		}
		if i > 0 {
			about.Set("previtem", items[i-1])
		}
		if i < n-1 {
			about.Set("nextitem", items[i+1])
		}
		variables.Set("ansible_loop", about)
	}
	return variables
}

func (j *job) loop() *outcome {
	items, err := j.items()
	if err != nil {
		// A condition may be there to keep the loop from what is undefined.
		if unmet, _ := j.holds(conditions(j.task)); unmet != nil && isUndefined(err) {
			if _, wrong := j.holds(conditions(j.task)); wrong == nil {
				return j.judge(skipped(unmet))
			}
		}
		return j.judge(failure(err))
	} else if len(items) == 0 {
		return j.judge(value.NewDict("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList[any]()))
	}
	control, _ := j.task.Keys.Get("loop_control").(*value.Dict)
	pause := seconds(j.numberOr("pause", j.resolve("pause", control.Get("pause")), 0))
	var all []*outcome
	for i := 0; i < len(items) && (i == 0 || wait.For(j.ctx, pause)) && j.ctx.Err() == nil; i++ {
		o, isLast := j.item(control, j.variablesFor(control, items, i))
		if all = append(all, o); isLast {
			break
		} else if name := j.keyword("register"); name != nil {
			j.local = j.local.Clone().Set(name, o.whole)
		}
	}
	return j.sum(all)
}

func (j *job) item(control, variables *value.Dict) (o *outcome, isLast bool) {
	given := variables
	if j.sawSecret {
		name := variables.Get("ansible_loop_var")
		given = variables.Clone().Set(name, j.sealedCopies(variables.Get(name)))
	}
	item := &job{scope: j.with(given), started: j.started, learners: j.learners, leaveFork: j.leaveFork, isItem: true}
	item.problem = cmp.Or(item.problem, j.problem)
	result := item.once().Update(variables)
	after := item.with(value.NewDict(textOr(item.keyword("register"), "_"), result))
	if breaks := playbook.Listed(control.Get("break_when")); len(breaks) > 0 {
		unmet, err := after.holds(breaks)
		if isLast = unmet == nil || err != nil; err != nil {
			result.Update(failure(err))
		}
	}
	label, err := item.env.Resolve(control.Get("label"))
	if label == nil || err != nil {
		label = variables.Get(variables.Get("ansible_loop_var"))
	}
	if o = item.judge(result); o.Values.Has("censored") {
		label = "(censored due to no_log)"
	} else if j.task.Action == "debug" && o.Status != Failed {
		for key := range variables.All() {
			if o.Values != nil && key != "msg" && key != textOr(j.task.Args.Get("var"), "") {
				o.Values.Delete(key)
			}
		}
	}
	o.IsItem, o.Item = true, value.Str(item.shown(label))
	for i := range o.inclusions {
		o.inclusions[i].loopVariables, o.inclusions[i].label, o.inclusions[i].key = given, o.Item, o.inclusions[i].key+value.Repr(variables)
	}
	return j.conclude(o), isLast || o.Status == Unreachable && !o.IsIgnored
}

// sum makes one outcome of the items'.
func (j *job) sum(items []*outcome) *outcome {
	results := value.NewList[any]()
	whole := value.NewDict("results", results, "changed", false, "skipped", true, "msg", "All items skipped")
	var worst *outcome
	var notify []string
	for _, item := range items {
		results.Items, notify, j.inclusions = append(results.Items, item.whole), append(notify, item.notify...), append(j.inclusions, item.inclusions...)
		if whole.Set("changed", whole.Get("changed") == true || item.HasChanged); item.Status != Skipped {
			whole.Set("skipped", false).Set("msg", "All items completed")
		}
		if (item.Status == Failed || item.Status == Unreachable) && (worst == nil || worst.IsIgnored || item.Status == Unreachable) {
			worst = item
		}
	}
	if worst != nil {
		whole.Set(string(worst.Status), true).Set("msg", "One or more items failed")
	}
	// The items have notified, each with its own variables.
	isChanged := whole.Get("changed") == true
	o := j.judge(whole.Clone().Set("changed", false))
	if o.whole, o.HasItems, o.HasChanged, o.notify = whole, true, isChanged, notify; worst != nil {
		o.IsIgnored, o.why = worst.IsIgnored, worst.why
	} else if isChanged {
		o.Status = Changed
	}
	return o
}
