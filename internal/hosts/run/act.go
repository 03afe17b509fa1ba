package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/fallback"
	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// unevaluated names the argument that an action evaluates in its own way.
func unevaluated(action string) string {
	return map[string]string{"assert": "that", "debug": "var", "include_tasks": "apply", "include_role": "apply", "validate_argument_spec": "argument_spec"}[action]
}

// arguments returns the task's, over its module's defaults.
func (j *job) arguments() *value.Dict {
	args := value.NewDict()
	for _, entry := range j.task.Every("module_defaults") {
		defaults, isDict := entry.(*value.Dict)
		if !isDict {
			defaults, _ = j.resolve("module_defaults", entry).(*value.Dict)
		}
		for name, given := range defaults.All() {
			if strings.HasPrefix(value.Str(name), "group/") && j.modules[j.task.Action] == nil && controllerAction(j.task.Action) == nil {
				j.problem = errors.New("module_defaults for a group are not supported. Name the modules")
			} else if playbook.ShortName(value.Str(name)) == j.task.Action {
				args, _ = j.resolve("module_defaults", given).(*value.Dict)
			}
		}
	}
	args = args.Clone()
	if shared := j.resolve("args", j.task.Shared); shared != nil {
		more, isDict := shared.(*value.Dict)
		if args.Update(more); !isDict {
			j.problem = cmp.Or(j.problem, fmt.Errorf("the arguments must be a dict, and not a %s", value.TypeName(shared)))
		}
	}
	for key, written := range j.task.Args.All() {
		if key == unevaluated(j.task.Action) {
			args.Set(key, written)
			continue
		}
		if v, err := j.env.Resolve(written); err != nil {
			j.problem = cmp.Or(j.problem, fmt.Errorf("the argument %s cannot be evaluated: %w", value.Str(key), err))
		} else if v != (value.Omit{}) {
			args.Set(key, v)
		}
	}
	return args
}

// act runs the action once. An error with the scope's problem is the playbook's own, and no condition overrules it.
func (j *job) act() (*value.Dict, error) {
	args, freeForm := j.arguments(), j.resolve("the free form", j.task.FreeForm)
	if j.delegate = textOr(j.keyword("delegate_to"), ""); j.problem != nil {
		return nil, j.problem
	} else if action := controllerAction(j.task.Action); action != nil {
		if freeForm != nil {
			args.Set("file", strings.TrimSpace(value.Str(freeForm)))
		}
		return j.control(action, args)
	}
	ctx, limit := j.ctx, j.number("timeout", 0)
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, seconds(limit))
		defer cancel()
	}
	result, err := j.onHost(ctx, args, freeForm)
	if err != nil && ctx.Err() != nil {
		err = cmp.Or(j.stopped(), fmt.Errorf("timed out after %g seconds", limit))
	}
	if found, has := result.Get("ansible_facts").(*value.Dict); has && err == nil && !value.Truth(result.Get("failed")) {
		j.teach(func(k *knowledge) {
			k.addFacts(found)
			k.isGathered = k.isGathered || j.task.Action == "setup" || j.task.Action == "gather_facts"
		})
	}
	return result, err
}

// teach changes what the task's hosts know or, with delegate_facts, its delegate.
func (j *job) teach(change func(*knowledge)) {
	learners := j.learners
	if j.delegate != "" && j.flag("delegate_facts", false) {
		learners = []*host{j.Run.host(j.delegate)}
	}
	for _, h := range learners {
		h.learn(change)
	}
}

func (j *job) environment() (environ []string) {
	for _, entry := range j.task.Every("environment") {
		resolved, err := j.env.Resolve(entry)
		settings, isDict := resolved.(*value.Dict)
		// A play's environment may use the facts that are about to be gathered.
		if isUndefined(err) && j.task.Action == "setup" {
			continue
		} else if err != nil || (!isDict && value.Truth(resolved) && resolved != (value.Omit{})) {
			j.problem = cmp.Or(j.problem, err, errors.New("environment must be a dict"))
		}
		for name, v := range settings.All() {
			environ = append(environ, value.Str(name)+"="+value.Str(v))
		}
	}
	return environ
}

