package jinja

import (
	"path/filepath"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestFileOptions(t *testing.T) {
	for _, c := range []struct {
		source  string
		options FileOptions
		want    string
	}{
		{"{% if 1 %}\na\n{% endif %}\n", FileOptions{KeepBlockNewline: true}, "\na\n"},
		{"  {% if 1 %}\na\n  {% endif %}\n", FileOptions{LstripBlocks: true}, "a\n"},
		{"{{ a }}\nb\n\n", FileOptions{Newline: "\r\n"}, "1\r\nb\r\n\r\n"},
		{"[[ a ]]{{ a }}<# c #>[% if 1 %]b[% endif %]", FileOptions{VariableStart: "[[", VariableEnd: "]]", BlockStart: "[%", BlockEnd: "%]", CommentStart: "<#", CommentEnd: "#>"}, "1{{ a }}b"},
		{"{{ b }} {{ template_path }} {{ ansible_managed }}", FileOptions{Variables: value.NewDict("a", 2)}, "2 t.j2 ours"},
		{"{{ none }}", FileOptions{}, ""},
	} {
		e := withFiles(t, newEnv("a", 1, "b", written("{{ a }}"), "ansible_managed", "ours"), "t.j2", c.source)
		if got, err := e.RenderFile("t.j2", c.options); got != c.want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}

func TestErrorsNameTheFileAndTheLine(t *testing.T) {
	for source, want := range map[string]string{
		"a\r\n\r\n{{ nope }}":                             "t.j2:3: 'nope' is undefined",
		"#jinja2:trim_blocks:False\n\n{{ 1 + }}":          "t.j2:3: syntax error in the template: expected an expression",
		"\n{% for a in [] %}\n\n":                         "t.j2:2: syntax error in the template: endfor is missing",
		"{% if 0 %}\n{% elif 1 / 0 %}\n{% endif %}":       "t.j2:2: division by zero",
		"\n{{ [nope] }}\n{{ 1 }}":                         "t.j2:2: 'nope' is undefined",
		"{% include 'part.j2' %}":                         "part.j2:2: 'nope' is undefined",
		"\xff\xfe{\x00{\x00":                              "UTF-16",
		"#jinja2:line_statement_prefix:'%'\n":             "t.j2:1: syntax error in the template: 'line_statement_prefix' is not supported",
		"{% autoescape true %}{{ 1 }}{% endautoescape %}": "autoescape is not supported",
		"{{ 'a'.encode() }}":                              "str.encode() is not supported",
	} {
		e := withFiles(t, newEnv(), "t.j2", source, "role/templates/part.j2", "\n{{ nope }}")
		wantError(t, errorOf(e.RenderFile("t.j2", FileOptions{})), want)
	}
}

func TestFindPrefersTheRoleAndItsSubfolder(t *testing.T) {
	e := withFiles(t, newEnv(), "role/files/a", "", "role/a", "", "role/b", "", "files/b", "", "files/c", "", "c", "", "role/files/files/a", "")
	e.Environ = []string{"HOME=" + e.Dir}
	for name, want := range map[string]string{"a": "role/files/a", "b": "role/b", "c": "files/c", "files/a": "role/files/a", "~/c": "c", filepath.Join(e.Dir, "c"): "c"} {
		if got, found := e.Find("files", name); !found || got != filepath.Join(e.Dir, want) {
			t.Errorf("%s gave %s", name, got)
		}
	}
	if got, found := e.Find("files", "d"); found {
		t.Errorf("found %s", got)
	}
}
