package jinja

import (
	"errors"
	"sync"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestTextFromAHostIsNeverEvaluated(t *testing.T) {
	e := newEnv("out", "{{ 1 + 1 }}", "alias", written("{{ out }}"), "test", "true", "result", value.NewDict("stdout", "{{ 1 + 1 }}"))
	wantValue(t, e, "{{ [out, alias, result.stdout | same, '' ~ out] }}", "['{{ 1 + 1 }}', '{{ 1 + 1 }}', '{{ 1 + 1 }}', '{{ 1 + 1 }}']")
	wantError(t, errorOf(e.Condition("true")), "never evaluated")
	wantError(t, errorOf(e.Condition(written("{{ test }}"))), "never evaluated")
}

func TestSharedValuesNeverChange(t *testing.T) {
	shared := value.NewDict("list", value.NewList(1), "tuple", value.Tuple{value.NewList(written("{{ 1 }}"))})
	before, e := value.Repr(shared), newEnv("d", shared)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			wantValue(t, e, "{{ d.list.append(2) }}{{ (d | same).tuple[0].append(3) }}{{ d.update(k=4) }}{{ d }}", "{'list': [1, 2], 'tuple': [[1, 3]], 'k': 4}")
			must(e.Resolve(written("{{ d }}"))).(*value.Dict).Get("list").(*value.List).Items[0] = 9
		})
	}
	if all.Wait(); value.Repr(shared) != before {
		t.Errorf("the variable became %s", value.Repr(shared))
	}
}

func TestUndefinedIsStrictUnlessLeniencyIsAskedFor(t *testing.T) {
	e := newEnv("a", value.Template{Text: "x{{ b.c }}", At: value.Place{File: "defaults.yml", Line: 3}})
	args := value.NewList[any](written("ok"), written("{{ a }}"), written("{{ omit }}"))
	_, err := e.Resolve(args)
	placed, _ := errors.AsType[*value.Error](err)
	if _, wraps := errors.AsType[*value.Undefined](err); !wraps || placed == nil || placed.Error() != "vars.yml:7: 'b' is undefined (at defaults.yml:3)" {
		t.Errorf("got %v", err)
	}
	if got := value.Repr(must(e.ResolveLeniently(args))); got != "['ok', <undefined>]" {
		t.Errorf("got %s", got)
	}
	if got := must(e.Evaluate("a ~ 1")); !isUndefined(got) {
		t.Errorf("got %v", got)
	}
}

// hosts counts what is asked of it.
type hosts struct{ asked *[]string }

func (hosts) Keys() []string { return []string{"web", "db"} }

func (h hosts) Get(key string) (any, bool, error) {
	if *h.asked = append(*h.asked, key); key == "broken" {
		return nil, false, errors.New("it broke")
	}
	return value.NewDict("ip", key), key == "web" || key == "db", nil
}

func TestAMappingMakesOnlyTheEntriesThatAreUsed(t *testing.T) {
	var asked []string
	e := newEnv("h", hosts{&asked})
	wantValue(t, e, "{% for k in h %}{{ k }}{% endfor %}{{ [h.web.ip, h.get('web').ip, 'web' in h, h | field('web'), h | default(1) | field('web')] }}",
		`"webdb['web', 'web', True, {'ip': 'web'}, {'ip': 'web'}]"`)
	if len(asked) != 1 {
		t.Errorf("asked for %v", asked)
	}
	wantValue(t, e, "{{ [h, h | same == h, h.items()[1], h.other | default(0)] }}", "[{'web': {'ip': 'web'}, 'db': {'ip': 'db'}}, True, ['db', {'ip': 'db'}], 0]")
	wantError(t, errorOf(e.Resolve(written("{{ h | field('broken') | default(1) }}"))), "it broke")
}

func TestALookupThatMayFailWarns(t *testing.T) {
	e, warning := newEnv(), ""
	e.Warn = func(message string) { warning = message }
	wantValue(t, e, "{{ q('fail', errors='warn') }}", "[]")
	if warning != "vars.yml:7: the lookup fail failed: it broke" {
		t.Errorf("warned %q", warning)
	}
}

func TestCheckFindsMistakesWithoutEvaluating(t *testing.T) {
	for source, want := range map[string]string{
		"{% if false %}{{ a | uper }}{% endif %}": `vars.yml:7: the filter uper is not supported. Did you mean "upper"?`,
		"{{ a is odd }}":   "the test odd is not",
		"{{ q('a.b.c') }}": "the lookup a.b.c is not",
		"{{ a b }}":        "vars.yml:7: syntax error",
	} {
		wantError(t, testLibrary.Check(value.NewDict("k", value.NewList(written(source))), false), want)
	}
	wantError(t, testLibrary.Check(written("{{ a }} == 1"), true), "write the name without them")
	wantError(t, testLibrary.CheckFile("a.j2", "\n{{ a | uper }}", FileOptions{}), "a.j2:2: the filter uper")
	if err := testLibrary.Check(value.NewList[any](written("a | ansible.builtin.upper"), written("{{ lookup('fail') }}"), "{{", true), true); err != nil {
		t.Error(err)
	}
}

func BenchmarkResolveArguments(b *testing.B) {
	e := newEnv("name", written("nginx"), "dir", written("/etc/{{ name }}"), "facts", value.NewDict("os", "Debian"))
	args := value.NewDict("dest", written("{{ dir }}/{{ facts.os | upper }}.conf"), "mode", written("0644"), "owner", written("{{ owner | default(omit) }}"))
	for b.Loop() {
		must(e.Resolve(args))
	}
}
