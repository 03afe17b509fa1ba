//go:build unix

package system

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

// local is a shell in a temporary folder, which remembers the arguments of its scripts.
type local struct {
	*twin.Host
	t      *testing.T
	dir    string
	runner shell.Runner
	trips  []string
}

func newLocal(t *testing.T) *local {
	place := twin.Local(t)
	l := &local{Host: twin.Open(t, place, Modules()), t: t, dir: place.Dir}
	l.runner, l.Call.Runner = l.Call.Runner, l
	l.Call.Environ = []string{"HOME=" + l.dir, "PATH=" + l.dir + "/bin:" + os.Getenv("PATH"), "no_proxy=*"}
	return l
}

func (l *local) Run(ctx context.Context, command shell.Command) (shell.Output, error) {
	l.trips = append(l.trips, strings.Join(command.Args, " "))
	return l.runner.Run(ctx, command)
}

func (l *local) try(task string) (*value.Dict, error) { return l.Try(twin.Parse(l.t, "- "+task)[0]) }

// expect runs a task, and compares keys and values in turn with its result. A failure's msg need only have the text.
func (l *local) expect(task string, pairs ...any) {
	l.t.Helper()
	result, want := l.Host.Run(l.t, twin.Parse(l.t, "- "+task)[0]), value.NewDict(pairs...)
	if failed := result.Has("failed"); failed != want.Has("msg") || failed && !strings.Contains(value.Str(result.Get("msg")), value.Str(want.Get("msg"))) {
		l.t.Errorf("%s\ngave %s", task, value.Repr(result))
	}
	for key, v := range want.All() {
		if key != "msg" && !value.Equal(result.Get(key), v) {
			l.t.Errorf("%s\nhas %s = %s, want %s", task, key, value.Repr(result.Get(key)), value.Repr(v))
		}
	}
}

func (l *local) write(name, content string) {
	l.t.Helper()
	path := filepath.Join(l.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		l.t.Fatal(err)
	} else if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		l.t.Fatal(err)
	}
}

func (l *local) holds(name, want string) {
	l.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(l.dir, name)); string(got) != want {
		l.t.Errorf("%s has %q, want %q", name, got, want)
	}
}
