// Package fallback hands one task on one host to an installed Ansible.
package fallback

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Ansible is an installation. It may be used by several goroutines.
type Ansible struct {
	adHoc, playbook string
	environ         []string

	mu    sync.Mutex
	known map[string]bool
}

// Task has resolved values, which Ansible takes as they are.
type Task struct {
	Module   string
	Args     *value.Dict
	FreeForm string

	// Host is the inventory's name for the target.
	Host    string
	Target  shell.Target
	Become  shell.Become
	Environ []string

	Check, Diff bool
	Async, Poll int
	Vars        *value.Dict

	// SearchPath has the folders of roles and playbooks, nearest first, for their files and their library folders.
	SearchPath, CollectionsPath []string
	// Dir is the playbook's folder. WorkDir, which is Dir unless set, is where ansible.cfg and relative key files are looked for.
	Dir, WorkDir      string
	ControllerEnviron []string
}

// Find looks on the environment's PATH.
func Find(environ []string) (*Ansible, bool) {
	o := shell.Options{Environ: environ}
	playbook, isFound := o.FindProgram("ansible-playbook")
	if !isFound {
		return nil, false
	}
	return &Ansible{adHoc: filepath.Join(filepath.Dir(playbook), "ansible"), playbook: playbook, environ: environ, known: map[string]bool{}}, true
}

// Has reports whether a module is installed. It does not look beside a playbook or in its roles, as HasFor does.
func (a *Ansible) Has(ctx context.Context, module string) (bool, error) {
	return a.HasFor(ctx, Task{Module: module})
}

// HasFor reports whether Run would find the task's module. Only its name and its folders count.
func (a *Ansible) HasFor(ctx context.Context, t Task) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := fmt.Sprintf("%q", [][]string{{t.Module, t.Dir, t.WorkDir}, t.SearchPath, t.CollectionsPath})
	if has, isKnown := a.known[key]; isKnown {
		return has, nil
	}
	t = Task{Module: t.Module, SearchPath: t.SearchPath, CollectionsPath: t.CollectionsPath, Dir: t.Dir, WorkDir: t.WorkDir, ControllerEnviron: t.ControllerEnviron, Target: shell.Target{Local: true}}
	w, err := prepare(t, "")
	if err != nil {
		return false, err
	}
	defer w.remove()
	_, err = a.start(ctx, t, w, a.playbook, "--syntax-check", "-i", w.inventory(), w.playbook())
	if err != nil && !errors.Is(err, errNoModule) {
		return false, err
	}
	a.known[key] = err == nil
	return err == nil, nil
}

// Run returns what the task would register, even if it failed. If the host cannot be reached, the error is a *shell.Unreachable.
func (a *Ansible) Run(ctx context.Context, t Task) (*value.Dict, error) {
	var environFile string
	if len(t.Environ) > 0 {
		// Ansible would put the variables on command lines, both here and on the host.
		host, err := shell.Open(ctx, t.Target, a.options(t))
		if err != nil {
			return nil, err
		}
		defer host.Close()
		if environFile, err = host.StoreEnviron(ctx, t.Become, t.Environ); err != nil {
			return nil, err
		}
	}
	w, err := prepare(t, environFile)
	if err != nil {
		return nil, err
	}
	defer w.remove()
	// Unlike a playbook, the ad hoc command can be told the folder that relative paths start from.
	printed, err := a.start(ctx, t, w, a.adHoc, "all", "-i", w.inventory(), "--playbook-dir", cmp.Or(t.Dir, w.dir), "-m", "ansible.builtin.include_role", "-a", "name="+firstRole)
	if _, rest, hasResult := strings.Cut(printed, w.token+":"); hasResult {
		return decode(rest)
	}
	return nil, cmp.Or(err, errors.New("the installed Ansible gave no result"))
}

func (a *Ansible) options(t Task) shell.Options {
	o := shell.Options{Dir: cmp.Or(t.WorkDir, t.Dir), Environ: t.ControllerEnviron}
	if o.Environ == nil {
		o.Environ = a.environ
	}
	return o
}

var errNoModule = errors.New("the installed Ansible has no module")

func (a *Ansible) start(ctx context.Context, t Task, w *workspace, program string, args ...string) (printed string, err error) {
	var stdout, stderr bytes.Buffer
	o := a.options(t)
	o.Dir = cmp.Or(o.Dir, w.dir)
	cmd := o.Command(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, w.settings(t)...), &stdout, &stderr
	switch err = cmd.Run(); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err == nil:
	case strings.Contains(stderr.String(), "couldn't resolve module/action"):
		err = fmt.Errorf("%w %s. Check its spelling, or install its collection with ansible-galaxy", errNoModule, t.Module)
	default:
		err = fmt.Errorf("the installed Ansible could not run %s: %s", t.Module, cmp.Or(complaint(stderr.String()), err.Error()))
	}
	return stdout.String(), err
}

// complaint takes one line, since the rest quotes the task, with whatever secrets it has.
func complaint(stderr string) string {
	for line := range strings.Lines(stderr) {
		for _, prefix := range []string{"[ERROR]:", "ERROR!", "ERROR:"} {
			if reason, isError := strings.CutPrefix(line, prefix); isError {
				return strings.TrimSpace(reason)
			}
		}
	}
	return ""
}

func decode(printed string) (*value.Dict, error) {
	encoded, _, _ := strings.Cut(printed, ":")
	text, err := base64.StdEncoding.DecodeString(encoded)
	parsed, parseErr := value.ParseJSON(text)
	result, isDict := parsed.(*value.Dict)
	if err != nil || parseErr != nil || !isDict {
		return nil, errors.New("the result that Ansible gave cannot be read")
	} else if result.Get("unreachable") == true {
		return nil, &shell.Unreachable{Reason: strings.TrimSpace(value.Str(result.Get("msg")))}
	}
	return result, nil
}
