package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// linkScript puts a link in the place of what is there by renaming, so that the path never leads nowhere.
// A plain mv would move it into a folder that the old link leads to. Where mv has no -T, ln replaces the link itself.
const linkScript = `kind=$1 source=$2 path=$3 temp=$4
if [ -d "$path" ] && [ ! -L "$path" ]; then rmdir "$path" || exit; fi
if [ ! -e "$path" ] && [ ! -L "$path" ]; then exec ln $kind -- "$source" "$path"; fi
ln $kind -- "$source" "$temp" || exit
if [ ! -d "$path" ]; then mv -f "$temp" "$path"; else mv -fT "$temp" "$path" 2>/dev/null || ln $kind -fn -- "$source" "$path"; fi
status=$?; rm -f "$temp"; exit $status`

func (f *fileTask) anyLink(state string) (*value.Dict, error) {
	source, err := f.c.Path("src")
	if err != nil {
		return nil, err
	}
	if f.self.is(kindFolder) && source != "" && state == "hard" {
		f.path = join(f.path, path.Base(source))
		if err := f.lookAgain(); err != nil {
			return nil, err
		}
	}
	result := value.NewDict("dest", f.path, "src", source)
	if state == "hard" {
		return result, f.hardLink(source)
	} else if source = cmp.Or(source, f.link); source == "" {
		return result, errors.New("src is required for creating new links")
	}
	return result.Set("src", source), f.symbolicLink(source)
}

func (f *fileTask) symbolicLink(source string) error {
	if f.link != source || f.target == nil && !f.c.Bool("force") && f.c.Args.Has("src") {
		if err := f.mayLink(source); err != nil {
			return err
		}
		if f.diff.note("state", f.self.state(), "link"); f.link != "" {
			f.diff.note("src", f.link, source)
		}
		if err := f.act(linkScript, "-s", source, operand(f.path), tempBeside(f.path)); err != nil || f.c.Check {
			return err
		} else if err := f.lookAgain(); err != nil {
			return err
		}
	}
	if e := f.at(f.c.Bool("follow")); e != nil {
		return f.settle(e)
	} else if f.owner.Owner+f.owner.Group != "" || f.owner.Mode != nil {
		f.c.Warn(f.path + " leads nowhere, so no owner or mode is set: use follow=false for the link's own")
	}
	return nil
}

func (f *fileTask) mayLink(source string) error {
	if f.c.Bool("force") {
		return f.owner.checkAccounts()
	}
	source = from(parent(f.path), source)
	if s, err := look(f.c, source, thenNothing); err != nil {
		return err
	} else if s.target == nil {
		return fmt.Errorf("src file does not exist, use 'force=yes' if you really want to create the link: %s", source)
	}
	if f.self != nil && !f.self.is(kindLink) {
		return fmt.Errorf("refusing to convert from %s to symlink for %s", f.self.state(), f.path)
	}
	return f.owner.checkAccounts()
}

func (f *fileTask) hardLink(source string) error {
	if source == "" && f.self.state() == "hard" {
		return f.settle(f.self)
	} else if source == "" {
		return errors.New("src is required for creating new hardlinks")
	}
	s, err := look(f.c, source, thenNothing)
	switch {
	case err != nil:
		return err
	case s.target == nil:
		return errors.New("src does not exist")
	case f.self.sameFile(s.target):
		return f.settle(f.self)
	case f.self != nil && !f.c.Bool("force"):
		return fmt.Errorf("cannot link, a %s exists at %s: use force=true to replace it", f.self.state(), f.path)
	}
	f.diff.note("state", f.self.state(), "hard")
	if err := f.owner.checkAccounts(); err != nil {
		return err
	} else if err := f.act(linkScript, "", operand(s.resolved), operand(f.path), tempBeside(f.path)); err != nil {
		return err
	}
	return f.settle(s.target)
}
