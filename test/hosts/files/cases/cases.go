//go:build unix

// Package cases has the tasks that are run both against Ansible and against what Ansible was recorded to do.
package cases

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

// Names are those of the lists of cases. The first is short, and the last needs GNU tar.
var Names = []string{"common", "file", "copy", "edit", "inspect", "transfer", "gnutar"}

// Data is the path of the files package's testdata.
type Data string

// Place returns a folder with the files that the cases start from.
func (d Data) Place(t testing.TB) twin.Place {
	t.Helper()
	syscall.Umask(0o022)
	place := twin.Local(t)
	place.Environ = []string{"HOME=" + place.Dir, "FOLDER=t/other"}
	setup := exec.Command("sh", "-c", d.read(t, "setup.sh"))
	setup.Dir = place.Dir
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return place
}

// Tasks returns a list, with each task in check mode, plain and again, as far as Ansible can do that.
func (d Data) Tasks(t testing.TB, name string) (tasks []twin.Task) {
	t.Helper()
	for _, task := range twin.Parse(t, d.read(t, name+".yml")) {
		switch task.Module {
		case "stat", "slurp", "find", "fetch", "unarchive":
			tasks = append(tasks, task)
		default:
			tasks = append(tasks, twin.Thrice([]twin.Task{task})...)
		}
	}
	return tasks
}

// RecordPath is where a list's record is kept.
func (d Data) RecordPath(name string) string { return filepath.Join(string(d), name+".want") }

func (d Data) read(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(string(d), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Record has each task's result, and how the tree differs from a fresh one.
func (d Data) Record(t testing.TB, place twin.Place, tasks []twin.Task, results []*value.Dict) string {
	t.Helper()
	var lines []string
	for i, task := range tasks {
		if mode, _, _ := strings.Cut(task.Name, " "); mode == "check:" || mode == "again:" {
			lines = append(lines, mode+" "+task.Summary(results[i]))
		} else {
			lines = append(lines, task.Name+": "+task.Summary(results[i]))
		}
	}
	return strings.Join(append(lines, twin.Changes(twin.Tree(t, d.Place(t), "t"), twin.Tree(t, place, "t"))...), "\n") + "\n"
}
