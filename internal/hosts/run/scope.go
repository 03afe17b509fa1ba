package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/library"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// scope has the variables of a task on a host. Any of the batch, the host and the task may be nil.
type scope struct {
	*Run
	batch *batch
	host  *host
	task  *playbook.Task
	env   *jinja.Env
	// layers go from the strongest to the weakest.
	layers []*value.Dict
	// local has the loop's variables, and the task's own result.
	local *value.Dict
	// problem is why a layer is missing.
	problem   error
	sawSecret bool
	// depth counts the hostvars that have led here.
	depth int
}

func (r *Run) scopeOf(b *batch, h *host, t *playbook.Task) *scope {
	return (&scope{Run: r, batch: b, host: h, task: t, local: value.NewDict()}).build()
}

// with returns a scope that has more variables, and what the host has learnt meanwhile.
func (s *scope) with(local *value.Dict) *scope {
	return (&scope{Run: s.Run, batch: s.batch, host: s.host, task: s.task, local: s.local.Clone().Update(local), sawSecret: s.sawSecret}).build()
}

func (s *scope) noteSecret(text string) {
	s.sawSecret = true
	s.secrets.add(text)
}

func (s *scope) newEnv() *jinja.Env {
	controller := jinja.Controller{Dir: s.Dir, Environ: s.Environ, ReadFile: s.Vault.ReadFile, SearchPath: []string{s.Dir}}
	if s.task != nil {
		controller.SearchPath = s.task.SearchPath()
	}
	return &jinja.Env{Context: s.ctx, Scope: s, Library: library.New(), SawSecret: s.noteSecret, Warn: func(text string) { s.warn("%s", text) }, Controller: controller}
}

// build lays the variables out by Ansible's precedence.
func (s *scope) build() *scope {
	var known knowledge
	var inventory *value.Dict
	if s.host != nil {
		if known = s.host.knows(); !s.InjectFacts {
			known.injected = nil
		}
		if listed := s.Hosts.Host(s.host.name); listed != nil {
			inventory, s.problem = s.Hosts.Vars(listed)
		}
	}
	if s.env = s.newEnv(); s.task == nil {
		s.layers = []*value.Dict{s.Extra, known.set, known.included, known.injected, inventory}
		return s
	}
	var params, roleParams, own, roleVars, defaults []*value.Dict
	root := s.task.Play.Root
	for t := s.task; t != root; t = t.Parent {
		vars, _ := t.Keys.Get("vars").(*value.Dict)
		if params, own = append(params, t.Params), append(own, vars); t.IsInclude() {
			params = append(params, vars)
		}
	}
	for r := s.task.Role; r != nil; r = r.Parent {
		roleParams, roleVars, defaults = append(roleParams, r.Params), append(roleVars, r.Vars), append(defaults, r.Defaults)
	}
	allDefaults, allVars, _ := s.task.Play.Roles()
	playVars, _ := root.Keys.Get("vars").(*value.Dict)
	above := slices.Concat([]*value.Dict{s.Extra}, params, roleParams, []*value.Dict{known.set, known.included}, own, roleVars, []*value.Dict{allVars})
	below := slices.Concat([]*value.Dict{s.batch.answers(), playVars, known.injected, inventory}, defaults, []*value.Dict{allDefaults})
	s.layers = slices.Concat(above, below)
	for _, entry := range playbook.Listed(root.Keys.Get("vars_files")) {
		// Each file's name may use those before it.
		s.layers = slices.Insert(s.layers, len(above), s.varsFile(entry, known.isGathered))
		if !playbook.IsLiteral(entry) {
			s.env = s.newEnv()
		}
	}
	s.layers = slices.DeleteFunc(s.layers, func(layer *value.Dict) bool { return layer.Len() == 0 })
	return s
}

// varsFile reads the first that exists. One whose name is undefined is passed over until there are facts.
func (s *scope) varsFile(entry any, isGathered bool) *value.Dict {
	for _, choice := range playbook.Listed(entry) {
		name, err := s.env.Resolve(choice)
		if isUndefined(err) && !isGathered {
			return nil
		} else if err != nil {
			s.problem = err
			return nil
		}
		for _, folder := range []string{filepath.Join(s.task.Play.Dir, "vars"), s.task.Play.Dir} {
			if info, err := os.Stat(s.pathFrom(folder, value.Str(name))); err == nil && !info.IsDir() {
				variables, err := s.loader.Variables(s.pathFrom(folder, value.Str(name)))
				if err != nil {
					s.problem = err
				}
				return variables
			}
		}
	}
	s.problem = value.Errorf(s.task.Play.Root.At, "vars_files has %s, and there is no such file", value.Str(entry))
	return nil
}

// Lookup implements jinja.Scope.
func (s *scope) Lookup(name string) (any, bool) {
	if v, has := s.local.Lookup(name); has {
		return v, true
	} else if v, has := s.magic(name); has {
		return v, true
	}
	for _, layer := range s.layers {
		if v, has := layer.Lookup(name); has {
			return v, true
		}
	}
	return s.usual(name)
}

// Names implements jinja.Scope.
func (s *scope) Names() (names []string) {
	for _, layer := range append([]*value.Dict{s.local}, s.layers...) {
		for key := range layer.All() {
			names = append(names, value.Str(key))
		}
	}
	for _, name := range magicNames() {
		if _, has := s.magic(name); has {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Keys makes a host's scope a value.Mapping, for hostvars.
func (s *scope) Keys() []string { return s.Names() }

// Get implements value.Mapping.
func (s *scope) Get(name string) (any, bool, error) {
	v, has := s.Lookup(name)
	if !has || s.problem != nil {
		return nil, false, s.problem
	}
	v, err := s.env.ResolveLeniently(v)
	return v, true, err
}

// hostVariables is hostvars, as one scope sees it.
type hostVariables struct{ from *scope }

const deepestHostVariables = 50

func (v hostVariables) Keys() (names []string) {
	all, _ := value.Items(v.from.Hosts.Groups().Get("all"))
	for _, name := range all {
		names = append(names, value.Str(name))
	}
	return names
}

func (v hostVariables) Get(name string) (any, bool, error) {
	if v.from.Hosts.Host(name) == nil {
		return nil, false, nil
	} else if v.from.depth > deepestHostVariables {
		return nil, false, fmt.Errorf("the variables of %s refer to themselves through hostvars", name)
	}
	other := v.from.scopeOf(nil, v.from.Run.host(name), nil)
	other.depth, other.env.SawSecret, other.env.Controller = v.from.depth+1, v.from.env.SawSecret, v.from.env.Controller
	return other, true, nil
}
