package run

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/wait"
)

// action is one that needs no host. Without parameters, it takes any.
type action struct {
	params []module.Param
	run    func(*job, *module.Call) (*value.Dict, error)
}

func controllerAction(name string) *action {
	type params = []module.Param
	switch name {
	case "set_fact":
		return &action{nil, (*job).setFact}
	case "debug":
		return &action{params{{Name: "msg", Type: module.Raw}, {Name: "var", Type: module.Raw}, {Name: "verbosity", Type: module.Int}}, (*job).debug}
	case "fail":
		return &action{params{{Name: "msg", Type: module.Raw, Default: "Failed as requested from task"}}, (*job).fail}
	case "assert":
		return &action{params{
			{Name: "that", Type: module.Raw, Required: true}, {Name: "quiet", Type: module.Bool},
			{Name: "fail_msg msg", Type: module.Raw, Default: "Assertion failed"}, {Name: "success_msg", Type: module.Raw, Default: "All assertions passed"},
		}, (*job).assert}
	case "pause":
		return &action{params{{Name: "seconds", Type: module.Raw}, {Name: "minutes", Type: module.Raw}, {Name: "prompt"}, {Name: "echo", Type: module.Bool, Default: true}}, (*job).pause}
	case "add_host":
		return &action{nil, (*job).addHost}
	case "group_by":
		return &action{params{{Name: "key", Required: true}, {Name: "parents", Type: module.Strings, Default: "all"}}, (*job).groupBy}
	case "include_vars":
		return &action{includeVarsParams(), (*job).includeVars}
	case "validate_argument_spec":
		return &action{params{{Name: "argument_spec", Type: module.Raw}, {Name: "provided_arguments", Type: module.Dict}}, (*job).validate}
	case "include_tasks", "include_role":
		return &action{nil, (*job).askToInclude}
	}
	return nil
}

func (a *action) check(name string, args *value.Dict) error {
	for key := range args.All() {
		if m := (module.Module{Params: a.params}); a.params != nil && !m.Knows(value.Str(key)) {
			return fmt.Errorf("the parameter %s of %s is not supported", value.Str(key), name)
		}
	}
	return nil
}

func (j *job) control(a *action, args *value.Dict) (_ *value.Dict, err error) {
	call := &module.Call{Args: args}
	if err = a.check(j.task.Action, args); err == nil && a.params != nil {
		call.Args, err = (&module.Module{Names: []string{j.task.Action}, Params: a.params}).Bind(args, j.noteSecret)
	}
	if j.problem = err; err != nil {
		return nil, err
	}
	return a.run(j, call)
}

func (j *job) askToInclude(c *module.Call) (*value.Dict, error) {
	j.inclusions = []inclusion{{args: c.Args, key: value.Repr(c.Args)}}
	return value.NewDict("include", c.Args.Get("file")), nil
}

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

func (j *job) setFact(c *module.Call) (*value.Dict, error) {
	isCacheable, facts, kept := j.flagOr("cacheable", c.Args.Get("cacheable"), false), value.NewDict(), value.NewDict()
	for key, v := range c.Args.All() {
		// Only a name that is written in the task is a template.
		if j.task.Args.Has(key) {
			key = j.resolve("a name", value.Template{Text: value.Str(key), At: j.task.At})
		}
		if !variableName().MatchString(value.Str(key)) {
			return nil, cmp.Or(j.problem, fmt.Errorf("%q cannot be the name of a variable", value.Str(key)))
		} else if key == "cacheable" {
			continue
		}
		if facts.Set(key, v); j.sawSecret {
			v = j.sealedCopies(v)
		}
		kept.Set(key, v)
	}
	if facts.Len() == 0 {
		return nil, errors.New("set_fact needs a name and a value")
	}
	j.teach(func(k *knowledge) {
		if k.set = k.set.Clone().Update(kept); isCacheable {
			k.addFacts(kept)
		}
	})
	return value.NewDict("ansible_facts", facts), nil
}

var variablePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z_]\w*(\.\w+|\[(\d+|\w+|'[^'\\]*'|"[^"\\]*")\])*$`)
})

