//go:build peers && unix

package files_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/test/hosts/files/cases"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

var (
	all    = flag.Bool("all", false, "run every case, which takes Ansible some minutes")
	update = flag.Bool("update", false, "record what Ansible does, for the tests that run without it")
)

const data = cases.Data("../../../internal/hosts/module/files/testdata")

func TestAgreesWithAnsible(t *testing.T) {
	names := cases.Names[:1]
	if *all {
		names = cases.Names
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tasks, theirs, ours := data.Tasks(t, name), data.Place(t), data.Place(t)
			results := twin.Ansible(t, theirs, tasks)
			if *update {
				if err := os.WriteFile(data.RecordPath(name), []byte(data.Record(t, theirs, tasks, results)), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			twin.Compare(t, tasks, results, twin.Native(t, ours, files.Modules(), tasks))
			if changes := twin.Changes(twin.Tree(t, theirs, "t"), twin.Tree(t, ours, "t")); changes != nil {
				t.Errorf("the files differ from Ansible's:\n%s", strings.Join(changes, "\n"))
			}
		})
	}
}
