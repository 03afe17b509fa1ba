package playbook

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

// Loader reads each file once. It is safe for concurrent use.
type Loader struct {
	Warn                       func(string)
	RolesPath, CollectionsPath []string
	Vault                      *vault.Keyring
	// Static resolves a value with the variables that a task has without a host.
	Static func(*Task, any) (any, error)

	files sync.Map
}

// Play is one of a playbook's.
type Play struct {
	// Root has its keywords. Its parents are the imports of its playbook.
	Root *Task
	// Dir is its playbook's folder.
	Dir string
	// Stages are pre_tasks, the roles with tasks, and post_tasks. Handlers run after each.
	Stages [3][]*Task

	// An include may add these while the play runs.
	mu             sync.Mutex
	handlers       []*Task
	defaults, vars *value.Dict
	roleNames      []string
}

func (p *Play) addRole(r *Role, isPublic bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isPublic {
		p.defaults, p.vars = p.defaults.Clone().Update(r.Defaults), p.vars.Clone().Update(r.Vars)
	}
	if isPublic && !slices.Contains(p.roleNames, r.Name) {
		p.roleNames = append(p.roleNames, r.Name)
	}
}

// addHandlers lets a role's take the place of those that an earlier use of it has brought.
func (p *Play) addHandlers(holder *Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	handlers := slices.Clone(p.handlers)
	Walk(holder.Block, func(handler *Task) {
		if i := slices.IndexFunc(handlers, func(other *Task) bool { return other.At == handler.At }); i >= 0 {
			handlers[i] = handler
		} else {
			handlers = append(handlers, handler)
		}
	})
	p.handlers = handlers
}

// Handlers returns them in the order in which they run.
func (p *Play) Handlers() []*Task {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.handlers
}

// Roles returns what its roles give to all of its tasks.
func (p *Play) Roles() (defaults, vars *value.Dict, names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.defaults, p.vars, p.roleNames
}

// read takes code, unlike variables, out of a vault as it is, since a task cannot be made of secrets.
func (l *Loader) read(path string, isCode bool) (any, error) {
	once, _ := l.files.LoadOrStore([2]any{path, isCode}, sync.OnceValues(func() (any, error) {
		return yamlfile.Read(path, yamlfile.Options{Trusted: true, Vault: l.Vault, RevealFile: isCode, Warn: l.Warn})
	}))
	return once.(func() (any, error))()
}

// Variables reads a file of them. The result is shared.
func (l *Loader) Variables(path string) (*value.Dict, error) {
	content, err := l.read(path, false)
	variables, isDict := content.(*value.Dict)
	if err == nil && !isDict && content != nil {
		err = value.Errorf(value.Place{File: path}, "a file of variables holds a dict, and not a %s", value.TypeName(content))
	}
	return variables, err
}

// Load reads a playbook, with all that it imports.
func (l *Loader) Load(path string) ([]*Play, error) { return l.load(path, nil) }

func (l *Loader) load(path string, importer *Task) (plays []*Play, err error) {
	content, err := l.read(path, true)
	if err != nil {
		return nil, err
	}
	entries, err := dicts(content, value.Place{File: path}, "play")
	if err == nil && len(entries) == 0 {
		err = value.Errorf(value.Place{File: path}, "the playbook has no play")
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		p := &Play{Dir: filepath.Dir(path)}
		p.Root = &Task{At: entries[i].At, Parent: importer, Play: p, Keys: entries[i].Clone()}
		more := []*Play{p}
		if key := slices.IndexFunc(entries[i].Keys(), func(key any) bool { return ShortName(value.Str(key)) == "import_playbook" }); key >= 0 {
			more, err = l.importPlaybook(p.Root, entries[i].Keys()[key])
		} else {
			err = l.play(p)
		}
		plays = append(plays, more...)
	}
	return plays, err
}

func (l *Loader) importPlaybook(t *Task, key any) ([]*Play, error) {
	name, err := l.Static(t, t.Keys.Get(key))
	if t.Keys.Delete(key); err == nil {
		err = cmp.Or(checkKeywords(t.Keys, t.At, " name tags vars when ", "import_playbook"), t.checkDepth())
	}
	if err != nil {
		return nil, err
	}
	return l.load(within(t.Play.Dir, value.Str(name)), t)
}

func (l *Loader) play(p *Play) (err error) {
	root := p.Root
	if root.Keys.Has("user") {
		root.Keys.Set("remote_user", root.Keys.Get("user")).Delete("user")
	}
	if err = checkKeywords(root.Keys, root.At, playKeywords, "a play"); err != nil {
		return err
	} else if !value.Truth(root.Keys.Get("hosts")) {
		return value.Errorf(root.At, "the play needs hosts")
	}
	// An import's variables come before the play's own.
	if given, has := root.Parent.Keyword("vars").(*value.Dict); has {
		own, _ := root.Keys.Get("vars").(*value.Dict)
		root.Keys.Set("vars", own.Clone().Update(given))
	}
	for _, entry := range Listed(root.Keys.Get("roles")) {
		holder, _, err := l.roleEntry(root, entry, true)
		if p.Stages[1] = append(p.Stages[1], holder); err != nil {
			return err
		}
	}
	handlers := root.child(nil, root.At)
	handlers.IsHandler = true
	if handlers.Block, err = l.tasks(root.Keys.Get("handlers"), handlers, root.At); err != nil {
		return err
	}
	p.addHandlers(handlers)
	for i, key := range []string{"pre_tasks", "tasks", "post_tasks"} {
		tasks, err := l.tasks(root.Keys.Get(key), root, root.At)
		if p.Stages[i] = append(p.Stages[i], tasks...); err != nil {
			return err
		}
	}
	return nil
}
