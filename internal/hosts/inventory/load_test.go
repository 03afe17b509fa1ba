package inventory

import (
	"runtime"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

const (
	sampleINI     = "lone note='a: b'\n[site:children]\nweb\n[web] # comment\nw[08:10:2]:22 n=1\n[web:vars]\nv = x y\n"
	sampleYAML    = "# comment\nungrouped:\n  hosts: lone\nsite:\n  children:\n    web:\n      hosts:\n        w[08:10:2]:22: {n: 1}\n      vars: {v: x y}\n"
	sampleListing = `{"ungrouped": ["lone"], "site": {"children": ["web"]}, "web": {"hosts": ["w08", "w10"], "vars": {"v": "x y"}}`
)

func expectSample(t *testing.T, inv *Inventory) {
	t.Helper()
	expect(t, inv.Groups(), "{'all': ['lone', 'w08', 'w10'], 'ungrouped': ['lone'], 'site': ['w08', 'w10'], 'web': ['w08', 'w10']}")
	expect(t, value.Tuple{variable(inv, "w10", "ansible_port"), variable(inv, "w10", "n"), variable(inv, "w10", "v")}, "(22, 1, 'x y')")
}

func TestFilesHoweverSaved(t *testing.T) {
	for _, c := range [][2]string{{"hosts", sampleINI}, {"a, b.ini", sampleINI}, {"ini.yml", sampleINI}, {"marked.sh", sampleINI}, {"hosts", sampleYAML}, {"hosts.yaml", sampleYAML}} {
		for _, mark := range []string{"", "\xef\xbb\xbf", "\xff\xfe"} {
			saved := must(text.EncodeLike([]byte(mark), []byte(strings.ReplaceAll(c[1], "\n", "\r\n"))))
			expectSample(t, load(t, files{"d/" + c[0]: string(saved), "d/README.md": "a b", "d/.hidden": "a b", "d/group_vars/x": "a: b"}, "d"))
		}
	}
	expect(t, variable(load(t, files{"hosts": "h note='a: b'"}, "hosts"), "h", "note"), "a: b")
	expect(t, load(t, nil, "a:22, [::2]:23,").Groups().Get("ungrouped"), "['a', '::2']")
}

func TestScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	const vars = `{"ansible_port": 22, "n": 1}`
	expectSample(t, load(t, files{"i.sh": "#!/bin/sh\ncase $* in --list) echo '" + sampleListing + "}';; '--host w10') echo '" + vars + "';; esac"}, "i.sh"))
	expectSample(t, load(t, files{"i.sh": "#!/bin/sh\ntest $1 = --list && echo '" + sampleListing + `, "_meta": {"hostvars": {"w10": ` + vars + "}}}'"}, "i.sh"))
	for script, want := range map[string]string{
		"echo hunter2 >&2; echo no token >&2; exit 3": "failed (exit status 3): no token", "echo hunter2": "did not print a JSON object", "yes hunter2": "more than 32 MiB",
		`echo '{"g": {"hosts": "a"}}'`: "must be a list",
	} {
		expectRefusal(t, "i.sh", "#!/bin/sh\n"+script, want)
	}
}

func TestLoadDict(t *testing.T) {
	for _, source := range []string{sampleYAML, sampleListing + `, "_meta": {"hostvars": {"w10": {"ansible_port": 22, "n": 1}}}}`} {
		inv := New(Options{})
		check(t, inv.LoadDict("stack", must(yamlfile.Parse("", []byte(source), yamlfile.Options{})).(*value.Dict)))
		expectSample(t, inv)
		expect(t, variable(inv, "w10", "v") == "x y", "True")
	}
	inv, secret := New(Options{}), yamlfile.Hide(nil, "hunter2")
	check(t, inv.LoadDict("stack", value.NewDict("g", value.NewDict("hosts", value.NewDict("h", value.NewDict("v", secret))))))
	expect(t, must(variable(inv, "h", "v").(value.Secret).Open()), "hunter2")
	for _, body := range []any{value.NewList(secret), value.NewDict("hosts", secret), value.NewDict("host", "a")} {
		if err := inv.LoadDict("stack", value.NewDict("g", body)); err == nil || !strings.HasPrefix(err.Error(), "stack: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", value.Repr(body), err)
		}
	}
}