func (j *job) debug(c *module.Call) (*value.Dict, error) {
	written, isSet := c.Args.Lookup("var")
	switch {
	case c.Int("verbosity") > j.Verbosity:
		return value.NewDict("skipped", true, "skipped_reason", "Verbosity threshold not met."), nil
	case isSet && c.Args.Has("msg"):
		return nil, errors.New("debug takes msg or var, and not both")
	case !isSet && j.task.Args.Has("msg") && !c.Args.Has("msg"):
		j.isMessage = true
		return value.NewDict("msg", nil), nil
	case !isSet:
		j.isMessage = true
		return value.NewDict("msg", cmp.Or(c.Args.Get("msg"), any("Hello world!"))), nil
	}
	name := value.Str(j.resolve("var", written))
	// Unless it is written as it is, the name may have come from a host.
	if _, isWritten := written.(value.Template); (!isWritten || !playbook.IsLiteral(written)) && !variablePath().MatchString(name) {
		return nil, errors.New("a var that is computed can only name a variable, or a part of one")
	}
	v, err := j.env.Evaluate(name)
	j.isMessage = err == nil
	return value.NewDict(name, v), cmp.Or(j.problem, err)
}

func (j *job) fail(c *module.Call) (*value.Dict, error) {
	return value.NewDict("failed", true, "msg", c.Args.Get("msg")), nil
}

func (j *job) assert(c *module.Call) (*value.Dict, error) {
	unmet, err := j.holds(playbook.Listed(c.Args.Get("that")))
	if j.isMessage = err == nil && !c.Bool("quiet"); err != nil {
		return nil, err
	} else if unmet != nil {
		return value.NewDict("failed", true, "evaluated_to", false, "assertion", unmet, "msg", c.Args.Get("fail_msg")), nil
	}
	return value.NewDict("msg", c.Args.Get("success_msg")), nil
}

func (j *job) pause(c *module.Call) (_ *value.Dict, err error) {
	began, answer := time.Now(), ""
	length := j.numberOr("seconds", c.Args.Get("seconds"), 0) + 60*j.numberOr("minutes", c.Args.Get("minutes"), 0)
	prompt := j.secrets.mask(c.String("prompt"))
	if j.flag("no_log", j.NoLog) && (c.Args.Has("seconds") || c.Args.Has("minutes")) {
		prompt = ""
	}
	switch {
	case j.problem != nil:
		return nil, j.problem
	case c.Args.Has("seconds") || c.Args.Has("minutes"):
		if j.emit(Notice{Text: strings.TrimSpace(fmt.Sprintf("Pausing for %g seconds\n%s", max(length, 1), prompt))}); !wait.For(j.ctx, seconds(max(length, 1))) {
			err = ErrInterrupted
		}
	case j.Ask == nil:
		j.warn("Not waiting for an answer to a prompt, as standard input is not a terminal.")
	default:
		if answer, err = j.Ask(cmp.Or(prompt, "Press enter to go on"), !c.Bool("echo")); !c.Bool("echo") {
			j.noteSecret(answer)
		}
	}
	const layout = "2006-01-02 15:04:05.000000"
	return value.NewDict("user_input", answer, "echo", c.Bool("echo"), "rc", 0, "delta", int(time.Since(began).Seconds()), "start", began.Format(layout), "stop", time.Now().Format(layout)), err
}

func (j *job) addHost(c *module.Call) (*value.Dict, error) {
	name, groups, variables := "", []string{}, value.NewDict()
	for key, v := range c.Args.All() {
		switch key {
		case "name", "host", "hostname":
			name = value.Str(v)
		case "groups", "group", "groupname":
			for _, group := range playbook.Listed(v) {
				groups = append(groups, strings.Fields(strings.ReplaceAll(value.Str(group), ",", " "))...)
			}
		default:
			variables.Set(key, v)
		}
	}
	if name == "" {
		return nil, errors.New("add_host needs a name")
	}
	isChanged, err := j.Hosts.Add(name, groups, j.sealedCopies(variables).(*value.Dict))
	return value.NewDict("changed", isChanged, "add_host", value.NewDict("host_name", name, "groups", value.NewList(groups...), "host_vars", variables)), err
}

func (j *job) groupBy(c *module.Call) (*value.Dict, error) {
	group := strings.ReplaceAll(c.String("key"), " ", "-")
	isChanged, err := j.Hosts.Add(j.host.name, []string{group}, nil)
	if err == nil {
		_, err = j.Hosts.AddParents(group, c.Strings("parents"))
	}
	return value.NewDict("changed", isChanged, "add_group", group, "parent_groups", c.Args.Get("parents")), err
}
