//go:build peers

// Package templates compares the filters, tests and lookups of cairn play with those of ansible-playbook.
package templates

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	shown := make([]string, len(expressions))
	for i, expression := range expressions {
		shown[i] = "[(" + expression + ")] | string"
	}
	theirs := runAnsible(t, dir, environ, shown)
	// Cairn must make for itself the files that a lookup makes.
	if err := os.RemoveAll(filepath.Join(dir, "new")); err != nil {
		t.Fatal(err)
	}
	env, failures := newEnv(t, dir, environ), 0
	for i, expression := range expressions {
		ours := evaluate(env, shown[i])
		if ours.Error != "" {
			failures++
		}
		if ours.Value != markup.ReplaceAllString(theirs[i].Value, "[$1]") {
			t.Errorf("%s: %s\n  Cairn:   %s%s\n  Ansible: %s%s", files[i], expression, ours.Value, ours.Error, theirs[i].Value, theirs[i].Error)
		}
	}
	t.Logf("%d expressions, of which %d fail", len(expressions), failures)
}

// markup is a type of Jinja's that is plain text in Cairn.
var markup = regexp.MustCompile(`^\[Markup\((.*)\)\]$`)

func evaluate(env jinja.Env, expression string) outcome {
	result, err := env.Evaluate(expression)
	if undefined, is := result.(*value.Undefined); is {
		err = undefined
	}
	if err != nil {
		return outcome{Error: err.Error()}
	}
	return outcome{Value: value.Str(result)}
}

func runAnsible(t *testing.T, dir string, environ, expressions []string) (outcomes []outcome) {
	t.Helper()
	encoded, _ := json.Marshal(expressions)
	write(t, filepath.Join(dir, "expressions.json"), string(encoded))
	write(t, filepath.Join(dir, "action_plugins", "attempt.py"), read(t, "testdata/attempt.py"))
	write(t, filepath.Join(dir, "variables.yml"), read(t, "testdata/variables.yml"))
	write(t, filepath.Join(dir, "play.yml"), "- {hosts: localhost, gather_facts: false, vars_files: [variables.yml], tasks: [attempt: {}]}")
	ansible := exec.CommandContext(t.Context(), "ansible-playbook", "play.yml")
	ansible.Dir, ansible.Env = dir, environ
	if output, err := ansible.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := json.Unmarshal([]byte(read(t, filepath.Join(dir, "outcomes.json"))), &outcomes); err != nil || len(outcomes) != len(expressions) {
		t.Fatalf("%d outcomes for %d cases: %v", len(outcomes), len(expressions), err)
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

func newEnv(t *testing.T, dir string, environ []string) jinja.Env {
	t.Helper()
	variables, err := yamlfile.Read("testdata/variables.yml", yamlfile.Options{Trusted: true})
	if err != nil {
		t.Fatal(err)
	}
	host := value.NewDict("inventory_hostname", "localhost", "playbook_dir", dir)
	return jinja.Env{
		Context: t.Context(), Library: library.New(),
		Scope: scope{variables.(*value.Dict).Update(host).Set("hostvars", value.NewDict("localhost", host))},
		Controller: jinja.Controller{SearchPath: []string{dir}, Dir: dir, Environ: environ, ReadFile: func(path string) ([]byte, bool, error) {
			content, err := os.ReadFile(path)
			return content, false, err
		}},
	}
}
