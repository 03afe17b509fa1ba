package yamlfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

var meanings = map[string]string{
	"":                            "None",
	"# nothing\n":                 "None",
	"[yes, y, Off, yEs, ~, 'no']": "[True, 'y', False, 'yEs', None, 'no']",
	"[0644, 089, 0o7, 0x1F, -0b11, 1_000, -1:30, 0:30]":           "[420, '089', '0o7', 31, -3, 1000, -90, '0:30']",
	"[1e3, 1.0e3, 1.0e+3, .5, -.5, 1., 1:30.5, -.inf, a]":         "['1e3', '1.0e3', 1000.0, 0.5, '-.5', 1.0, 90.5, -inf, 'a']",
	"[2001-01-01, 99999999999999999999, =, <<]":                   "['2001-01-01', '99999999999999999999', '=', '<<']",
	`[!!str 1, !!int "2", !!float 3, !!binary YQ==, !unsafe "4"]`: "['1', 2, 3.0, 'a', '4']",
	"[!!set {a, b}, !!omap [a: 1]]":                               "[['a', 'b'], [('a', 1)]]",
	"{a: 1, b: 2, a: 3, 010: x}":                                  "{'a': 3, 'b': 2, 8: 'x'}",
	"- &a {x: 1, y: 1}\n- {z: 3, x: 3, <<: [{y: 2}, *a]}":         "[{'x': 1, 'y': 1}, {'x': 3, 'y': 2, 'z': 3}]",
	"{\n\t\"a\": [1e3, 2, \"\\ud83d\\ude00\\/\", null, true]}":    "{'a': [1000.0, 2, '😀/', None, True]}",
	`["a\/b\\/", a\/b, http://h/?q, 'x?']`:                        `['a/b\\/', 'a\\/b', 'http://h/?q', 'x?']`,
	"a: |\n  é\n  y\nb: >\n  x\n  y\n":                            `{'a': 'é\ny\n', 'b': 'x y\n'}`,
}

func TestMeaningsHoweverSaved(t *testing.T) {
	for source, want := range meanings {
		for _, mark := range []string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
			for _, end := range []string{"\n", "\r\n"} {
				saved, err := text.EncodeLike([]byte(mark), []byte(strings.ReplaceAll(source, "\n", end)))
				if err != nil {
					t.Fatal(err)
				}
				if got, err := Parse("f", saved, Options{}); err != nil || value.Repr(got) != want {
					t.Errorf("%q: got %s, %v, want %s", saved, value.Repr(got), err, want)
				}
			}
		}
	}
}

func parse(t *testing.T, source string, o Options) *value.Dict {
	t.Helper()
	v, err := Parse("f", []byte(source), o)
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Dict)
}

func template(text string, line, column int) value.Template {
	return value.Template{Text: text, At: value.Place{File: "f", Line: line, Column: column}}
}

func TestTrust(t *testing.T) {
	d := parse(t, "\na: &a x\nb: !unsafe [y, *a]\nc: &c !unsafe z\nd: *c\n", Options{Trusted: true})
	got := []any{d.At.Line, d.Get("a"), d.Get("b"), d.Get("d")}
	if want := []any{2, template("x", 2, 4), value.NewList("y", "x"), "z"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	d = parse(t, "{\n\"a\": \"x\", \"b\": {\"__ansible_unsafe\": \"1\"}}", Options{Trusted: true})
	if d.Get("a") != template("x", 2, 1) || d.Get("b") != "1" {
		t.Errorf("JSON gave %#v", d)
	}
}

func TestVaultStringsOpenLate(t *testing.T) {
	keyring := &vault.Keyring{}
	source := "a: !vault |\n  " + strings.ReplaceAll(vaulttest.Encrypt("{{ 1 }}", "p"), "\n", "\n  ")
	secret := parse(t, source, Options{Trusted: true, Vault: keyring}).Get("a").(value.Secret)
	if _, err := secret.Open(); !errors.Is(err, vault.ErrNoPassword) || !strings.HasPrefix(err.Error(), "f:1: ") {
		t.Errorf("without a password: %v", err)
	}
	keyring.Add("", []byte("p"))
	if got, err := secret.Open(); got != "{{ 1 }}" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestEncryptedFiles(t *testing.T) {
	source, o := vaulttest.Encrypt("\xef\xbb\xbfa: [x, 1, 1.5, !unsafe y]\nb: true", "p"), Options{Trusted: true, Vault: vaulttest.Keyring("p")}
	hidden, want := parse(t, source, o), []any{template("x", 1, 5), 1, 1.5, "y"}
	for i, item := range hidden.Get("a").(*value.List).Items {
		if got, err := item.(value.Secret).Open(); got != want[i] || hidden.Get("b") != true {
			t.Errorf("got %#v, %v", got, err)
		}
	}
	o.RevealFile = true
	if got := parse(t, source, o).Get("a").(*value.List).Items; !reflect.DeepEqual(got, want) {
		t.Errorf("revealed, it is %#v", got)
	}
}

func TestMistakes(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{"a: 1\nb: *hunter2", "f:2: the YAML is not valid: an alias has no anchor"},
		{"a: 1\nb: !hunter2", "f:2: a YAML tag is unknown"},
		{"a: !!int hunter2", "f:1: a YAML tag"},
		{"a: 1\nb: {{ hunter2 }}", "f:2: a key cannot be a mapping. A value that starts with {{"},
		{"a: 1\nb: {{ hunter2 }}/x", "must be in quotes"},
		{"a: 1\nb:\n  - x\n  hunter2: 1", "f:3: "},
		{"a: 1\nb: hunter2: x", "f:2: "},
		{"a:\n\thunter2: 1", "not tabs"},
		{"a: 1\n---\nb: hunter2", "f:3: a second YAML document"},
		{"a: 1\nb: \xe9", "f:2: this is not UTF-8"},
		{"a\x00:\x00", "f:1: this is not UTF-8"},
		{"---\n" + vaulttest.Encrypt("a: 1", "p"), "f:2: this vault does not start"},
		{"```yaml\na: 1", "f:1: the YAML is not valid"},
		{"<<: hunter2", "<< takes a mapping"},
		{"&a [*a]", "within its own anchor"},
		{bomb, "expand to more than"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than"},
	} {
		for _, source := range []string{c[0], vaulttest.Encrypt(c[0], "p")} {
			_, err := Parse("f", []byte(source), Options{Vault: vaulttest.Keyring("p")})
			if !errors.As(err, new(*value.Error)) || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
			}
		}
	}
	if _, err := Parse("f", make([]byte, MaxSize+1), Options{}); err == nil || !strings.Contains(err.Error(), "larger than 32 MiB") {
		t.Errorf("a large source: %v", err)
	}
	if _, err := Read(filepath.Join(t.TempDir(), "f"), Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestParseAll(t *testing.T) {
	if got, err := ParseAll("f", []byte("1\n---\n---\n[a]"), Options{}); value.Repr(value.Tuple(got)) != "(1, None, ['a'])" {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	for source := range meanings {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		plain, err := Parse("f", []byte(source), Options{})
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("an error without a place: %v", err)
		}
		if trusted, _ := Parse("f", []byte(source), Options{Trusted: true}); err == nil && value.Repr(trusted) != value.Repr(plain) {
			t.Errorf("trusted, %s is %s", value.Repr(plain), value.Repr(trusted))
		}
	})
}
