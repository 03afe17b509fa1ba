package files

import (
	"errors"
	"fmt"
	"slices"
)

func (f *fileTask) folder() (err error) {
	if f.self.is(kindLink) && f.target == nil && f.c.Bool("follow") {
		if f.sight, err = look(f.c, f.resolved, thenNothing); err != nil {
			f.sight = &sight{}
			return err
		}
	}
	e := f.at(f.c.Bool("follow"))
	switch {
	case e == nil:
		f.diff.note("state", "absent", "directory")
		if f.changed = true; f.c.Check {
			return nil
		} else if err := f.owner.makeFolders(f.missingFolders()); err != nil {
			return err
		}
		return f.setTimes(&entry{path: f.path})
	case !e.is(kindFolder):
		return fmt.Errorf("%s already exists as a %s", f.path, e.state())
	}
	f.moveTo(e)
	if err := f.settle(e); err != nil || !f.c.Bool("recurse") {
		return err
	}
	return f.settleContents()
}

func (f *fileTask) settleContents() error {
	if f.problems != "" {
		return errors.New(f.problems)
	}
	entries := f.entries
	if f.c.Bool("follow") && slices.ContainsFunc(entries, func(e *entry) bool { return e.is(kindLink) }) {
		// Links that go round in a circle are all that this can add to the problems, and they hide nothing.
		beyond, err := walk(f.c, f.path, true, 0)
		if err != nil {
			return err
		}
		entries = append(entries, beyond.entries...)
	}
	changed, err := f.owner.settle(entries...)
	f.changed = f.changed || changed
	for i := 0; err == nil && i < len(entries); i++ {
		err = f.setTimes(entries[i])
	}
	return err
}
