package jinja

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestLimitsGiveClearErrors(t *testing.T) {
	e := newEnv("a", written("{{ b }}"), "b", written("x{{ a }}"), "nest", value.NewList(written("{{ nest }}")))
	for source, want := range map[string]string{
		"{{ a }}":    "in a loop: a uses b, which uses a",
		"{{ nest }}": "holds itself",
		"{% set l = [] %}{{ l.append(l) }}{{ l }}":           "holds itself",
		"{% set l = [] %}{{ l.append(l) }}{{ l == l }}":      "holds itself",
		"{% set n = namespace() %}{% set n.n = n %}a{{ n }}": "is not a value",
		"{{ {}.items | upper }}":                             "is not a value",
		"{{ '' ~ [range] }}":                                 "is not a value",
		"{% macro f(a=f()) %}{% endmacro %}{{ f() }}":        "200 deep",
		"{{ lookup('again', errors='ignore') }}":             "loop",
		"{{ " + strings.Repeat("(", 5000) + " }}":            "is missing",
		"{{ " + strings.Repeat("-", 5000) + "1 }}":           "200 deep",
		"{{ 1" + strings.Repeat("+1", 5000) + " }}":          "200 deep",
		strings.Repeat("{% if 1 %}", 5000):                   "200 deep",
		"{{ 'ab' * 9223372036854775807 }}":                   "64 MiB",
		"{{ '%999999999999s' % 1 }}":                         "64 MiB",
		"{{ [1] * 99999999 }}":                               "1048576 items",
		"{{ range(99999999999) }}":                           "1048576 items",
		"{{ 2 ** 63 }}":                                      "64 bits",
		"{{ 9223372036854775807 + 1 }}":                      "64 bits",
		"{{ -9223372036854775807 - 2 }}":                     "64 bits",
		"{{ 4294967296 * 4294967296 }}":                      "64 bits",
		"{{ 9223372036854775808 }}":                          "64 bits",
	} {
		wantError(t, errorOf(e.Resolve(written(source))), want)
	}
}

func TestEndlessWorkEnds(t *testing.T) {
	endless := written("{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% for c in r %}{% endfor %}{% endfor %}{% endfor %}")
	e := newEnv().withRun()
	e.run.work = maxWork - 500_000
	wantError(t, errorOf(e.Resolve(endless)), "10 million steps")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	wantError(t, errorOf((&Env{Context: ctx}).Resolve(endless)), "deadline exceeded")
}

// FuzzResolve looks for panics, for results that are not resolved, and for changes to shared values.
func FuzzResolve(f *testing.F) {
	for _, seed := range []string{
		"{% for k, v in d.items() if k recursive %}{{ loop.index ~ v[1:-1:2] }}{% else %}{{ l.pop(0) }}{% endfor %}",
		"{% macro m(a, b=1) %}{{ caller(*l, **d) }}{% endmacro %}{% call(x) m(1) %}{{ x | default(2) }}{% endcall %}",
		"#jinja2:lstrip_blocks:True\n {%- raw %}a{% endraw -%}{# b #}{% set n = namespace(a=1) %}{% set n.a %}c{% endset %}",
		"{{ '%-5.2f %(k)r' % d }}{{ '{0[1]:*^#08,.3g}{k!r}'.format(l, k=1) }}{{ s.rsplit(none, 1)[0].center(9) }}",
		"{{ [1 < 2 <= 3, -7 // 2 ** 0x1f % 1e3, {(1, 2): t}, s not in l if omit else range(1, 9, 2), now().year] }}",
		"{% block a scoped %}{{ self.a }}{% endblock %}{% with a = l.sort() %}{% filter upper %}{{ d.update(vars) }}{% endfilter %}{% endwith %}",
	} {
		f.Add(seed)
	}
	shared := value.NewDict("l", value.NewList[any](1, written("{{ s }}")), "d", value.NewDict("k", value.NewList(2)), "s", "a é", "t", written("{{ nope }}"))
	before := value.Repr(shared)
	f.Fuzz(func(t *testing.T, source string) {
		e := (&Env{Scope: testScope{shared}, Library: testLibrary}).withRun()
		e.run.work = maxWork - 200_000
		if result, err := e.Resolve(written(source)); err == nil && !isOmit(result) {
			if _, err := (value.JSON{}).Encode(result); err != nil {
				t.Errorf("the result is not resolved: %v", err)
			}
		}
		if value.Repr(shared) != before {
			t.Fatalf("the variables became %s", value.Repr(shared))
		}
	})
}