func TestEncryptedSources(t *testing.T) {
	for _, source := range []string{sampleINI, sampleYAML} {
		inv := load(t, files{"hosts": vaulttest.Encrypt(source, "p")}, "hosts")
		expect(t, inv.Groups().Get("all"), "['lone', 'w08', 'w10']")
		expect(t, must(variable(inv, "w10", "v").(value.Secret).Open()), "x y")
	}
	expectRefusal(t, "hosts", vaulttest.Encrypt("a\n[hunter2:vars]", "p"), "hosts:2: this part of the encrypted")
	expectRefusal(t, "hosts", vaulttest.Encrypt("hunter2: {hosts: [a]}", "p"), "hosts:1: this part of the encrypted")
}

func expectRefusal(t *testing.T, name, content, want string) {
	t.Helper()
	err := among(t, files{name: content}).Load(t.Context(), name)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%q: got %v, want %q", content, err, want)
	}
}

func TestMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"a\nb pass=my hunter2":             "hosts:2: each word",
		"a pass='hunter2":                  "hosts:1: a quote is not closed",
		"[a]\n[a:vars]\nhunter2":           "hosts:3: a group's variable",
		"[a]\n[b:vars]":                    "hosts:2: the group b has no section",
		"[a:children]\nb":                  "hosts:2: the group b has no section",
		"[a:var]":                          "not in :var",
		"[a b]":                            "without spaces",
		"[a:children]\nb\n[b:children]\na": "hosts:4: the group a cannot be a child of b",
		"[a:children]\nall":                "cannot be a child",
		"w[3:1]":                           "go upward",
		"w[01:100]":                        "as many digits",
		"w[0:99999999999]":                 "at most 100000 hosts",
		"w[0:999][0:999]":                  "at most 100000 hosts",
		"''":                               "name is empty",
		"plugin: amazon.aws.aws_ec2":       "inventory plugin",
		"all:\n  hosts:\n    - a":          "hosts:2: hosts of the group all must be a mapping",
		"all:\n  hosts:\n    010:":         "hosts:3: the name of a host must be text",
		"all:\n  hosts:\n    a: hunter2":   "hosts:3: the variables of the host a",
		"all:\n\thosts:":                   "not tabs",
		"- a":                              "mapping of groups",
		"#!/bin/sh\nls":                    "chmod +x",
	} {
		expectRefusal(t, "hosts", content, want)
	}
	expectRefusal(t, "hosts.ini", sampleYAML, "looks like YAML")
	expectRefusal(t, "hosts.json", "// a comment\n{\"all\": {}}", "the YAML is not valid")
	expectRefusal(t, "hosts.toml", "[a]", "TOML")
	for _, source := range []string{"missing", "", "w[1:2],"} {
		if among(t, nil).Load(t.Context(), source) == nil {
			t.Errorf("%q was loaded", source)
		}
	}
	if warnings := load(t, files{"hosts": "g: {host: a}"}, "hosts").Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "hosts:1: host means nothing") {
		t.Errorf("got the warnings %q", warnings)
	}
}

var literals = map[string]string{
	"1": "1", "-0x1F": "-31", "0644": "'0644'", "1.10": "1.1", "1e3": "1000.0", "1.2.3": "'1.2.3'", "True": "True", "true": "'true'", "None": "None", "": "''",
	`'a' "b\n" r'\n'`: `'ab\n\\n'`, "1 # c": "1", "a # c": "'a # c'", "1,2": "[1, 2]", "(1)": "1", "[a]": "'[a]'", "{'a': (1,), 2: {}}": "{'a': [1], 2: {}}", "{{ 1 }}": "'{{ 1 }}'",
	"99999999999999999999": "'99999999999999999999'",
}

func TestLiterals(t *testing.T) {
	for written, want := range literals {
		expect(t, value.Repr(variable(load(t, files{"hosts": "h\n[all:vars]\nv=" + written}, "hosts"), "h", "v")), want)
	}
}

func FuzzSource(f *testing.F) {
	f.Add(sampleINI)
	f.Add(sampleYAML)
	for written := range literals {
		f.Add("h\n[all:vars]\nv=" + written)
	}
	f.Fuzz(func(t *testing.T, content string) {
		inv := New(Options{})
		if err := (loader{Inventory: inv, from: origin{file: "f"}}).loadYAMLOrINI(&yamlfile.Source{Name: "f", Text: []byte(content)}); err != nil {
			return
		}
		if all := inv.Groups().Get("all").(*value.List); len(all.Items) != len(inv.hosts) {
			t.Errorf("all has %d of %d hosts", len(all.Items), len(inv.hosts))
		}
	})
}
