package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func fileModule() *module.Module {
	return &module.Module{Names: []string{"file"}, Run: runFile, Params: owning([]module.Param{
		{Name: "path dest name", Required: true}, {Name: "src"},
		{Name: "state", Choices: []string{"absent", "directory", "file", "hard", "link", "touch"}},
		{Name: "modification_time"}, {Name: "access_time"},
		{Name: "modification_time_format", Default: usualTimeFormat}, {Name: "access_time_format", Default: usualTimeFormat},
		flag("recurse", false), flag("force", false), flag("follow", true),
	}...)}
}

// fileTask is one call of the file module.
type fileTask struct {
	*tree
	c       *module.Call
	owner   *settler
	times   times
	diff    change
	changed bool
}

func runFile(c *module.Call) (*value.Dict, error) {
	f, err := newFileTask(c)
	if err != nil {
		return nil, err
	}
	state := c.String("state")
	if state == "" && f.self != nil {
		state = f.self.state()
	} else if state == "" && c.Bool("recurse") {
		state = "directory"
	}
	result := value.NewDict("path", f.path)
	switch {
	case c.Bool("recurse") && state != "directory":
		err = errors.New("recurse option requires state to be 'directory'")
	case c.String("src") != "" && state != "link" && state != "hard":
		err = errors.New("src option requires state to be 'link' or 'hard'")
	case state == "absent":
		if err = f.remove(); f.changed {
			result.Set("diff", f.diff.dict())
		}
		if result.Set("changed", f.changed && err == nil).Set("state", "absent"); c.Check && f.target != nil {
			f.self.describe(result)
		}
		return result, err
	case state == "directory":
		err = f.folder()
	case state == "touch":
		result, err = value.NewDict("dest", f.path), f.touch()
	case state == "link" || state == "hard" && (c.Args.Has("state") || c.Args.Has("src")):
		result, err = f.anyLink(state)
	default:
		if err = f.existing(result); f.target == nil {
			result.Set("state", "absent")
		}
	}
	if err == nil && f.changed && !c.Check {
		err = f.lookAgain()
	}
	if err != nil {
		return f.self.describe(result.Clone().Set("changed", false)), err
	}
	return f.self.describe(result.Set("changed", f.changed).Set("diff", f.diff.dict())), nil
}

func newFileTask(c *module.Call) (*fileTask, error) {
	path, err := c.Path("path")
	if err != nil {
		return nil, err
	}
	f := &fileTask{c: c, tree: &tree{}, diff: newChange(path)}
	if f.times, err = timesOf(c); err != nil {
		return nil, err
	}
	switch state := c.String("state"); {
	case c.Bool("recurse"):
		f.tree, err = walk(c, path, false, 0)
	case state == "absent":
		// With a slash at its end, a link would stand for the folder that it leads to.
		if f.sight, err = look(c, cmp.Or(strings.TrimRight(path, "/"), path), thenNothing); err == nil {
			f.path = path
		}
	default:
		f.sight, err = look(c, path, thenNothing)
	}
	if err == nil {
		f.owner, err = newSettler(c, ownershipOf(c), f.umask)
	}
	return f, err
}

func (f *fileTask) lookAgain() error {
	s, err := look(f.c, f.path, thenNothing)
	if err == nil {
		f.sight = s
	}
	return err
}

// act notes a change, and makes it unless in check mode.
func (f *fileTask) act(script string, args ...string) (err error) {
	if f.changed = true; !f.c.Check {
		_, err = must(f.c, script, args...)
	}
	return err
}

// settle gives an entry the task's ownership and times.
func (f *fileTask) settle(e *entry) error {
	changed, err := f.owner.settleOne(e, f.diff)
	if f.changed = f.changed || changed; err != nil {
		return err
	}
	return f.setTimes(e)
}

func (f *fileTask) existing(result *value.Dict) error {
	e := f.at(f.c.Bool("follow"))
	if e == nil || e.is(kindFolder) || e.is(kindLink) {
		return fmt.Errorf("file (%s) is %s, cannot continue", f.path, e.state())
	}
	f.moveTo(e)
	result.Set("path", f.path)
	return f.settle(e)
}

// moveTo makes the result speak of what a link leads to.
func (f *fileTask) moveTo(e *entry) { f.path, f.self = e.path, e }

func (f *fileTask) remove() error {
	if f.self == nil {
		return nil
	} else if name := path.Base(f.path); name == "/" || name == "." || name == ".." {
		return fmt.Errorf("refusing to remove %s", f.path)
	}
	f.diff.note("state", f.self.state(), "absent")
	if f.self.is(kindFolder) && f.c.Diff {
		t, err := walk(f.c, f.self.path, false, 0)
		if err != nil {
			return err
		}
		lists := map[bool]*value.List{true: {}, false: {}}
		for _, e := range t.entries {
			lists[e.is(kindFolder)].Items = append(lists[e.is(kindFolder)].Items, e.path)
		}
		f.diff.before.Set("path_content", value.NewDict("directories", lists[true], "files", lists[false]))
	}
	return f.act(`exec rm -rf "$1"`, operand(f.self.path))
}
