//go:build unix

package files_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/files/cases"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

const data = cases.Data("testdata")

// toolsFolder is a PATH with just some of this machine's programs.
func toolsFolder(t *testing.T, names ...string) string {
	folder := t.TempDir()
	for _, name := range names {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Skip(err)
		} else if err := os.Symlink(program, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// bench is a host on this machine, and the commands that it was sent.
type bench struct {
	*testing.T
	*twin.Host
	place  twin.Place
	runner shell.Runner
	sent   []shell.Command
	// meddle, unless nil, may change a command on its way.
	meddle func(*shell.Command)
}

type spy struct{ *bench }

func (s spy) Run(ctx context.Context, command shell.Command) (shell.Output, error) {
	if s.sent = append(s.sent, command); s.meddle != nil {
		s.meddle(&command)
	}
	return s.runner.Run(ctx, command)
}

func newBench(t *testing.T, environ ...string) *bench {
	b := &bench{T: t, place: data.Place(t)}
	b.place.Environ = append(b.place.Environ, environ...)
	b.Host = twin.Open(t, b.place, files.Modules())
	b.runner, b.Call.Runner = b.Call.Runner, spy{b}
	return b
}

// expect runs a task, which must end as ok, changed, or failed with some words in its message.
func (b *bench) expect(outcome, task string) *value.Dict {
	b.Helper()
	result := b.Host.Run(b, twin.Parse(b, "- {"+task+"}")[0])
	got := "ok"
	if result.Has("failed") {
		got = "failed: " + value.Str(result.Get("msg"))
	} else if result.Get("changed") == true {
		got = "changed"
	}
	if words, fails := strings.CutPrefix(outcome, "failed: "); got != outcome && (!fails || !result.Has("failed") || !strings.Contains(got, words)) {
		b.Errorf("%s\n got %s\nwant %s", task, got, outcome)
	}
	return result
}

func (b *bench) path(name string) string { return filepath.Join(b.place.Dir, name) }

func (b *bench) put(name, content string) {
	b.Helper()
	if err := os.WriteFile(b.path(name), []byte(content), 0o644); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) has(name, want string) {
	b.Helper()
	if got, err := os.ReadFile(b.path(name)); err != nil || string(got) != want {
		b.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}

// unchanged fails the test if anything differs in the place after run.
func (b *bench) unchanged(run func()) {
	b.Helper()
	before := twin.Tree(b, b.place, "")
	if run(); twin.Changes(before, twin.Tree(b, b.place, "")) != nil {
		b.Errorf("these changed: %q", twin.Changes(before, twin.Tree(b, b.place, "")))
	}
}

func BenchmarkNoChange(b *testing.B) {
	host := twin.Open(b, data.Place(b), files.Modules())
	tasks := twin.Parse(b, `
- file: {path: t/dir, state: directory, mode: "0755"}
- copy: {src: one.txt, dest: t/plain1, mode: "0644"}
- template: {src: loop.j2, dest: t/plain2}
- lineinfile: {path: t/conf1, regexp: ^port, line: port=3}`)
	for _, task := range tasks {
		host.Run(b, task)
		b.Run(task.Module, func(b *testing.B) {
			for b.Loop() {
				host.Run(b, task)
			}
		})
	}
}
