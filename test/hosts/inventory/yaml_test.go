//go:build peers

package inventory_test

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/keyvalue"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

const structures = `
base: &base {a: 1, b: [x, y]}
merged: {z: 0, <<: [*base, {b: 3, c: 4}], a: 9}
twice: {a: 1, b: 2, a: 3}
keys: {1: a, 010: b, no: c, ~: d, 1.5: e, "<<": f}
words: [y, n, Yes, yEs, OFF, ~, Null, nULL, 0o17, 0644, 089, 1e3, 1.0e+3, 190:20:30, "1", '', a:b, http://h/p?q=1]
tagged: [!!str 1, !!int "12", !!float 1, !!bool "yes", !!null x, !unsafe 12, !unsafe "{{ x }}", !unsafe ["{{ y }}"]]
escapes: "a\/b \\/ \x41\u00e9\t\e\_ \
  c"
raw: a\/b what?
literal: |+
  a
   b

folded: >-
  a
  b

   c
plain: a
  b # comment
`

func TestYAMLAndExtraVars(t *testing.T) {
	t.Parallel()
	d, scalars := newDice(), ""
	// Ansible fails on these, or makes a date, or an infinity, which JSON lacks.
	unfit := regexp.MustCompile(`^-$|:$|^[-+]?0[bx]_+$|^\d{4}-|\+\d{3}`)
	for range 1500 * *scale {
		if scalar := d.phrase(6, "0", "0", "1", "7", "9", "59", "_", ".", ".", ":", "-", "+", "e", "e+1", "E-0", "0x", "0b", "F"); !unfit.MatchString(scalar) && !strings.HasPrefix(scalar, "---") {
			scalars += "- " + scalar + "\n"
		}
	}
	p := newProject(t, map[string]string{
		"yaml.yml":  "scalars:\n" + scalars + "structures:" + strings.ReplaceAll(structures, "\n", "\n  ") + "\n",
		"json.json": "{\n\t\"json\": [1e3, -0, 1.0, \"\\ud83d\\ude00\\/\", null, true, {\"__ansible_unsafe\": \"{{ x }}\"}]}",
	})
	ours, args := value.NewDict(), []string{}
	for _, argument := range []string{"@yaml.yml", "@" + filepath.Join(p.dir, "json.json"), `a=1 b="x y" c=true`, `{"d": 1e3}`, "{e: 1e3, f: [no]}"} {
		vars, err := keyvalue.ExtraVars(argument, p.dir, yamlfile.Options{Trusted: true})
		p.must(err)
		ours.Update(vars)
		args = append(args, "-e", argument)
	}
	var tasks string
	for _, name := range ours.Keys() {
		tasks += show(value.Str(name))
	}
	shown := p.play(tasks, args...)
	written, theirs := strings.Split(scalars, "\n"), shown[0].(*value.List).Items
	for i, scalar := range ours.Get("scalars").(*value.List).Items {
		p.same(strconv.Quote(written[i]), scalar, theirs[i])
	}
	for i, name := range ours.Keys()[1:] {
		if got, want := p.json(ours.Get(name), false), p.json(shown[i+1], false); got != want {
			t.Errorf("%s:\n  Cairn   %s\n  Ansible %s", name, got, want)
		}
	}
}
