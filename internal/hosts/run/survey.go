package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/fallback"
	"github.com/cairn-iac/cairn/internal/hosts/library"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// Outline is what can be known of a play without touching a host.
type Outline struct {
	Name, Pattern string
	Tags, Hosts   []string
	Tasks         []Entry
}

// Entry is one task that the tags select.
type Entry struct {
	Name, Module string
	At           value.Place
	Tags         []string
	// NotNative says why Ansible must run it. IsOpen marks an include whose tasks are known only when it runs.
	NotNative string
	IsOpen    bool
	// IsListed is false for a handler, and for what an include brings.
	IsListed bool

	// isCertain holds if nothing could keep the task from running, or make up for its failure.
	isCertain bool
	problem   error
	task      *playbook.Task
}

// Survey reads playbooks anew, since following their includes adds to them.
func (r *Run) Survey(path string) (outlines []Outline, err error) {
	plays, err := r.Load(path)
	for _, p := range plays {
		if err != nil {
			break
		}
		s := r.scopeOf(nil, nil, p.Root)
		hosts, pattern, _ := s.hostsOf()
		// An earlier play may still make the hosts or the files, and a prompt give their names.
		s.problem = nil
		o := Outline{Name: s.playName(pattern), Pattern: pattern, Tags: s.tags(), Hosts: namesOf(hosts)}
		s.batchesOf(hosts)
		if s.strategy(); !isUndefined(s.problem) {
			err = s.placedProblem()
		}
		v := &survey{Run: r, seen: map[string]bool{}}
		v.walk(slices.Concat(p.Stages[:]...), len(hosts) > 0, true)
		v.walk(p.Handlers(), false, false)
		o.Tasks = v.entries
		outlines = append(outlines, o)
	}
	return outlines, r.secrets.maskError(err)
}

type survey struct {
	*Run
	entries []Entry
	seen    map[string]bool
	// mayHaveEnded is set after a meta task that can end the play for a host.
	mayHaveEnded bool
}

func (v *survey) walk(tasks []*playbook.Task, isCertain, isListed bool) {
	for _, t := range tasks {
		isCertain := isCertain && !v.mayHaveEnded && t.Keys.Get("when") == nil && t.Loop == nil && t.Keys.Get("ignore_errors") == nil
		if t.Action != "" {
			v.task(t, isCertain && t.Play.Root.Every("when") == nil, isListed)
		}
		v.walk(t.Block, isCertain && len(t.Rescue) == 0, isListed)
		v.walk(t.Rescue, false, false)
		v.walk(t.Always, isCertain, false)
	}
}

func (v *survey) task(t *playbook.Task, isCertain, isListed bool) {
	s := v.scopeOf(nil, nil, t)
	if !s.isSelected() {
		return
	}
	e := Entry{Name: textOr(t.Keys.Get("name"), t.Written), Module: t.Written, At: t.At, Tags: s.tags(), IsListed: isListed, isCertain: isCertain, task: t}
	if t.Role != nil {
		e.Name = t.Role.Name + " : " + e.Name
	}
	if err := v.whyNotNative(t, t.Args); err != nil {
		e.NotNative = err.Error()
	}
	e.problem = library.New().Check(value.NewList[any](t.Args, t.FreeForm, t.Loop), false)
	if action := controllerAction(t.Action); action != nil {
		e.problem = cmp.Or(e.problem, action.check(t.Action, t.Args))
	} else if t.Action == "meta" && playbook.IsLiteral(t.FreeForm) {
		e.problem, e.isCertain = checkMeta(t, textOr(t.FreeForm, "")), true
		v.mayHaveEnded = v.mayHaveEnded || slices.Contains([]string{"end_play", "end_batch", "end_host", "end_role"}, textOr(t.FreeForm, ""))
	}
	if !t.IsInclude() {
		v.entries = append(v.entries, e)
		return
	}
	args := t.Args.Clone()
	if args.Delete("apply"); t.FreeForm != nil {
		args.Set("file", t.FreeForm)
	}
	var holder *playbook.Task
	if e.IsOpen = !playbook.IsLiteral(args) || t.Shared != nil; !e.IsOpen && !v.seen[fmt.Sprint(t.At, value.Repr(args))] {
		v.seen[fmt.Sprint(t.At, value.Repr(args))] = true
		resolved, _ := s.env.Resolve(args) // It is literal.
		// An earlier task may still write the file.
		if holder, _, e.problem = v.loader.Include(t, resolved.(*value.Dict), nil); e.problem != nil {
			holder, e.IsOpen, e.isCertain = nil, true, false
		}
	}
	if v.entries = append(v.entries, e); holder != nil {
		v.walk([]*playbook.Task{holder}, isCertain, false)
	}
}

// Vet refuses what is sure to stop halfway, and warns of what may.
func (r *Run) Vet(outlines []Outline) error {
	var problems []error
	isStarted := r.StartAt == ""
	for _, o := range outlines {
		for _, e := range o.Tasks {
			if isStarted = isStarted || isNamed(e.Name, r.StartAt) || isNamed(e.Name, "* : "+r.StartAt); !isStarted {
				continue
			} else if e.NotNative != "" && e.problem == nil {
				e.problem = r.vetFallback(e)
			}
			if e.problem != nil && !errors.As(e.problem, new(*value.Error)) {
				e.problem = value.Errorf(e.At, "%s", e.problem)
			}
			if e.problem != nil && e.isCertain {
				problems = append(problems, e.problem)
			} else if e.problem != nil {
				r.warn("This task will fail if it is reached: %s", e.problem)
			}
		}
	}
	if !isStarted {
		problems = append(problems, fmt.Errorf("no task is named %q, to start at", r.StartAt))
	}
	return r.secrets.maskError(errors.Join(problems...))
}

func (r *Run) vetFallback(e Entry) error {
	ansible, isInstalled := r.ansible()
	if !isInstalled {
		return fmt.Errorf("%s, and no ansible-playbook is on PATH to run it", e.NotNative)
	} else if !e.isCertain || r.modules[e.task.Action] != nil {
		return nil // Asking takes a second.
	}
	has, err := ansible.HasFor(r.ctx, fallback.Task{Module: e.Module, SearchPath: e.task.SearchPath(), CollectionsPath: r.CollectionsPath, Dir: e.task.Play.Dir, WorkDir: r.Dir, ControllerEnviron: r.Environ})
	if err == nil && !has && e.task.Every("collections") == nil {
		return fmt.Errorf("neither Cairn nor the installed Ansible has the module %s.%s", e.Module, text.Suggest(e.task.Action, maps.Keys(r.modules)))
	}
	return err
}
