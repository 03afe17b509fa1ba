//go:build unix

// Package playbooks_test runs each archive of testdata through cairn play, and compares what it prints with the archive's
// file "want". With the tag peers, the same must hold for ansible-playbook. The archive's comment has the arguments of each run.
package playbooks_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/pmezard/go-difflib/difflib"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cairn-iac/cairn/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cairn": func() { os.Exit(cli.Main()) }})
}

func TestCairn(t *testing.T) { compare(t, false, nil, "cairn", "play") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	// wording is what each tool says in its own words: the results of failures, and Cairn's list of them.
	wording = regexp.MustCompile(`(?ms)^(fatal: [^\n]*?!|failed: [^\n]*?\)) => (\{$.*?^\}|[^\n]*)$|^FAILED HOSTS.*?--retry-failed\.$`)
	// errorReport is the account of a failure that Ansible prints before it.
	errorReport = regexp.MustCompile(`(?ms)^\[ERROR\]: .*?^((?:fatal|failed|ok|changed|skipping): |TASK |PLAY )`)
)

func transcript(output, dir string) (lines []string) {
	output = wording.ReplaceAllString(errorReport.ReplaceAllString(strings.ReplaceAll(output, dir, "DIR"), "$1"), "$1")
	for line := range strings.Lines(output) {
		// Ansible repeats these lines for each host.
		if line = strings.TrimRight(line, " *\n"); line != "" && !strings.HasPrefix(line, "NO MORE HOSTS LEFT") && !strings.HasSuffix(line, "meta]") {
			lines = append(lines, line+"\n")
		}
	}
	return lines
}

func compare(t *testing.T, updates bool, environ []string, command ...string) {
	paths, _ := filepath.Glob("testdata/*.txtar") // The pattern is valid.
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			must(t, err)
			dir, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			must(t, txtar.Write(archive, dir))
			var got []string
			for line := range strings.Lines(string(archive.Comment)) {
				args, err := shlex.Split(line)
				if must(t, err); len(args) == 0 {
					continue
				}
				cmd := exec.Command(command[0], slices.Concat(command[1:], []string{"--forks=1", "-c", "local"}, args)...)
				cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8"}, environ...)
				var complaints strings.Builder
				cmd.Stderr = &complaints
				output, _ := cmd.Output() // The exit code is compared.
				t.Log(complaints.String())
				got = append(append(got, transcript(string(output), dir)...), fmt.Sprintln("exit", cmd.ProcessState.ExitCode()))
			}
			want := &archive.Files[len(archive.Files)-1]
			if updates {
				want.Data = []byte(strings.Join(got, ""))
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
			if diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: slices.Collect(strings.Lines(string(want.Data))), B: got, Context: 3}); diff != "" {
				t.Error("\n" + diff)
			}
		})
	}
}
