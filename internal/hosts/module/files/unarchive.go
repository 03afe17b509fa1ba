package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func unarchiveModule() *module.Module {
	return &module.Module{Names: []string{"unarchive"}, Run: runUnarchive, Params: owning([]module.Param{
		{Name: "src", Required: true}, {Name: "dest", Required: true}, {Name: "creates"},
		{Name: "exclude", Type: module.Strings}, {Name: "include", Type: module.Strings}, {Name: "extra_opts", Type: module.Strings},
		{Name: "remote_src", Type: module.Bool}, {Name: "copy", Type: module.Bool},
		flag("list_files", false), flag("decrypt", true), flag("validate_certs", true),
	}...)}
}

func runUnarchive(c *module.Call) (_ *value.Dict, err error) {
	if err := errors.Join(exclusive(c, [2]string{"include", "exclude"}, [2]string{"copy", "remote_src"}), harmlessOptions(c.Strings("extra_opts"))); err != nil {
		return nil, err
	}
	if creates, err := c.Path("creates"); err != nil {
		return nil, err
	} else if creates != "" {
		if s, err := look(c, creates, thenNothing); err != nil {
			return nil, err
		} else if s.target != nil {
			return value.NewDict("changed", false, "skipped", true, "msg", "skipped, since "+creates+" exists"), nil
		}
	}
	path, err := c.Path("dest")
	if err != nil {
		return nil, err
	}
	dest, err := look(c, path, thenNothing)
	if err != nil {
		return nil, err
	} else if !dest.target.is(kindFolder) {
		return nil, fmt.Errorf("dest '%s' must be an existing dir", path)
	}
	owner, err := newSettler(c, ownershipOf(c), dest.umask)
	if err != nil {
		return nil, err
	}
	d, err := archiveSource(c)
	defer discard(c, d.scratch, &err)
	if err != nil {
		return nil, err
	}
	a, err := openArchive(c, &d.source)
	if err != nil {
		return nil, err
	}
	defer discard(c, a.scratch, &err)
	return unpack(a, path, owner, dest.self.describe(value.NewDict("changed", false, "dest", path, "src", a.file, "handler", a.handler())))
}

// archiveSource gives any source as a download, which it always returns. Only a real one has a scratch folder.
func archiveSource(c *module.Call) (*download, error) {
	onHost := c.Bool("remote_src") || c.Args.Get("copy") == false
	if onHost && strings.Contains(c.String("src"), "://") {
		r, err := newRequest(c, c.String("src"))
		if err != nil {
			return &download{}, err
		}
		return r.send(c, "", "sha1")
	}
	find := localArchive
	if onHost {
		find = hostArchive
	}
	src, err := find(c)
	if err != nil {
		return &download{}, err
	}
	return &download{source: *src}, nil
}

func localArchive(c *module.Call) (*source, error) {
	file, info, err := findLocal(c, "files")
	if err != nil {
		return nil, err
	}
	return localSource(c, file, info)
}

func hostArchive(c *module.Call) (*source, error) {
	path, err := c.Path("src")
	if err != nil {
		return nil, err
	}
	s, err := look(c, path, thenDigest, "sha1")
	if err != nil {
		return nil, err
	}
	return hostSource(s)
}

// unpack tries the archive out in its scratch folder first. So a damaged one changes nothing, and any tar or unzip can tell what differs.
func unpack(a *archive, dest string, owner *settler, result *value.Dict) (*value.Dict, error) {
	trial := a.scratch + "/trial"
	if _, err := a.run(trial, false); err != nil {
		return nil, err
	}
	if a.c.Bool("list_files") {
		names, err := a.run(trial, true)
		if err != nil {
			return nil, err
		}
		result.Set("files", value.NewList(strings.FieldsFunc(names, func(r rune) bool { return r == '\n' })...))
	}
	paths, stale, err := compareTrial(owner, trial, dest)
	if err != nil || len(stale) == 0 {
		return result, err
	}
	if result.Set("changed", true); a.c.Diff {
		result.Set("diff", value.NewDict("prepared", strings.Join(stale, "\n")+"\n"))
	}
	if a.c.Check {
		return result, nil
	} else if _, err := a.run(dest, false); err != nil || owner.Owner+owner.Group == "" && owner.Mode == nil {
		return result, err
	}
	found, err := survey(a.c, "sha1", paths)
	var entries []*entry
	for _, path := range slices.Backward(paths) {
		if e := found[path].entry; e != nil {
			entries = append(entries, e)
		}
	}
	if err == nil {
		_, err = owner.settle(entries...)
	}
	return result, err
}

// compareTrial returns the paths that the archive has in dest, and a line for each that is not as it should be.
func compareTrial(owner *settler, trial, dest string) (paths, stale []string, err error) {
	t, err := walk(owner.c, trial, false, 0)
	if err != nil {
		return nil, nil, err
	} else if t.problems != "" {
		return nil, nil, errors.New(t.problems)
	}
	var tried []string
	for _, e := range t.entries {
		tried = append(tried, e.path)
	}
	slices.Sort(tried)
	for _, path := range tried {
		paths = append(paths, join(dest, path[len(trial)+1:]))
	}
	found, err := survey(owner.c, "sha1", slices.Concat(tried, paths))
	if err != nil {
		return nil, nil, err
	}
	for i, path := range paths {
		fresh, has := found[tried[i]], found[path]
		if fresh.entry == nil {
			return nil, nil, fmt.Errorf("%s is gone", tried[i])
		}
		want, err := owner.wanted(fresh.entry)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case has.entry == nil:
			stale = append(stale, path+": missing")
		case has.kind != want.kind || has.content != fresh.content:
			stale = append(stale, path+": content differs")
		case ownershipDiffers(owner.Ownership, has.entry, want):
			stale = append(stale, path+": owner, group or mode differs")
		}
	}
	return paths, stale, nil
}

// ownershipDiffers minds only what unpacking would put right. A folder that exists may keep its own, and dest may pass on its group.
func ownershipDiffers(asked Ownership, has, want *entry) bool {
	isFile := has.is(kindRegular)
	return has.uid != want.uid && asked.Owner != "" || has.gid != want.gid && asked.Group != "" ||
		has.perm != want.perm && (isFile || has.is(kindFolder) && asked.Mode != nil)
}
