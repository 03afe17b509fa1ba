// Package playbook reads playbooks and roles into a tree of tasks. It evaluates only what an import needs.
package playbook

import (
	"path/filepath"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Task is one action or, without one, whatever holds others: a play, a role, an import or a block.
type Task struct {
	At     value.Place
	Parent *Task
	Play   *Play
	// Role is nil outside one.
	Role *Role
	// Keys has the keywords as they are written.
	Keys *value.Dict
	// Params are the variables that an include passes on. They come before all but extra ones.
	Params *value.Dict

	// Written is the action's name in the file, and Action that without ansible.builtin.
	Action, Written string
	// Args come after Shared, which is a Template for more of them. FreeForm is nil or a Template.
	Args             *value.Dict
	Shared, FreeForm any
	// With names the lookup that Loop is given to.
	Loop any
	With string

	Block, Rescue, Always []*Task
	// IsHandler holds for all that a handler includes too.
	IsHandler bool
}

// Keyword returns the task's own, or else the nearest that it inherits.
func (t *Task) Keyword(name string) any {
	for ; t != nil; t = t.Parent {
		if v := t.Keys.Get(name); v != nil {
			return v
		}
	}
	return nil
}

// Every returns all that a keyword has from the play inwards, with each list's items for the list.
func (t *Task) Every(name string) []any {
	if t == nil {
		return nil
	}
	return append(t.Parent.Every(name), Listed(t.Keys.Get(name))...)
}

// Listed takes one value for a list of it, and nil for none.
func Listed(v any) []any {
	if items, isList := value.Items(v); isList || v == nil {
		return items
	}
	return []any{v}
}

// SearchPath has the folders that its files are looked for in.
func (t *Task) SearchPath() (folders []string) {
	for r := t.Role; r != nil; r = r.Parent {
		folders = append(folders, r.Path)
	}
	return slices.Compact(append(folders, filepath.Dir(t.At.File), t.Play.Dir))
}

// IsInclude reports whether the task brings in others when it runs.
func (t *Task) IsInclude() bool { return t.Action == "include_tasks" || t.Action == "include_role" }

// Walk calls visit for each action at or beneath the tasks.
func Walk(tasks []*Task, visit func(*Task)) {
	for _, t := range tasks {
		if t.Action != "" {
			visit(t)
		}
		Walk(slices.Concat(t.Block, t.Rescue, t.Always), visit)
	}
}

func (t *Task) child(keys *value.Dict, at value.Place) *Task {
	return &Task{At: at, Parent: t, Play: t.Play, Role: t.Role, Keys: keys, IsHandler: t.IsHandler}
}

// Implied returns a task beneath t that is in no file.
func (t *Task) Implied(name, action string, args *value.Dict, keys ...any) *Task {
	implied := t.child(value.NewDict(keys...).Set("name", name), t.At)
	implied.Action, implied.Written, implied.Args = action, action, args
	return implied
}
