//go:build peers && linux

// Package transport_test runs the shell and the fallback against real servers and Ansible.
package transport_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
)

func TestMain(m *testing.M) {
	if !shell.Askpass(os.Environ(), os.Args[1:], os.Stdout) {
		m.Run()
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v, want %q and no password", err, want)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
}

func options() shell.Options { return shell.Options{Environ: []string{"PATH=" + os.Getenv("PATH")}} }

func open(t testing.TB, target shell.Target) *shell.Shell {
	t.Helper()
	s, err := shell.Open(t.Context(), target, options())
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func want(t testing.TB, s *shell.Shell, c shell.Command, stdout string) {
	t.Helper()
	if got, err := s.Run(t.Context(), c); err != nil || got != (shell.Output{Stdout: stdout}) {
		t.Errorf("%s as %s gave %.200q, %q, %d, %v; want %.200q", c.Script, c.Become.User, got.Stdout, got.Stderr, got.Status, err, stdout)
	}
}

func fed(script, input string) shell.Command {
	return shell.Command{Script: script, Stdin: strings.NewReader(input), StdinSize: int64(len(input))}
}
