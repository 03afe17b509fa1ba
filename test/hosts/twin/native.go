package twin

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Host runs native modules in a place.
type Host struct {
	// Call is copied for each task. A test may change it, as by wrapping its Runner.
	Call    module.Call
	modules []*module.Module
}

// Open connects until the test ends.
func Open(t testing.TB, place Place, modules []*module.Module) *Host {
	t.Helper()
	environ := append(os.Environ(), place.Environ...)
	runner, err := shell.Open(t.Context(), place.Target, shell.Options{Dir: place.Dir, Environ: environ})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { runner.Close() })
	controller := jinja.Controller{SearchPath: []string{place.Dir}, Dir: place.Dir, Environ: environ, ReadFile: func(path string) ([]byte, bool, error) {
		content, err := os.ReadFile(path)
		return content, false, err
	}}
	return &Host{modules: modules, Call: module.Call{
		Context: t.Context(), Diff: true, Host: HostName, Facts: place.Facts, PlaybookDir: place.Dir, Memo: map[string]any{}, Runner: runner,
		Env:  &jinja.Env{Context: t.Context(), Scope: noVariables{}, Library: &jinja.Library{}, Controller: controller},
		Warn: func(string) {},
	}}
}

type noVariables struct{}

func (noVariables) Lookup(string) (any, bool) { return nil, false }
func (noVariables) Names() []string           { return nil }

// Try returns what the module does.
func (h *Host) Try(task Task) (_ *value.Dict, err error) {
	i := slices.IndexFunc(h.modules, func(m *module.Module) bool { return slices.Contains(m.Names, task.Module) })
	if i < 0 {
		return nil, module.ErrNotNative
	}
	call := h.Call
	if call.Check = task.Check; task.Become {
		call.Become = shell.Become{Method: "sudo", User: "root"}
	}
	if call.Args, err = h.modules[i].Bind(replaced(task.Args, dirMark, call.PlaybookDir), func(string) {}); err != nil {
		return nil, err
	}
	return h.modules[i].Run(&call)
}

// Run returns a task's result, with an error made a failure. A task that is not native fails the test.
func (h *Host) Run(t testing.TB, task Task) *value.Dict {
	t.Helper()
	result, err := h.Try(task)
	if errors.Is(err, module.ErrNotNative) {
		t.Errorf("%s: %v", task.Name, err)
	}
	if err != nil {
		result = result.Clone().Set("failed", true).Set("msg", err.Error())
	}
	return replaced(result, h.Call.PlaybookDir, dirMark)
}

// Native runs the tasks over one connection, going on after failures, and returns their results.
func Native(t testing.TB, place Place, modules []*module.Module, tasks []Task) (results []*value.Dict) {
	t.Helper()
	host := Open(t, place, modules)
	for _, task := range tasks {
		results = append(results, host.Run(t, task))
	}
	return results
}
