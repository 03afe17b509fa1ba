// Package language_test holds Cairn and Ansible to the same recorded results for the language of templates.
//
// A case is a line "source ⇒ result" in testdata, where the result is Python's repr of the value, or "error".
// Where Cairn is known to differ, a second arrow gives its result.
// In a source, ⏎ is a line feed, ␍ a carriage return and ␛ a byte order mark. A line that starts with // is a comment.
package language_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/library"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const (
	arrow  = " ⇒ "
	failed = "error"
)

// kinds name the files of cases: strings in a playbook, files for the lookup, files for the module, and conditions.
var kinds = []string{"strings", "lookups", "modules", "conditions"}

type example struct {
	written, source, want, ours string
	line                        int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func linesOf(kind string) []string {
	return strings.Split(string(must(os.ReadFile(filepath.Join("testdata", kind+".txt")))), "\n")
}

func examplesOf(kind string) (examples []example) {
	for i, line := range linesOf(kind) {
		if written, want, _ := strings.Cut(line, arrow); line != "" && !strings.HasPrefix(line, "//") {
			want, ours, _ := strings.Cut(want, arrow)
			examples = append(examples, example{written, strings.NewReplacer("⏎", "\n", "␍", "\r", "␛", "\ufeff").Replace(written), want, ours, i})
		}
	}
	return examples
}

func variables() *value.Dict {
	return must(value.ParseJSON(must(os.ReadFile("testdata/variables.json")))).(*value.Dict)
}

// asWritten makes a Template of each string, as reading a playbook does.
func asWritten(v any) any {
	switch v := v.(type) {
	case string:
		return value.Template{Text: v}
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = asWritten(item)
		}
	case *value.Dict:
		for key, entry := range v.All() {
			v.Set(key, asWritten(entry))
		}
	}
	return v
}

type scope struct{ *value.Dict }

func (s scope) Lookup(name string) (any, bool) { return s.Dict.Lookup(name) }

func (s scope) Names() (names []string) {
	for key := range s.All() {
		names = append(names, value.Str(key))
	}
	return names
}

func TestCairnGivesTheRecordedResults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "case.j2")
	env := &jinja.Env{Scope: scope{asWritten(variables()).(*value.Dict)}, Library: library.New()}
	env.Dir, env.SearchPath = must(os.Getwd()), []string{"testdata"}
	env.ReadFile = func(path string) ([]byte, bool, error) {
		content, err := os.ReadFile(path)
		return content, false, err
	}
	evaluate := func(kind, source string) (any, error) {
		if kind == "strings" {
			return env.Resolve(value.Template{Text: source})
		} else if kind == "conditions" {
			return env.Condition(value.Template{Text: source})
		} else if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		} else if kind == "lookups" {
			return env.ResolveFile(path, jinja.FileOptions{})
		}
		return env.RenderFile(path, jinja.FileOptions{})
	}
	for _, kind := range kinds {
		for _, e := range examplesOf(kind) {
			result, err := evaluate(kind, e.source)
			got := value.Repr(result)
			if err != nil {
				got = failed
			} else if result == (value.Omit{}) {
				got = "omit"
			}
			if want := cmp.Or(e.ours, e.want); got != want {
				t.Errorf("%s.txt:%d: %s\n got %s (%v)\nwant %s", kind, e.line+1, e.written, got, err, want)
			}
		}
	}
}
