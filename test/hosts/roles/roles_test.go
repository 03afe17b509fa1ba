//go:build linux && peers

// Package roles_test converges twin Debian hosts, one with Cairn alone and one with Ansible.
package roles_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cairn-iac/cairn/internal/cli"
	"github.com/cairn-iac/cairn/test/guest"
)

var (
	rolesPath   = flag.String("roles-path", "testdata/roles", "the `folder` that has the roles")
	roles       = flag.String("roles", "site", "the `names` of the roles, with commas")
	collections = flag.String("collections", "", "a `folder` with the collections that Ansible needs for them")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cairn": func() { os.Exit(cli.Main()) }})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// converge returns the host's line of the recap. Cairn finds no Ansible, so every task that runs is native.
func converge(t *testing.T, tool string, host *guest.Guest, args ...string) string {
	dir := t.TempDir()
	path, _ := filepath.Abs(*rolesPath) // The working directory exists.
	program, _ := exec.LookPath(tool)   // Running it reports that.
	cmd := exec.Command(program, append([]string{"-i", "hosts", "site.yml"}, args...)...)
	if cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "LANG=C.UTF-8", "ANSIBLE_PIPELINING=1", "ANSIBLE_ROLES_PATH=" + path, "ANSIBLE_COLLECTIONS_PATH=" + cmp.Or(*collections, dir), "PATH=/usr/bin:/bin"}; tool == "cairn" {
		cmd.Args = append([]string{program, "play"}, cmd.Args[1:]...)
	}
	_ = os.WriteFile(filepath.Join(dir, "hosts"), []byte(host.As("deploy").InventoryLine("web")), 0o600)
	_ = os.WriteFile(filepath.Join(dir, "site.yml"), fmt.Appendf(nil, "- {hosts: web, become: true, roles: [%s]}\n", *roles), 0o600)
	output, err := cmd.CombinedOutput()
	if t.Logf("%s:\n%s", tool, output); err != nil {
		t.Errorf("%s: %v", tool, err)
	}
	return regexp.MustCompile(`ok=\d+ .*\d`).FindString(string(output))
}

func TestTwinsEndTheSame(t *testing.T) {
	ours, theirs := guest.Start(t), guest.Start(t)
	both := func(first, second func() string) (a, b string) {
		var running sync.WaitGroup
		running.Go(func() { a = first() })
		b = second()
		running.Wait()
		return a, b
	}
	run := func(tool string, host *guest.Guest) func() string {
		return func() string { return converge(t, tool, host) }
	}
	if byCairn, byAnsible := both(run("cairn", ours), run("ansible-playbook", theirs)); byCairn != byAnsible || strings.Contains(byCairn, "changed=0") {
		t.Errorf("Cairn has %s, and Ansible %s", byCairn, byAnsible)
	}
	converged := ours.Snapshot()
	if difference := guest.Difference(converged, theirs.Snapshot()); difference != "" {
		t.Error(difference)
	}
	byCairn, byAnsible := both(run("cairn", theirs), run("ansible-playbook", ours))
	if byCairn != byAnsible || !strings.Contains(byCairn, "changed=0") {
		t.Errorf("the second time, Cairn has %s, and Ansible %s", byCairn, byAnsible)
	}
	if recap := converge(t, "cairn", ours, "--check", "--diff", "--detailed-exitcode"); !strings.Contains(recap, "changed=0") {
		t.Error(recap)
	}
}
