package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

const fleet = "lone\n[web]\nw[1:3]\n[db]\nd.example\nw2\nfe80::1\n[empty]\n"

// selections give the hosts, and in brackets the parts that name nothing.
var selections = map[string]string{
	"all": "lone w1 w2 w3 d.example fe80::1 []", "db:web": "d.example w2 fe80::1 w1 w3 []", "web:&db": "w2 []", "!db, web": "w1 w3 []", "!web:!db": "lone []",
	"*.example": "d.example []", "w[!2]": "w1 w3 []", `~w(?!1)\d`: "w2 w3 []", "~1": "[~1]", "fe80::1": "fe80::1 []", "empty": "[]", "": "[]",
	"web[0]": "w1 []", "web[-1]": "w3 []", "web[1:]": "w2 w3 []", "web[0:1]": "w1 w2 []", "web[5:9]": "[]", "empty[0]": "[]",
	"localhost": "localhost []", "local*": "[local*]", "lone:nope:!gone": "lone [nope gone]",
}

func describe(hosts []*Host, unmatched []string, err error) (text string) {
	if err != nil {
		return err.Error()
	}
	for _, h := range hosts {
		text += h.Name + " "
	}
	return text + fmt.Sprint(unmatched)
}

func TestHosts(t *testing.T) {
	inv := load(t, files{"hosts": fleet}, "hosts")
	for pattern, want := range selections {
		expect(t, describe(inv.Hosts(pattern)), want)
	}
	expect(t, describe(inv.Hosts("web:!db", "lone")), "w1 w3 lone []")
	expect(t, describe(inv.Hosts("web[3]")), "the host pattern web[3] is out of range: web has 3 hosts")
	expect(t, strings.Contains(describe(inv.Hosts("~(")), "is not valid"), "True")
	expect(t, inv.Host("localhost").Implicit && inv.Host("nope") == nil, "True")
	expect(t, describe(load(t, nil, "127.0.0.1,").Hosts("localhost")), "127.0.0.1 []")
}

func TestLimit(t *testing.T) {
	inv := load(t, files{"hosts": fleet, "my list": "\xef\xbb\xbfw3\r\n\r\ndb\r\n", "none": "\n"}, "hosts")
	for limit, want := range map[string]string{"db": "w2 []", "!w1": "w2 w3 []", "@my list": "w2 w3 []", "@my list,!db": "w3 []", "localhost,nope": "localhost [nope]", "": "w1 w2 w3 localhost []"} {
		check(t, inv.Limit(limit))
		expect(t, describe(inv.Hosts("web,localhost")), want)
		expect(t, describe(inv.AllHosts("web")), "w1 w2 w3 []")
	}
	for _, limit := range []string{"@none", "@missing", ",", "~("} {
		if inv.Limit(limit) == nil {
			t.Errorf("the limit %q was taken", limit)
		}
	}
}

func FuzzHosts(f *testing.F) {
	for pattern := range selections {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		inv := New(Options{})
		check(t, loader{Inventory: inv}.loadINI(&yamlfile.Source{Text: []byte(fleet)}))
		if hosts, _, _ := inv.Hosts(pattern); len(distinct(hosts)) != len(hosts) {
			t.Error("a host comes twice")
		}
		expect(t, describe(inv.Hosts("all")), selections["all"])
	})
}
