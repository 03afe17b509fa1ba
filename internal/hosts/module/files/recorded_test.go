//go:build unix

package files_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/files/cases"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

// The records come from test/hosts/files, run with -all -update.
func TestDoesWhatAnsibleWasRecordedToDo(t *testing.T) {
	for _, name := range cases.Names {
		t.Run(name, func(t *testing.T) { replay(t, name, data.Place(t)) })
	}
}

func TestDoesTheSameWithBusybox(t *testing.T) {
	busybox, err := exec.LookPath("busybox")
	if err != nil {
		t.Skip("busybox is not installed")
	}
	path := toolsFolder(t, "curl")
	applets, err := exec.Command(busybox, "--list").Output()
	if err != nil {
		t.Fatal(err)
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if err := os.Symlink(busybox, filepath.Join(path, applet)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("/usr/bin/printenv", filepath.Join(path, "printenv")); err != nil && !os.IsExist(err) {
		t.Fatal(err)
	}
	for _, name := range cases.Names[:len(cases.Names)-1] {
		t.Run(name, func(t *testing.T) {
			place := data.Place(t)
			place.Environ = append(place.Environ, "PATH="+path)
			replay(t, name, place)
		})
	}
}

func replay(t *testing.T, name string, place twin.Place) {
	want, err := os.ReadFile(data.RecordPath(name))
	if err != nil {
		t.Fatal(err)
	}
	tasks, host := data.Tasks(t, name), twin.Open(t, place, files.Modules())
	var results []*value.Dict
	for _, task := range tasks {
		before := twin.Tree(t, place, "t")
		results = append(results, host.Run(t, task))
		if changes := twin.Changes(before, twin.Tree(t, place, "t")); changes != nil && (task.Check || results[len(results)-1].Get("changed") != true) {
			t.Errorf("%s changed %q", task.Name, changes)
		}
	}
	got, wanted := strings.Split(data.Record(t, place, tasks, results), "\n"), strings.Split(string(want), "\n")
	for i, task := range tasks {
		if got[i] != wanted[i] {
			t.Errorf("%s\n got %s (%v)\nwant %s", task.Name, got[i], results[i].Get("msg"), wanted[i])
		}
	}
	if changes := twin.Changes(wanted[len(tasks):], got[len(tasks):]); changes != nil {
		t.Errorf("the files differ:\n%s", strings.Join(changes, "\n"))
	}
}
