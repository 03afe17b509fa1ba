//go:build unix

// Package e2e_test runs the cairn command as people do. README.md describes the scripts.
package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cairn-iac/cairn/internal/cli"
	"github.com/cairn-iac/cairn/internal/testprovider"
	"github.com/cairn-iac/cairn/test/services"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cairn": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata", nil) }

func TestBackendScripts(t *testing.T) {
	services.Each(t, func(t *testing.T, service services.Service) { runScripts(t, "testdata/backends", &service) })
}

// runScripts runs a folder's scripts, with a service for their states and extra entries in their environment.
func runScripts(t *testing.T, dir string, service *services.Service, extra ...string) {
	examples, err := filepath.Abs("../../examples")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, Condition: isBackend(service), RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolate(t)...)
			env.Vars = append(append(env.Vars, "EXAMPLES="+examples, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH), extra...)
			// Where a message wraps would otherwise depend on the length of the paths in it.
			env.Setenv("COLUMNS", "1000")
			env.Values[jobsKey{}] = map[string]*job{}
			env.Values[testKey{}], env.Values[serviceKey{}] = t, service
			return nil
		},
	})
}

type testKey struct{}

// isolate returns an environment with a new home, whose only source of providers is the test mirror.
func isolate(t testing.TB) []string {
	mirror, err := testprovider.Mirror()
	must(t, err)
	home := t.TempDir()
	settings := filepath.Join(home, "cli.tfrc")
	must(t, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600))
	// A socket's path is limited to about 100 bytes, and killed providers leave theirs behind.
	sockets, err := os.MkdirTemp("", "e2e")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(sockets)) })
	return []string{"HOME=" + home, "XDG_DATA_DIRS=" + home, "TMPDIR=" + sockets, "TF_CLI_CONFIG_FILE=" + settings, "MIRROR=" + mirror, "CHECKPOINT_DISABLE=1", "GORACE=" + os.Getenv("GORACE")}
}

func requiredProviders(names ...string) string {
	var lines strings.Builder
	for _, name := range names {
		fmt.Fprintf(&lines, "    %s = { source = \"cairn.test/test/%[1]s\" }\n", name)
	}
	return "terraform {\n  required_providers {\n" + lines.String() + "  }\n}\n"
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
