package files

import (
	"fmt"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// treeCopy is the copying of one folder. One survey tells which items need any more round trips.
type treeCopy struct {
	c       *module.Call
	root    *sight
	folders *settler
	changed bool
	diffs   []any
}

func copyItems(c *module.Call, items []item, result *value.Dict) (*value.Dict, error) {
	root, err := look(c, items[0].dest, thenNothing)
	if err != nil {
		return nil, err
	}
	t := &treeCopy{c: c, root: root}
	if t.folders, err = folderSettler(c, root.umask); err != nil {
		return nil, err
	} else if _, err := newSettler(c, (&source{}).ownership(c), root.umask); err != nil {
		return nil, err
	}
	var paths []string
	for _, one := range items {
		paths = append(paths, one.dest)
	}
	found, err := survey(c, "sha1", paths)
	for i := 0; err == nil && i < len(items); i++ {
		switch one, old := items[i], found[items[i].dest]; {
		case one.file != nil:
			err = t.file(one, old)
		case one.link != "":
			err = t.link(one, old)
		default:
			err = t.folder(one, old.entry)
		}
	}
	return result.Set("changed", t.changed).Set("diff", value.NewList(t.diffs...)), err
}

func (t *treeCopy) settle(owner *settler, e *entry) error {
	d := newChange(e.path)
	changed, err := owner.settleOne(e, d)
	if changed {
		t.changed, t.diffs = true, append(t.diffs, d.dict())
	}
	return err
}

func (t *treeCopy) file(one item, old surveyed) error {
	owner := t.folders.with(one.file.ownership(t.c))
	switch {
	case old.entry != nil && !t.c.Bool("force"):
		return nil
	case old.is(kindRegular) && old.content == one.file.sha1:
		return t.settle(owner, old.entry)
	case old.is(kindFolder):
		return fmt.Errorf("%s is a directory, where the source has a file", one.dest)
	}
	c := *t.c
	if one.perm != nil {
		c.Args = c.Args.Clone().Set("mode", "preserve")
	}
	result, err := deliver(&c, one.file, one.dest)
	if result.Get("changed") == true {
		diffs, _ := value.Items(result.Get("diff"))
		t.changed, t.diffs = true, append(t.diffs, diffs...)
	}
	return err
}

func (t *treeCopy) link(one item, old surveyed) (err error) {
	if old.is(kindLink) && old.content == one.link || old.entry != nil && !t.c.Bool("force") {
		return nil
	} else if t.changed = true; !t.c.Check {
		_, err = must(t.c, linkScript, "-s", one.link, operand(one.dest), tempBeside(one.dest))
	}
	return err
}

func (t *treeCopy) folder(one item, old *entry) error {
	switch {
	case old.is(kindFolder) && (one.isEmpty || one.perm != nil):
		return t.settle(t.folders, old)
	case old.is(kindFolder) || old.is(kindLink):
		return nil
	case old != nil:
		return fmt.Errorf("%s is a file, where the source has a directory", one.dest)
	}
	if t.changed = true; t.c.Check {
		return nil
	}
	missing, owner := []string{operand(one.dest)}, t.folders
	if one.perm != nil {
		owner = owner.with(Ownership{owner.Owner, owner.Group, *one.perm})
	}
	if one.dest == t.root.path {
		missing = slices.Concat(t.root.missingParents(), missing)
	}
	return owner.makeFolders(missing)
}
