package jinja

import (
	"slices"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func secret(text string) value.Secret {
	return value.Secret{Open: func() (any, error) { return written(text), nil }}
}

// otherHost is a Mapping and a Scope, as an entry of hostvars is.
type otherHost struct {
	testScope
	allVariables
}

func (h otherHost) Lookup(name string) (any, bool) { return h.testScope.Lookup(name) }
func (h otherHost) Names() []string                { return h.testScope.Names() }

func TestWhatIsMadeOfASecretIsReported(t *testing.T) {
	account, db := value.NewDict("user", written("root"), "password", secret("pw")), testScope{value.NewDict("key", secret("k"), "url", written("//{{ key }}"))}
	e := withFiles(t, newEnv("account", account, "url", written("a:{{ account.password }}"), "db", otherHost{db, allVariables{db}}),
		"plain.j2", "<{{ url }}>", "static.vault", "all", "outer.j2", "({% include 'static.vault' %})")
	var seen []string
	e.SawSecret = func(text string) { seen = append(seen, text) }
	check := func(what string, want ...string) {
		t.Helper()
		if seen = slices.Compact(seen); !slices.Equal(seen, want) {
			t.Errorf("%s reported %q; want %q", what, seen, want)
		}
		seen = nil
	}
	for source, want := range map[string][]string{
		"{{ account.user }}":                    nil,
		"{{ account | same }}":                  {"pw"},
		"{{ url | upper }}":                     {"pw", "a:pw", "A:PW"},
		"{{ ['x', account.password | upper] }}": {"pw", "PW"},
		"{{ db.url | upper }}":                  {"k", "//k", "//K"},
	} {
		must(e.Resolve(written(source)))
		check(source, want...)
	}
	for path, want := range map[string][]string{"plain.j2": {"pw", "a:pw", "<a:pw>"}, "static.vault": {"all"}, "outer.j2": {"(all)"}} {
		must(e.RenderFile(path, FileOptions{}))
		check(path, want...)
	}
}

func TestErrorsDoNotQuoteSecrets(t *testing.T) {
	e := withFiles(t, newEnv("a", secret("x{{hunter}}"), "b", secret("x{%hunter%}"), "c", secret("hunter")), "bad.vault", "x{%hunter%}")
	errs := []error{errorOf(e.RenderFile("bad.vault", FileOptions{}))}
	for _, source := range []string{"{{ a }}", "{{ b }}", "{{ {}[c[1:]] }}", "{{ c % 1 }}", "{{ [].index(c) }}"} {
		errs = append(errs, errorOf(e.Resolve(written(source))))
	}
	for i, err := range errs {
		if err == nil || strings.Contains(err.Error(), "unter") {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}
