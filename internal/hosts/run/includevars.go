package run

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func includeVarsParams() []module.Param {
	return []module.Param{
		{Name: "file"}, {Name: "dir"}, {Name: "name"}, {Name: "depth", Type: module.Int}, {Name: "files_matching"}, {Name: "ignore_files", Type: module.Strings},
		{Name: "extensions", Type: module.Strings, Default: "json,yaml,yml"}, {Name: "ignore_unknown_extensions", Type: module.Bool}, {Name: "hash_behaviour", Choices: []string{"replace"}},
	}
}

func (j *job) includeVars(c *module.Call) (_ *value.Dict, err error) {
	path, found := j.env.Find("vars", c.String("file")+c.String("dir"))
	paths := []string{path}
	switch {
	case c.Args.Has("file") == c.Args.Has("dir"):
		return nil, errors.New("include_vars takes file or dir")
	case !found:
		return nil, fmt.Errorf("could not find %s in %s", c.String("file")+c.String("dir"), strings.Join(j.env.SearchPath, ", "))
	case c.Args.Has("dir"):
		paths, err = variableFiles(path, c)
	}
	all := value.NewDict()
	for i := 0; i < len(paths) && err == nil; i++ {
		var variables *value.Dict
		variables, err = j.loader.Variables(paths[i])
		all.Update(variables)
	}
	if err != nil {
		return nil, err
	} else if c.Args.Has("name") {
		all = value.NewDict(c.String("name"), all)
	}
	j.teach(func(k *knowledge) { k.included = k.included.Clone().Update(all) })
	return value.NewDict("ansible_facts", all, "ansible_included_var_files", value.NewList(paths...)), nil
}

func matchesAny(name string, patterns ...string) (bool, error) {
	for _, pattern := range patterns {
		compiled, err := pyregexp.Compile(pattern, 0)
		if err != nil {
			return false, err
		} else if match, err := compiled.Search(name); match != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

// variableFiles lists a folder's own files before those of the folders in it.
func variableFiles(root string, c *module.Call) (paths []string, err error) {
	var ignored []string
	for _, pattern := range c.Strings("ignore_files") {
		ignored = append(ignored, pattern+"$")
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		depth := strings.Count(strings.TrimPrefix(path, root), string(filepath.Separator))
		if err != nil || entry.IsDir() || (c.Int("depth") > 0 && depth > c.Int("depth")) {
			return err
		}
		isWanted, err := matchesAny(entry.Name(), c.String("files_matching"))
		isIgnored, otherErr := matchesAny(entry.Name(), ignored...)
		switch {
		case !isWanted || isIgnored:
		case slices.Contains(c.Strings("extensions"), strings.TrimPrefix(filepath.Ext(path), ".")):
			paths = append(paths, path)
		case !c.Bool("ignore_unknown_extensions"):
			return fmt.Errorf("%s has none of the extensions %s", path, strings.Join(c.Strings("extensions"), ", "))
		}
		return errors.Join(err, otherErr)
	})
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}
