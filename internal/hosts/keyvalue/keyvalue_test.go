package keyvalue

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

var pairsOf = map[string]string{
	"":                                   "{}",
	" a=1  b=x=y\n  c= a=2 \n":           "{'a': '2', 'b': 'x=y', 'c': ''}",
	`a="x  y" b='"' c=p"q r" d="\"s\" "`: `{'a': 'x  y', 'b': '"', 'c': 'p"q r"', 'd': '"s" '}`,
	`a={{ x | f('a b') }}/z b={%if c %}`: `{'a': "{{ x | f('a b') }}/z", 'b': '{%if c %}'}`,
	`a=\x41\n\u00e9\1\d\\ b=1 \` + "\n":  `{'a': 'A\né\\1\\d\\', 'b': '1'}`,
}

func TestParse(t *testing.T) {
	at := value.Place{File: "f", Line: 3}
	for text, want := range pairsOf {
		got, err := Parse(value.Template{Text: text, At: at})
		if err != nil || value.Repr(got) != want || (got.Len() > 0 && got.Get("a").(value.Template).At != at) {
			t.Errorf("%q: got %s, %v", text, value.Repr(got), err)
		}
	}
	for _, text := range []string{"a=x hunter2", `a="hunter2`, "a={{ hunter2", "=hunter2", `a\=hunter2`, `a=\N{hunter2}`} {
		if _, err := Parse(value.Template{Text: text, At: at}); err == nil || !strings.HasPrefix(err.Error(), "f:3: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestParseFreeForm(t *testing.T) {
	for text, want := range map[string][2]string{
		`A=1 echo  "chdir=x" \n chdir='/a b'`: {`A=1 echo  "chdir=x" \n`, "{'chdir': '/a b'}"},
		"if a; then\n  b \\\n  c\n\nfi\n":     {"if a; then\n  b  c\n\nfi\n", "{}"},
		"chdir=/ echo '{{ a\n b }}' x\\=y":    {"echo '{{ a\n b }}' x=y", "{'chdir': '/'}"},
		"a\n b chdir=/\n  c":                  {"a\nb c", "{'chdir': '/'}"},
	} {
		args, rest, err := ParseFreeForm(value.Template{Text: text}, func(key string) bool { return key == "chdir" })
		if got := [2]string{rest.Text, value.Repr(args)}; got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestExtraVars(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "my vars.yml"), []byte("a: no"), 0o600); err != nil {
		t.Fatal(err)
	}
	for argument, want := range map[string]any{"a=no": "no", `{"a": 1e3}`: 1000.0, " {a: 010}": 8, "@my vars.yml": false, "": nil} {
		if got, err := ExtraVars(argument, dir, yamlfile.Options{}); err != nil || got.Get("a") != want {
			t.Errorf("%q: got %s, %v", argument, value.Repr(got), err)
		}
	}
	if got, err := ExtraVars("a=b", dir, yamlfile.Options{Trusted: true}); got.Get("a") != (value.Template{Text: "b", At: value.Place{File: "--extra-vars"}}) {
		t.Errorf("trusted: got %#v, %v", got, err)
	}
	for _, argument := range []string{"hunter2", "./hunter2", "[hunter2]", "{a: *hunter2}", `{"a": "hunter2`, "a=b hunter2", "@missing"} {
		if _, err := ExtraVars(argument, dir, yamlfile.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", argument, err)
		}
	}
}

func FuzzParseFreeForm(f *testing.F) {
	for text := range pairsOf {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, rest, err := ParseFreeForm(value.Template{Text: text}, func(string) bool { return false })
		visible := strings.NewReplacer(" ", "", "\n", "").Replace
		if err == nil && !strings.Contains(text, `\`) && visible(rest.Text) != visible(text) {
			t.Errorf("%q became %q", text, rest.Text)
		}
	})
}
