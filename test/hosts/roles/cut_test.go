//go:build linux && peers

package roles_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/test/guest"
)

func TestACutCopyLeavesTheOldFile(t *testing.T) {
	host, dir, large := guest.Start(t), t.TempDir(), make([]byte, 16<<20)
	host.RemovePython()
	host.Run("mkdir /srv/data && echo old >/srv/data/file")
	_, _ = rand.Read(large) // It never fails.
	for name, content := range map[string]string{"large": string(large), "hosts": host.InventoryLine("web"), "site.yml": "- {hosts: web, tasks: [copy: src=large dest=/srv/data/file]}"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	play := func(want int, args ...string) {
		cmd := exec.Command("cairn", append([]string{"play", "-i", "hosts", "site.yml"}, args...)...)
		cmd.Dir = dir
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Fatalf("the exit code is not %d:\n%s", want, output)
		}
	}
	host.CutAfter(len(large) / 2)
	if play(4); strings.Join(strings.Fields(host.Run("cd /srv/data && ls -A && head -c 20 file")), " ") != "file old" {
		t.Error(host.Run("ls -Al /srv/data"))
	}
	if play(0, "--retry-failed"); host.Run("cat /srv/data/file") != string(large) {
		t.Error("the second copy is not whole")
	}
}
