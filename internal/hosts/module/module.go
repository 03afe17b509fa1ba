// Package module is what the native modules have in common: their parameters, their calls and their results.
package module

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Module does one kind of task.
type Module struct {
	// Names has the short name, and then any others, such as one with its collection's.
	Names  []string
	Params []Param
	// FreeForm names the parameter that takes text which is not key=value, as command's cmd does.
	FreeForm string
	// Run returns what Ansible's module does, with changed always set. With an error, the result may be nil, and is made a failure with that as its msg.
	Run func(*Call) (*value.Dict, error)
}

// ErrNotNative hands a task to Ansible, wrapped with what and why. A module returns it only before it has changed anything.
var ErrNotNative = errors.New("not native")

// Call is one task, or one item of its loop, on one host.
type Call struct {
	Context context.Context
	// Args are checked, converted and under their main names, with their defaults. One that is not set is absent.
	Args        *value.Dict
	Check, Diff bool
	// Host is the inventory's name for it, and Facts is its ansible_facts so far, which must not be changed.
	Host  string
	Facts *value.Dict
	// Env renders templates, and finds and reads the controller's files.
	Env *jinja.Env
	// PlaybookDir is where a relative destination on the controller starts.
	PlaybookDir string
	// Memo lasts as long as the host's connection, for what cannot change meanwhile, such as which stat it has.
	Memo map[string]any
	// Warn shows a warning.
	Warn func(string)

	Runner  shell.Runner
	Become  shell.Become
	Environ []string
}

// Exec runs a command as the task's user, with its environment.
func (c *Call) Exec(command shell.Command) (shell.Output, error) {
	command.Become, command.Environ = c.Become, append(command.Environ, c.Environ...)
	return c.Runner.Run(c.Context, command)
}

// Try runs a script, whatever its status.
func (c *Call) Try(script string, args ...string) (shell.Output, error) {
	return c.Exec(shell.Command{Script: script, Args: args})
}

// Must returns what a script prints, and fails with its complaint unless its status is 0.
func (c *Call) Must(script string, args ...string) (string, error) {
	out, err := c.Try(script, args...)
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("%s (exit status %d)", strings.TrimSpace(out.Stderr), out.Status)
	}
	return out.Stdout, err
}

// String returns a parameter of the type String or Path, or nothing.
func (c *Call) String(name string) string {
	text, _ := c.Args.Get(name).(string)
	return text
}

// Bool returns a parameter of that type, or false.
func (c *Call) Bool(name string) bool { return c.Args.Get(name) == true }

// Int returns a parameter of that type, or zero.
func (c *Call) Int(name string) int {
	n, _ := c.Args.Get(name).(int)
	return n
}

// Strings returns a parameter of the type Strings.
func (c *Call) Strings(name string) (texts []string) {
	items, _ := value.Items(c.Args.Get(name))
	for _, item := range items {
		texts = append(texts, value.Str(item))
	}
	return texts
}
