package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type scope struct{ *value.Dict }

func (s scope) Lookup(name string) (any, bool) { return s.Dict.Lookup(name) }

func (s scope) Names() []string { return mapped(s.Keys(), value.Str) }

// fixture works in a folder of its own, in which the files named *.vault count as decrypted.
type fixture struct {
	*testing.T
	env     *jinja.Env
	secrets []string
}

func newFixture(t *testing.T, variables ...any) *fixture {
	f, dir := &fixture{T: t}, t.TempDir()
	f.env = &jinja.Env{
		Context: t.Context(), Library: New(), Scope: scope{value.NewDict(variables...)},
		SawSecret: func(text string) { f.secrets = append(f.secrets, text) },
		Controller: jinja.Controller{SearchPath: []string{dir}, Dir: dir, ReadFile: func(path string) ([]byte, bool, error) {
			content, err := os.ReadFile(path)
			return content, strings.HasSuffix(path, ".vault"), err
		}},
	}
	return f
}

func (f *fixture) write(name, content string) string {
	f.Helper()
	path := filepath.Join(f.env.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		f.Fatal(err)
	}
	return path
}

func (f *fixture) evaluate(expression string) (any, error) {
	result, err := f.env.Evaluate(expression)
	if undefined, is := result.(*value.Undefined); is {
		return nil, undefined
	}
	return result, err
}

func (f *fixture) gives(expression, want string) {
	f.Helper()
	if got, err := f.evaluate(expression); err != nil || value.Str(got) != want {
		f.Errorf("%s gives %q, %v; want %q", expression, value.Str(got), err, want)
	}
}

func (f *fixture) fails(expression, want string) (message string) {
	f.Helper()
	got, err := f.evaluate(expression)
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("%s gives %.80s, %v; want an error with %q", expression, value.Str(got), err, want)
		return ""
	}
	return err.Error()
}

func TestWrongArgumentsAreErrors(t *testing.T) {
	f := newFixture(t)
	f.fails("'a' | indent(widht=2)", `Did you mean "width"?`)
	f.fails("'a' | indent(2, width=2)", "given twice")
	f.fails("'a' | upper(1)", "at most 0 arguments")
	f.fails("'a' | replace('a')", `"new" is missing`)
	f.fails("'a' | comment(colour='red')", `"colour" is not supported`)
	f.fails("[1] | to_yaml(canonical=true)", `"canonical" is not supported`)
	f.fails("[1] | to_yaml(default_style='|')", "default_style must be one of")
	f.fails("['a'] | map('indent', widht=2)", "widht")
	f.fails("'%E' | strftime", "not supported")
	f.fails("query('first_found', {'file': 'a'})", `Did you mean "files"?`)
	f.fails("query('sequence', 'end=3 strid=2')", `Did you mean "stride"?`)
}

func TestWhatIsTooLargeIsRefused(t *testing.T) {
	f := newFixture(t)
	for _, expression := range []string{
		"'a' | center(9999999999)", "'a' | indent(9999999999)", "[1] | slice(9999999999)", "[1, 2] | product(repeat=64)",
		"range(200) | list | permutations", "query('sequence', 'end=999999999')", "query('password', '/dev/null length=9999999999')",
	} {
		f.fails(expression, "more than 1000000")
	}
	f.fails("'99999999999999999999' | int", "64 bits")
	f.fails("'9 Y' | human_to_bytes", "64 bits")
	f.fails("'a' | password_hash(rounds=999999999)", "rounds must be")
}

// Any arguments at all give a value or an error.
func TestNoArgumentsCauseAPanic(t *testing.T) {
	f := newFixture(t, "groups", value.NewDict("all", list(nil)))
	undefined := &value.Undefined{Reason: "undefined"}
	samples := []any{
		nil, true, 0, -3, 1 << 62, 2.5, "", "\xff", "a=b", "{", list(nil), value.Tuple{1}, value.NewList[any]("a", nil, value.Tuple{2}),
		value.NewDict("a", value.NewList(1)), value.NewList(value.NewDict("a", 1)), undefined, value.NewList(undefined),
	}
	all := map[string]table{"filter": New().Filters, "test": New().Tests, "lookup": New().Lookups}
	for kind, functions := range all {
		for name, function := range functions {
			if contains([]any{"password_hash", "password", "pipe", "lines", "url"}, name) && kind != "test" {
				continue
			}
			for _, args := range product([][]any{samples, samples, {nil, -3, "", value.Tuple{1}}}) {
				for count := 1; count <= len(args); count++ {
					if function.TakesUndefined || !strings.Contains(value.Repr(list(args[:count])), "undefined") {
						survive(f, kind+" "+name, function, args[:count])
					}
				}
			}
		}
	}
}

func survive(f *fixture, name string, function jinja.Func, args []any) {
	defer func() {
		if caught := recover(); caught != nil {
			f.Fatalf("the %s panics for %s: %v", name, value.Repr(list(args)), caught)
		}
	}()
	_, _ = function.Run(&jinja.Call{Env: f.env, Args: args})
}