// whyNotNative returns nil for a task that may be.
func (r *Run) whyNotNative(t *playbook.Task, args *value.Dict) error {
	m := r.modules[t.Action]
	switch {
	case controllerAction(t.Action) != nil || t.Action == "meta":
		return nil
	case m == nil:
		return fmt.Errorf("the module %s is %w", t.Written, module.ErrNotNative)
	case value.Truth(t.Keyword("async")):
		return fmt.Errorf("async is %w", module.ErrNotNative)
	}
	return m.Lacks(args)
}

func (j *job) onHost(ctx context.Context, args *value.Dict, freeForm any) (*value.Dict, error) {
	far := j.scope
	if j.delegate != "" {
		far = (&scope{Run: j.Run, batch: j.batch, host: j.Run.host(j.delegate), task: j.task, local: j.local}).build()
	}
	call := &module.Call{
		Context: ctx, Check: j.flag("check_mode", j.Check), Diff: j.flag("diff", j.Diff), Host: j.host.name, Facts: far.host.knows().facts,
		Env: j.env, PlaybookDir: j.task.Play.Dir, Warn: func(text string) { j.warn("%s", text) }, Environ: j.environment(),
	}
	key, become, err := far.reach()
	if call.Become, j.problem = become, cmp.Or(j.problem, err); j.problem != nil {
		return nil, j.problem
	} else if key.target.Local {
		// Each host gets a shell of its own, so that they do not wait for each other.
		key.host, key.dir = j.host.name, j.task.Play.Dir
	}
	if err = j.whyNotNative(j.task, args); err == nil {
		m, given := j.modules[j.task.Action], args.Clone()
		if freeForm != nil {
			given.Set(m.FreeForm, freeForm)
		}
		if call.Args, err = m.Bind(given, j.noteSecret); err != nil {
			return nil, err
		}
		var result *value.Dict
		if result, err = j.connection(key).use(call, m, j.leaveFork); !errors.Is(err, module.ErrNotNative) {
			return result, err
		}
	}
	ansible, isInstalled := j.ansible()
	if !isInstalled {
		j.problem = fmt.Errorf("%w, and no ansible-playbook is on PATH to run it", err)
		return nil, j.problem
	}
	task := fallback.Task{
		Module: j.task.Written, Args: args, FreeForm: textOr(freeForm, ""), Host: far.host.name, Target: key.target, Become: become, Environ: call.Environ,
		Check: call.Check, Diff: call.Diff, Async: int(j.number("async", 0)), Poll: int(j.number("poll", 15)), Vars: far.forAnsible(),
		SearchPath: j.task.SearchPath(), CollectionsPath: j.CollectionsPath, Dir: j.task.Play.Dir, WorkDir: j.Dir, ControllerEnviron: j.Environ,
	}
	if j.task.Action == "template" {
		if err := j.asCopy(&task); err != nil {
			return nil, err
		}
	}
	return ansible.Run(ctx, task)
}

// forAnsible returns the variables that its modules go by.
func (s *scope) forAnsible() *value.Dict {
	variables := value.NewDict("ansible_facts", cmp.Or(s.host.knows().facts, value.NewDict()))
	for _, name := range []string{"ansible_python_interpreter", "ansible_remote_tmp", "ansible_async_dir"} {
		if v := s.setting("", name); v != nil {
			variables.Set(name, v)
		}
	}
	return variables
}

// asCopy renders a template here, since Ansible has none of its variables.
func (j *job) asCopy(task *fallback.Task) error {
	path, found := j.env.Find("templates", textOr(task.Args.Get("src"), ""))
	if !found {
		return fmt.Errorf("there is no template %s", value.Str(task.Args.Get("src")))
	}
	content, err := j.env.RenderFile(path, jinja.FileOptions{})
	task.Module, task.Args = "ansible.builtin.copy", task.Args.Clone().Set("content", content)
	task.Args.Delete("src")
	return err
}
