package library

import (
	"testing"

	"golang.org/x/crypto/bcrypt"
	"pgregory.net/rapid"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

// test/hosts/templates compares thousands more with Ansible.
func TestFiltersAndTests(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][2]string{
		{`{'b': [1, 'yes'], 'a': [{'c': none}]} | to_yaml`, "a:\n- {c: null}\nb: [1, 'yes']\n"},
		{`{'a': [{'b': 'x\ny', 'c': {}}]} | to_nice_yaml`, "a:\n-   b: 'x\n\n        y'\n    c: {}\n"},
		{`{'a': 'one two three four'} | to_nice_yaml(indent=2, width=8)`, "a: one two\n  three four\n"},
		{`{'b': 'é', 'a': []} | to_nice_json`, "{\n    \"a\": [],\n    \"b\": \"\\u00e9\"\n}"},
		{`'a\n\nb' | comment`, "#\n# a\n#\n# b\n#"},
		{`'a\n\nb\n' | indent(2)`, "a\n\n  b\n"},
		{`{'a': {'l': [1, 2]}} | combine({'a': {'l': [1]}}, recursive=true, list_merge='append_rp')`, "{'a': {'l': [2, 1]}}"},
		{`['1.9', '0x10', 'a'] | map('int')`, "[1, 0, 0]"},
		{`[2.5 | round, 2.675 | round(2), 1000 | log(10), ([0.1] * 10) | sum]`, "[2.0, 2.67, 3.0, 1.0]"},
		{`'\ufeff[1]\r\n' | from_json`, "[1]"},
		{`['yes', 'y', 2] | map('bool')`, "[True, False, False]"},
		{`[3, 1, 2, 10, 100, 8] | union([5, 4])`, "[1, 2, 3, 100, 4, 5, 8, 10]"},
		{`['c', 'a', 'b', 'a'] | difference(['b'])`, "['c', 'a']"},
		{`[{'a': 1}, {}] | map(attribute='a') | select('defined')`, "[1]"},
		{`query('password', '/dev/null seed=a')`, "['I:iwmXaKHMhf10D4hPba']"},
		{`'1.10' is version('1.9', '>') and '1.0.0-rc.2' is version('1.0.0-rc.10', '<', version_type='semver')`, "True"},
	} {
		f.gives(c[0], c[1])
	}
}

func TestYAMLReadsBackAsItWas(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("ab  \n\t:#-?'\"\\[,01.é😀\u2028")))
	rapid.Check(t, func(t *rapid.T) {
		original := value.NewDict("k"+texts.Draw(t, "key"), value.NewList(rapid.SliceOf(texts).Draw(t, "items")...))
		filter := New().Filters[rapid.SampledFrom([]string{"to_yaml", "to_nice_yaml"}).Draw(t, "filter")]
		written, err := filter.Run(&jinja.Call{Args: []any{original}, Named: value.NewDict("width", rapid.IntRange(9, 30).Draw(t, "width"))})
		if err != nil {
			t.Fatal(err)
		}
		if read, err := yamlfile.Parse("written", []byte(value.Str(written)), yamlfile.Options{}); err != nil || !value.Equal(read, original) {
			t.Fatalf("%q reads as %s, %v", written, value.Repr(read), err)
		}
	})
}

func TestPasswordHashesAgreeWithAnsibles(t *testing.T) {
	f := newFixture(t)
	f.gives("'a' | password_hash('sha512', 65534)", "$6$rounds=656000$65534$H3dcMoMICDY4XNZkmABvb5/OZckrHnqdc5mCL4h4nGWZ0jXO6eAsyyiFXa2Zbx0P0ZVwYgzdew7veGRNt.GIV1")
	f.gives("'a' | password_hash('sha256', 'abcdefgh')", "$5$rounds=535000$abcdefgh$Pnf1t0dCyOMSeOVoGkmRWn.FsK5vm49DNNzFz8otyw2")
	f.gives("'a' | password_hash(salt='abcdefgh', rounds=5000)", "$6$abcdefgh$GjMgmmowSihU3X8xhdMxaCaEziO5NUh/IZqYnnZhN1j7.JYnm2e5BnPfWNUdj17OlEroBdrPtMnfsmwWCrkw70")
	f.gives("'a' | password_hash('md5', 'abcdefgh')", "$1$abcdefgh$jUYc1Xi7pkozuzWQ0Dft71")
	f.gives("('long é' * 20) | password_hash('sha512', 'abcdefghijklmnop', rounds=5000)", "$6$abcdefghijklmnop$CDeKtj3bRIxuaEFphWh3p7rw5ovPkY9mxULBk31FeMoTw2/N5CFtJ8/pff9J.iPDNP.sBf1Dr1P8yT9t7USbu/")
	f.gives("('long é' * 20) | password_hash('sha256', 'abcdefghijklmnop', rounds=5000)", "$5$abcdefghijklmnop$7ISz.JGuWaRSbsayoWDEP7vVt7F1QpSv0QmHz0H9Qc3")
	f.gives("('long é' * 20) | password_hash('md5', 'abcdefgh')", "$1$abcdefgh$/6MjlSQgDSU6tZh7ItLM/1")
	f.gives("'a' | password_hash(rounds=1000) != 'a' | password_hash(rounds=1000)", "True")
	f.fails("'a' | password_hash('sha512', 'a$b')", "the salt must")
}

func TestBcryptKeepsItsSalt(t *testing.T) {
	hash, err := newFixture(t).evaluate("'pässword' | password_hash('bcrypt', '123456789012345678901u', rounds=4, ident='2y')")
	if err != nil || value.Str(hash)[:29] != "$2y$04$123456789012345678901u" {
		t.Fatal(hash, err)
	}
	if err := bcrypt.CompareHashAndPassword([]byte(value.Str(hash)), []byte("pässword")); err != nil {
		t.Error(err)
	}
}
