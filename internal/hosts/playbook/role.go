package playbook

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Role is one use of a role.
type Role struct {
	Name, Path string
	// Collection is empty for a role that is in none.
	Collection string
	// Parent depends on it or, if IsCalled, includes or imports it.
	Parent   *Role
	IsCalled bool
	// Defaults and Vars have those of its dependencies beneath its own.
	Defaults, Vars, Params *value.Dict
	// Key is the same for two uses of which only the first runs. It is empty if every use does.
	Key string
	// Holder has its own tasks.
	Holder *Task
}

// use is how a role is asked for.
type use struct {
	name   any
	params *value.Dict
	// from has the arguments of include_role and import_role, and is nil otherwise.
	from     *value.Dict
	isPublic bool
}

func (l *Loader) roleByArguments(holder *Task, args *value.Dict, isImport bool) error {
	const allowed = " allow_duplicates apply defaults_from handlers_from name public role rolespec_validate tasks_from vars_from "
	if err := checkKeys(args, holder.At, allowed, "a role"); err != nil {
		return err
	}
	_, err := l.role(holder, use{name: cmp.Or(args.Get("name"), args.Get("role")), from: args, isPublic: flag(args.Get("public"), isImport)})
	return err
}

func flag(v any, usual bool) bool {
	if on, isFlag := value.Flag(v); isFlag {
		return on
	}
	return usual
}

// roleEntry reads one of a play's roles or a role's dependencies. What is no keyword in it is a parameter.
func (l *Loader) roleEntry(parent *Task, entry any, isPublic bool) (*Task, *Role, error) {
	holder, u := parent.child(value.NewDict(), parent.At), use{name: entry, params: value.NewDict(), isPublic: isPublic}
	if given, isDict := entry.(*value.Dict); isDict {
		holder.At, u.name = given.At, cmp.Or(given.Get("role"), given.Get("name"), given.Get("src"))
		for key, v := range given.All() {
			if among(roleKeywords, value.Str(key)) {
				holder.Keys.Set(key, v)
			} else if key != "role" {
				u.params.Set(key, v)
			}
		}
	}
	err := checkKeywords(holder.Keys, holder.At, roleKeywords, "a role")
	if err == nil {
		u.name, err = l.Static(holder, u.name)
	}
	if err != nil {
		return nil, nil, err
	}
	r, err := l.role(holder, u)
	return holder, r, err
}

// role fills a holder with a role's dependencies and then its tasks.
func (l *Loader) role(holder *Task, u use) (r *Role, err error) {
	if r, err = l.findRole(holder, u.name); cmp.Or(err, holder.checkDepth()) != nil {
		return nil, cmp.Or(err, holder.checkDepth())
	}
	r.Params, r.Parent, r.IsCalled = u.params, holder.Role, u.from != nil
	meta, err := l.roleVariables(r, "meta", nil)
	if err != nil {
		return nil, err
	}
	if !flag(cmp.Or(u.from.Get("allow_duplicates"), map[bool]any{true: meta.Get("allow_duplicates"), false: true}[u.from == nil]), false) {
		r.Key = fmt.Sprint(r.Path, value.Repr(value.NewList[any](u.params, holder.Keys.Get("vars"), holder.Keys.Get("when"), holder.Keys.Get("tags"), u.from.Get("tasks_from"))))
	}
	inside := holder.child(value.NewDict("collections", meta.Get("collections")), value.Place{File: filepath.Join(r.Path, "meta", "main.yml")})
	inside.Role, holder.Block = r, []*Task{inside}
	own := [2]*value.Dict{}
	for i, part := range []string{"defaults", "vars"} {
		if own[i], err = l.roleVariables(r, part, u.from.Get(part+"_from")); err != nil {
			return nil, err
		}
	}
	r.Defaults, r.Vars = own[0], own[1]
	defaults, vars := value.NewDict(), value.NewDict()
	for _, entry := range Listed(meta.Get("dependencies")) {
		needed, dependency, err := l.roleEntry(inside, entry, false)
		if err != nil {
			return nil, err
		}
		inside.Block, defaults, vars = append(inside.Block, needed), defaults.Update(dependency.Defaults), vars.Update(dependency.Vars)
	}
	r.Defaults, r.Vars, r.Holder = defaults.Update(own[0]), vars.Update(own[1]), inside.child(nil, inside.At)
	inside.Block = append(inside.Block, r.Holder)
	holder.Play.addRole(r, u.isPublic)
	return r, cmp.Or(l.validation(r, u, meta), l.roleTasks(r.Holder, "tasks", u.from.Get("tasks_from")), l.roleHandlers(r, u))
}

