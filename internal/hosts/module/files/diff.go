package files

import (
	"bytes"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// maxDiff is the size of the largest content that a diff shows, which is Ansible's too.
const maxDiff = 104448

// Diff is a result's diff for a file's content. For binary or large content, it only says so.
func Diff(path string, before, after []byte) *value.Dict {
	switch {
	case bytes.Equal(before, after) && (len(before) > maxDiff || bytes.IndexByte(before, 0) >= 0):
		before, after = nil, nil
	case max(len(before), len(after)) > maxDiff:
		return tooLarge(path)
	case bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0:
		return skippedDiff(path, "is binary")
	}
	return value.NewDict("before_header", path, "after_header", path, "before", string(before), "after", string(after))
}

func tooLarge(path string) *value.Dict {
	return skippedDiff(path, fmt.Sprintf("is larger than %d bytes", maxDiff))
}

func skippedDiff(path, why string) *value.Dict {
	return value.NewDict("prepared", fmt.Sprintf("diff skipped: the content of %s %s\n", path, why))
}

// change gathers the diff of what is not content.
type change struct{ before, after *value.Dict }

func newChange(path string) change {
	return change{value.NewDict("path", path), value.NewDict("path", path)}
}

func (d change) note(key string, before, after any) {
	if before != after {
		d.before.Set(key, before)
		d.after.Set(key, after)
	}
}

func (d change) dict() *value.Dict { return value.NewDict("before", d.before, "after", d.after) }

// settleOne is settle that notes what differs.
func (s *settler) settleOne(e *entry, d change) (changed bool, err error) {
	if err := s.noteOwnership(e, d); err != nil {
		return false, err
	}
	return s.settle(e)
}

func (s *settler) noteOwnership(e *entry, d change) error {
	w, err := s.wanted(e)
	if err != nil {
		return err
	}
	shown := func(id int, name string) any {
		if id == unknownID {
			return name
		}
		return id
	}
	d.note("owner", e.uid, shown(w.uid, s.Owner))
	d.note("group", e.gid, shown(w.gid, s.Group))
	d.note("mode", octal(e.perm), octal(w.perm))
	return nil
}
