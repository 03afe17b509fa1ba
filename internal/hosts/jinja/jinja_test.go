package jinja

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type testScope struct{ *value.Dict }

func (s testScope) Lookup(name string) (any, bool) { return s.Dict.Lookup(name) }

func (s testScope) Names() (names []string) {
	for key := range s.All() {
		names = append(names, value.Str(key))
	}
	return names
}

func written(text string) value.Template {
	return value.Template{Text: text, At: value.Place{File: "vars.yml", Line: 7}}
}

var testLibrary = &Library{
	Filters: map[string]Func{
		"upper": {Run: func(c *Call) (any, error) { return strings.ToUpper(value.Str(c.Args[0])), nil }},
		"same":  {Run: func(c *Call) (any, error) { return c.Args[0], nil }},
		"field": {TakesUndefined: true, Run: func(c *Call) (any, error) { return Attribute(c.Args[0], c.Args[len(c.Args)-1]), nil }},
		"default": {TakesUndefined: true, Run: func(c *Call) (any, error) {
			if isUndefined(c.Args[0]) {
				return c.Args[len(c.Args)-1], nil
			}
			return c.Args[0], nil
		}},
	},
	Lookups: map[string]Func{
		"fail": {Run: func(*Call) (any, error) { return nil, errors.New("it broke") }},
		"again": {Run: func(c *Call) (any, error) {
			v, err := c.Env.Resolve(written("{{ lookup('again', errors='ignore') }}{{ lookup('again', errors='ignore') }}"))
			return value.NewList(v), err
		}},
	},
}

// newEnv takes names and values in turn. A file named *.vault counts as a vault's.
func newEnv(pairs ...any) *Env {
	return &Env{Scope: testScope{value.NewDict(pairs...)}, Library: testLibrary, Controller: Controller{ReadFile: func(path string) ([]byte, bool, error) {
		content, err := os.ReadFile(path)
		return content, filepath.Ext(path) == ".vault", err
	}}}
}

// withFiles takes paths and contents in turn.
func withFiles(t *testing.T, e *Env, pairs ...string) *Env {
	t.Helper()
	e.Dir = t.TempDir()
	e.SearchPath = []string{filepath.Join(e.Dir, "role"), e.Dir}
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(e.Dir, pairs[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pairs[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func wantValue(t *testing.T, e *Env, source, want string) {
	t.Helper()
	if got, err := e.Resolve(written(source)); err != nil || value.Repr(got) != want {
		t.Errorf("%s gave %s, %v; want %s", source, value.Repr(got), err, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v; want one with %q", err, part)
	}
}

func errorOf[T any](_ T, err error) error { return err }