func (l *Loader) roleHandlers(r *Role, u use) error {
	// A role's handlers have its variables and how it becomes, but not its conditions.
	holder := r.Holder.child(nil, r.Holder.At)
	holder.IsHandler = true
	err := l.roleTasks(holder, "handlers", u.from.Get("handlers_from"))
	holder.Play.addHandlers(holder)
	return err
}

// validation adds the task that checks a role's variables, if it describes them.
func (l *Loader) validation(r *Role, u use, meta *value.Dict) (err error) {
	if roleFile(r, "meta", "argument_specs") != "" {
		meta, err = l.roleVariables(r, "meta", "argument_specs")
	}
	entry := strings.TrimSuffix(strings.TrimSuffix(value.Str(cmp.Or(u.from.Get("tasks_from"), any("main"))), ".yml"), ".yaml")
	specs, _ := meta.Get("argument_specs").(*value.Dict)
	if spec, isDescribed := specs.Get(entry).(*value.Dict); isDescribed && flag(u.from.Get("rolespec_validate"), true) {
		name := fmt.Sprintf("Validating arguments against arg spec '%s'", entry)
		if short := spec.Get("short_description"); short != nil {
			name += " - " + value.Str(short)
		}
		r.Holder.Block = []*Task{r.Holder.Implied(name, "validate_argument_spec", value.NewDict("argument_spec", spec.Get("options")), "tags", "always")}
	}
	return err
}

func (l *Loader) findRole(holder *Task, given any) (*Role, error) {
	name, isText := given.(string)
	if !isText || name == "" {
		return nil, value.Errorf(holder.At, "a role's name is needed")
	}
	names := []string{name}
	if holder.Role != nil {
		names = append(names, holder.Role.Collection+"."+name)
	}
	for _, collection := range holder.Every("collections") {
		names = append(names, value.Str(collection)+"."+name)
	}
	for _, full := range names {
		parts := strings.Split(full, ".")
		for _, root := range append([]string{filepath.Join(holder.Play.Dir, "collections")}, l.CollectionsPath...) {
			if len(parts) != 3 || parts[0] == "" {
				break
			} else if path := filepath.Join(strings.TrimSuffix(root, "ansible_collections"), "ansible_collections", parts[0], parts[1], "roles", parts[2]); isFolder(path) {
				return &Role{Name: full, Path: path, Collection: parts[0] + "." + parts[1]}, nil
			}
		}
	}
	folders := slices.Concat([]string{filepath.Join(holder.Play.Dir, "roles")}, l.RolesPath)
	if holder.Role != nil {
		folders = append(folders, filepath.Dir(holder.Role.Path))
	}
	folders = append(folders, holder.Play.Dir)
	for _, folder := range folders {
		if path := within(folder, name); isFolder(path) {
			return &Role{Name: name, Path: path}, nil
		}
	}
	return nil, value.Errorf(holder.At, "the role %q was not found in %s", name, strings.Join(folders, ", "))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// roleFile returns a file or a folder, or nothing.
func roleFile(r *Role, part, name string) string {
	for _, extension := range []string{".yml", ".yaml", ".json", ""} {
		if path := filepath.Join(r.Path, part, name+extension); isFile(path) || (isFolder(path) && part != "tasks") {
			return path
		}
	}
	return ""
}

// rolePart is roleFile for main, which may be absent, or for a name that was asked for.
func rolePart(r *Role, part string, from any) (string, error) {
	if from == nil {
		return roleFile(r, part, "main"), nil
	} else if path := roleFile(r, part, value.Str(from)); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("the role %s has no %s/%s", r.Name, part, value.Str(from))
}

func (l *Loader) roleTasks(holder *Task, part string, from any) error {
	path, err := rolePart(holder.Role, part, from)
	if path == "" {
		return err
	}
	return l.fill(holder, path)
}

func (l *Loader) roleVariables(r *Role, part string, from any) (*value.Dict, error) {
	all := value.NewDict()
	root, err := rolePart(r, part, from)
	if root == "" {
		return all, err
	}
	return all, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !slices.Contains([]string{".yml", ".yaml", ".json", ""}, filepath.Ext(path)) {
			return err
		}
		variables, err := l.Variables(path)
		all.Update(variables)
		return err
	})
}
