//go:build peers

// Package templates compares the filters, tests and lookups of cairn play with those of ansible-playbook.
package templates

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/library"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

// outcome has a value as Python writes it, so that types and orders count.
type outcome struct{ Value, Error string }

func TestExpressionsGiveWhatAnsibleGives(t *testing.T) {
	expressions, files := readCases(t)
	dir := newPlaybookDir(t)
	environ := append(os.Environ(), "CASE=a value", "TZ=Europe/Paris", "HOME="+t.TempDir(), "LC_ALL=C.UTF-8")
	for i, expression := range expressions {
		// Each form of markup is made text, as the output of a template is.
		write(t, filepath.Join(dir, "cases", fmt.Sprint(i)), "{{ [("+expression+")] | string | regex_replace('(?s)^.Markup.(.*)..$', '[\\\\1]') }}")
	}
	theirs := runAnsible(t, dir, environ, len(expressions))
	// Cairn must make for itself the files that a lookup makes.
	if err := os.RemoveAll(filepath.Join(dir, "new")); err != nil {
		t.Fatal(err)
	}
	failures := 0
	for i, expression := range expressions {
		var ours outcome
		var err error
		if ours.Value, err = newEnv(t, dir, environ).RenderFile(filepath.Join(dir, "cases", fmt.Sprint(i)), jinja.FileOptions{}); err != nil {
			ours = outcome{Error: err.Error()}
			failures++
		}
		if ours.Value != theirs[i].Value {
			t.Errorf("%s: %s\n  Cairn:   %s%s\n  Ansible: %s%s", files[i], expression, ours.Value, ours.Error, theirs[i].Value, theirs[i].Error)
		}
	}
	t.Logf("%d expressions, of which %d fail", len(expressions), failures)
}

// attemptFilter lets one task try every case. A loop would take five times as long.
const attemptFilter = `
class FilterModule:
    def filters(self):
        return {"attempt": attempt}

def attempt(path, lookup):
    try:
        return {"Value": str(lookup("template", path))}
    except Exception as error:
        return {"Error": str(error) or "failed"}
`

const playbook = `
- hosts: localhost
  gather_facts: false
  vars_files: [variables.yml]
  tasks:
    - copy:
        dest: "{{ playbook_dir }}/outcomes.json"
        content: "{{ range(%d) | map('regex_replace', '^', 'cases/') | map('attempt', lookup) | to_json }}"
`

func runAnsible(t *testing.T, dir string, environ []string, count int) (outcomes []outcome) {
	t.Helper()
	write(t, filepath.Join(dir, "filter_plugins", "attempt.py"), attemptFilter)
	write(t, filepath.Join(dir, "variables.yml"), read(t, "testdata/variables.yml"))
	write(t, filepath.Join(dir, "play.yml"), fmt.Sprintf(playbook, count))
	ansible := exec.CommandContext(t.Context(), "ansible-playbook", "play.yml")
	ansible.Dir, ansible.Env = dir, environ
	if output, err := ansible.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(dir, "outcomes.json"))), &outcomes); err != nil || len(outcomes) != count {
		t.Fatalf("%d outcomes for %d cases: %v", len(outcomes), count, err)
	}
	return outcomes
}

type scope struct{ *value.Dict }

func (s scope) Lookup(name string) (any, bool) { return s.Dict.Lookup(name) }

func (s scope) Names() (names []string) {
	for _, key := range s.Keys() {
		names = append(names, value.Str(key))
	}
	return names
}

func newEnv(t *testing.T, dir string, environ []string) *jinja.Env {
	t.Helper()
	variables, err := yamlfile.Read("testdata/variables.yml", yamlfile.Options{Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	host := value.NewDict("inventory_hostname", "localhost", "playbook_dir", dir)
	return &jinja.Env{
		Context: t.Context(), Library: library.New(),
		Scope: scope{variables.(*value.Dict).Update(host).Set("hostvars", value.NewDict("localhost", host))},
		Controller: jinja.Controller{SearchPath: []string{dir}, Dir: dir, Environ: environ, ReadFile: func(path string) ([]byte, bool, error) {
			content, err := os.ReadFile(path)
			return content, false, err
		}},
	}
}
