package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// item is one entry of a folder that is copied: a file, a link, or else a folder, which comes before what is in it.
type item struct {
	dest, link string
	file       *source
	isEmpty    bool
	// perm, unless nil, is for an entry that is new, so that a copy of what is private is private.
	perm *int
}

// treeDest is where a folder's contents go: src without a slash at its end is itself copied into dest.
func treeDest(src, name, dest string) string {
	if strings.HasSuffix(src, "/") || strings.HasSuffix(src, "/.") {
		return cmp.Or(strings.TrimRight(dest, "/"), dest)
	}
	return join(dest, name)
}

func copyLocalTree(c *module.Call, folder, dest string) (*value.Dict, error) {
	items, err := listLocal(c, folder, treeDest(c.String("src"), filepath.Base(folder), dest), nil)
	if err != nil {
		return nil, err
	}
	return copyItems(c, items, value.NewDict("dest", join(dest, ""), "src", folder))
}

func listLocal(c *module.Call, file, dest string, above []fs.FileInfo) ([]item, error) {
	info, err := os.Stat(file)
	isLoop := err == nil && slices.ContainsFunc(above, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) })
	if link, notLink := os.Readlink(file); notLink == nil && above != nil && (err != nil || isLoop || !c.Bool("local_follow")) {
		return []item{{dest: dest, link: filepath.ToSlash(link)}}, nil
	} else if err != nil {
		return nil, err
	} else if !info.IsDir() {
		src, err := localSource(c, file, info)
		return []item{{dest: dest, file: src}}, err
	}
	names, err := os.ReadDir(file)
	items := []item{{dest: dest, isEmpty: len(names) == 0}}
	for i := 0; err == nil && i < len(names); i++ {
		var inner []item
		inner, err = listLocal(c, filepath.Join(file, names[i].Name()), join(dest, names[i].Name()), append(above, info))
		items = append(items, inner...)
	}
	return items, err
}

func copyHostTree(c *module.Call, folder, dest string) (*value.Dict, error) {
	t, err := walk(c, folder, false, 0)
	switch {
	case err != nil:
		return nil, err
	case t.problems != "":
		return nil, errors.New(t.problems)
	case c.Args.Has("mode") && c.Args.Get("mode") != "preserve", c.Args.Has("directory_mode"),
		slices.ContainsFunc(t.entries, func(e *entry) bool { return !e.is(kindRegular) && !e.is(kindFolder) }):
		return nil, fmt.Errorf("copying a directory with remote_src, and with a mode or links, is %w", module.ErrNotNative)
	}
	var paths []string
	for _, e := range t.entries {
		paths = append(paths, e.path)
	}
	slices.Sort(paths)
	found, err := survey(c, "sha1", paths)
	if err != nil {
		return nil, err
	}
	root := treeDest(folder, path.Base(folder), dest)
	items := []item{{dest: root, perm: &t.target.perm}}
	for _, file := range paths {
		one := found[file]
		if one.entry == nil || one.is(kindRegular) && one.content == "" {
			return nil, fmt.Errorf("%s is not readable", file)
		}
		next := item{dest: join(root, strings.TrimPrefix(file, join(folder, ""))), perm: &one.perm}
		if one.is(kindRegular) {
			next.file = &source{hostFile: file, name: path.Base(file), size: one.size, perm: one.perm, sha1: one.content}
		}
		items = append(items, next)
	}
	return copyItems(c, items, value.NewDict("dest", dest, "src", folder))
}
