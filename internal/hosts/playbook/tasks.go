package playbook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// maxDepth ends files and roles that bring in each other.
const maxDepth = 300

func (t *Task) checkDepth() error {
	depth := 0
	for at := t; at != nil; at = at.Parent {
		depth++
	}
	if depth > maxDepth {
		return value.Errorf(t.At, "blocks, includes and roles are nested more than %d deep. Look for one that brings itself in", maxDepth)
	}
	return nil
}

// dicts returns the entries of a list of plays or tasks.
func dicts(list any, at value.Place, what string) (all []*value.Dict, err error) {
	items, isList := value.Items(list)
	if !isList && list != nil {
		return nil, value.Errorf(at, "a list of %ss is needed here, and not a %s", what, value.TypeName(list))
	}
	for _, item := range items {
		d, isDict := item.(*value.Dict)
		if !isDict {
			return nil, value.Errorf(at, "a %s must be a dict, and not a %s", what, value.TypeName(item))
		}
		all = append(all, d)
	}
	return all, nil
}

func (l *Loader) tasks(list any, parent *Task, at value.Place) (tasks []*Task, err error) {
	entries, err := dicts(list, at, "task")
	if err = cmp.Or(err, parent.checkDepth()); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		t := parent.child(entry.Clone(), entry.At)
		if entry.Has("block") || entry.Has("rescue") || entry.Has("always") {
			err = l.block(t)
		} else if err = t.readAction(); err == nil {
			err = l.action(t)
		}
		if tasks = append(tasks, t); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func (l *Loader) block(t *Task) (err error) {
	if err = checkKeywords(t.Keys, t.At, blockKeywords, "a block"); err == nil && !t.Keys.Has("block") {
		err = value.Errorf(t.At, "rescue and always need a block")
	}
	for i, part := range []*[]*Task{&t.Block, &t.Rescue, &t.Always} {
		if err == nil {
			*part, err = l.tasks(t.Keys.Get([]string{"block", "rescue", "always"}[i]), t, t.At)
		}
	}
	return err
}

func (l *Loader) action(t *Task) error {
	allowed, what := taskKeywords, "a task"
	if t.IsInclude() {
		allowed, what = includeKeywords, t.Action+", but may be under its apply"
	}
	switch err := checkKeywords(t.Keys, t.At, allowed, what); {
	case err != nil:
		return err
	case t.Keys.Has("listen") && !t.IsHandler:
		return value.Errorf(t.At, "only a handler can listen")
	case t.Action == "include":
		return value.Errorf(t.At, "include has been removed from Ansible. Use include_tasks or import_tasks")
	case t.Action != "import_tasks" && t.Action != "import_role":
		return nil
	case t.Loop != nil || t.Args.Has("apply"):
		return value.Errorf(t.At, "%s can have neither a loop nor apply. Use an include", t.Action)
	}
	given := t.Args.Clone()
	if t.FreeForm != nil {
		given.Set("file", t.FreeForm)
	}
	args, err := l.Static(t, given)
	if err != nil {
		return value.Errorf(t.At, "an import is read before the run, so it can use no host's variables: %s", err)
	}
	isRole := t.Action == "import_role"
	if t.Action = ""; isRole {
		return l.roleByArguments(t, args.(*value.Dict), true)
	}
	_, err = l.file(t, args.(*value.Dict))
	return err
}

// file fills a holder from a file of tasks, and returns its path.
func (l *Loader) file(holder *Task, args *value.Dict) (path string, err error) {
	name, isText := args.Get("file").(string)
	if err := checkKeys(args, holder.At, " apply file ", "a file of tasks"); err != nil || !isText {
		return "", cmp.Or(err, value.Errorf(holder.At, "the name of a file of tasks is needed"))
	}
	folders := []string{filepath.Dir(holder.At.File)}
	if holder.Role != nil {
		folders = append(folders, filepath.Join(holder.Role.Path, "tasks"), holder.Role.Path)
	}
	for at := holder.Parent; at != nil; at = at.Parent {
		folders = append(folders, filepath.Dir(at.At.File))
	}
	for _, folder := range slices.Compact(folders) {
		if path = within(folder, name); isFile(path) {
			return path, l.fill(holder, path)
		}
	}
	return "", value.Errorf(holder.At, "there is no file of tasks %s", within(folders[0], name))
}

func (l *Loader) fill(holder *Task, path string) error {
	list, err := l.read(path, true)
	if err != nil {
		return err
	}
	tasks, err := l.tasks(list, holder, value.Place{File: path})
	holder.Block = append(holder.Block, tasks...)
	return err
}

// Include loads what a task includes, given its resolved arguments and its loop's variables. The name is a file's path or a role's.
func (l *Loader) Include(t *Task, args, loopVariables *value.Dict) (holder *Task, name string, err error) {
	applied, isDict := t.Args.Get("apply").(*value.Dict)
	if err := checkKeywords(applied, t.At, roleKeywords+"notify ", "apply"); err != nil || (!isDict && t.Args.Has("apply")) {
		return nil, "", cmp.Or(err, value.Errorf(t.At, "apply must be a dict"))
	}
	// What it includes inherits from what holds it, and from itself only the variables.
	holder = t.Parent.child(applied, t.At)
	given, _ := t.Keys.Get("vars").(*value.Dict)
	if holder.Params = given.Clone().Update(loopVariables); t.Action == "include_tasks" {
		name, err = l.file(holder, args)
		return holder, name, err
	}
	return holder, value.Str(cmp.Or(args.Get("name"), args.Get("role"))), l.roleByArguments(holder, args, false)
}

func within(folder, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
