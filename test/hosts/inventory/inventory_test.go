//go:build peers

package inventory_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/inventory"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
)

// Ansible's order among the children of different parents changes from run to run, so here only one group has children with hosts.
var site = map[string]string{
	"password": "open sesame",
	"inv/10-hosts": `
lone a=1 b="1" c="'1'" d=True e=true f=[1,'a'] g="{'a': (1,2)}" h=0644 i=1e3 j=1,2 k=None l=a#b m=3
twice
[web] # comment
w[1:3]
twice:2222
[2001:db8::1]:22
fe80::1
10.0.0.[1:2]:2200
x[08:10:2]-[y:B].example.com
z[:1]
bad_:22
[web:vars]
text = "x y"
flag=FALSE # comment
ansible_group_priority=5
layer=web
[site:children]
late
web
[late:vars]
layer=late
[late]
l1
w1 own=line
[all]
only-in-all
[ungrouped]
w2
[empty]
[l1]
w3
`,
	"inv/20.yml": `
all:
  vars: {layer: all, from_all: 1}
  hosts: {y0: }
  children:
    db:
      hosts:
        d[c:d]:2201: {role: [1, yes]}
        w1: {own: yaml}
      children: {leaf: }
      vars: {layer: db}
single: {hosts: s1, children: leaf}
`,
	"inv/30.sh": `#!/bin/sh
case "$1" in
--list) echo '{"cloud": {"hosts": ["c1", "c2:22"], "vars": {"n": 1e3}, "children": []}, "zone": ["c3"], "solo": {"k": 1}}' ;;
*) echo "{\"asked\": \"$2\"}" ;;
esac`,
	"inv/sub/40.sh":                "#!/bin/sh\n" + `echo '{"m": ["m1", "c1"], "_meta": {"hostvars": {"m1": {"v": 1}, "ghost": {"v": 2}}}}'`,
	"inv/50-secret.yml":            vaulttest.Encrypt("hidden: {hosts: {v1: {pin: 12}}, vars: {ansible_group_priority: 3}}", "open sesame"),
	"inv/60-secret.ini":            vaulttest.Encrypt("[hidden]\nv2 pin=13", "open sesame"),
	"inv/notes.txt":                "not an inventory",
	"inv/.hidden":                  "not an inventory",
	"inv/group_vars/all/a.yml":     "{file: a, from_all: 2}",
	"inv/group_vars/all/b/c.json":  `{"file": "c"}`,
	"inv/group_vars/all/d.txt":     "file: d",
	"inv/group_vars/all/e.d/f.yml": "file: f",
	"inv/group_vars/all.yml":       "shadowed: true",
	"inv/group_vars/web.yml":       vaulttest.Encrypt("{token: abc, own: group}", "open sesame"),
	"inv/group_vars/web.yaml":      "shadowed: true",
	"inv/group_vars/ungrouped":     "alone: true",
	"inv/host_vars/10.0.0.1.yml":   "own: file",
	"inv/host_vars/w2/main.yml":    "# nothing",
	"inv/sub/group_vars/all.yml":   "shadowed: true",
	"group_vars/all.yml":           "{file: play, token: play}",
	"host_vars/localhost.yml":      "own: play",
	"host_vars/w1.yml":             "own: play",
	"group_vars/added.yml":         "file: added",
}

var patterns = []string{
	"all", "*", "site", "ungrouped", "empty", "w*", "web[0]", "web[-1]", "web[1:2]", "web[1:]", "web[:1]", "web[0:0]", "web[3:99]", "w*[1]", "!web", "&web", "late:web",
	`~(w|l)\d`, "~1", "~(?!w).1", "all:!w1:&site", "!w1:web", "web late", "web, !w1,&site", "web:late,db", "w[!1]", "w[1-2]x", "d?", "l1", "l1:!l1", "site:&l1", "*.example.com",
	"10.0.0.1", "10.0.*", "fe80::1", "2001:db8::1,w1", "twice:2222", "localhost", "all:localhost", "local*", "nothing", "web:&nothing", "web:!nothing",
}

// madeUp writes a web of groups over three sources, in which each layer of variables sets some of the same few names.
func madeUp(d dice, groups int) map[string]string {
	files := map[string]string{}
	vars := func(layer, format string) (text string) {
		for i := range 6 {
			if d.IntN(3) == 0 {
				text += fmt.Sprintf(format, "v"+strconv.Itoa(i), layer)
			}
		}
		return text
	}
	for _, source := range []string{"one/hosts", "two/hosts", "one/more"} {
		for _, i := range d.Perm(groups) {
			group, host := fmt.Sprint("g", i), fmt.Sprint("h", d.IntN(groups))
			files[source] += fmt.Sprintf("[%s]\n%s%s\n[%[1]s:vars]\n%[4]s%s", group, host, vars(source, " %s=%s"), vars(source+group, "%s=%s\n"), d.pick("", "", "", "ansible_group_priority=2\n"))
			if child := i + 1 + d.IntN(8); child < groups && d.IntN(3) == 0 {
				files[source] += fmt.Sprintf("[%s:children]\ng%d\n", group, child)
			}
			for _, path := range []string{"group_vars/" + d.pick(group, group, "all") + ".yaml", "host_vars/" + host} {
				if path = d.pick("", "one/", "two/") + path; d.IntN(4) == 0 {
					files[path] = vars(path, "%s: %s\n")
				}
			}
		}
	}
	return files
}

func (p *project) load(sources ...string) (inv *inventory.Inventory, args []string) {
	inv = inventory.New(inventory.Options{Dir: p.dir, Environ: p.environ, Vault: vaulttest.Keyring("open sesame")})
	for _, source := range sources {
		p.must(inv.Load(p.Context(), source))
		args = append(args, "-i", source)
	}
	p.must(inv.AddVarsFolder(".", true))
	return inv, args
}

// showHost leaves out the variables that come from the run.
const showHost = `hostvars[%q] | dict2items | rejectattr('key', 'match', 'groups|playbook_dir|ansible_(?!port)') | items2dict`

func TestInventoryInAPlay(t *testing.T) {
	t.Parallel()
	p := newProject(t, site)
	inv, args := p.load("inv", "listed:33, [2001:db8::2]:34,w1")
	var expressions, whats []string
	var ours []any
	expect := func(what, expression string, v any) {
		whats, expressions, ours = append(whats, what), append(expressions, expression), append(ours, v)
	}
	var plays string
	var selected []value.Tuple
	for _, pattern := range patterns {
		hosts, _, err := inv.Hosts(pattern)
		p.must(err)
		names := &value.List{}
		for _, h := range hosts {
			names.Items = append(names.Items, h.Name)
		}
		plays += fmt.Sprintf("- hosts: %q\n  gather_facts: false\n  run_once: true\n  tasks:\n%s", pattern, show("ansible_play_hosts"))
		if len(hosts) > 0 {
			selected = append(selected, value.Tuple{pattern, names})
		}
	}
	expect("the order of groups", "groups | list", value.NewList(inv.Groups().Keys()...))
	expect("groups", "groups", inv.Groups())
	hosts, _, err := inv.Hosts("all,localhost")
	p.must(err)
	for _, h := range hosts {
		vars, err := inv.Vars(h)
		p.must(err)
		vars = vars.Clone()
		vars.Delete("ansible_connection")
		expect(h.Name, fmt.Sprintf(showHost, h.Name), vars)
	}
	tasks := show("["+strings.Join(expressions, ", ")+"]") + plays + `
- hosts: localhost
  gather_facts: false
  tasks:
  - add_host: {name: new, groups: [added, late], own: 1}
  - add_host: {name: bare}
  - add_host: {name: lone, groups: added}
  - group_by: {key: controllers, parents: [site, fresh]}
` + show("groups") + show(fmt.Sprintf(showHost, "new"))
	shown := p.play(tasks, append(args, "--vault-password-file", "password")...)
	for i, theirs := range shown[0].(*value.List).Items {
		p.same(whats[i], ours[i], theirs)
	}
	if len(shown) != len(selected)+3 {
		t.Fatalf("%d patterns select a host, but %d in Ansible", len(selected), len(shown)-3)
	}
	for i, pair := range selected {
		p.same(value.Str(pair[0]), pair[1], shown[1+i])
	}
	shown = shown[len(selected):]

	changes := func(changed bool, err error) {
		if p.must(err); !changed {
			t.Error("nothing changed")
		}
	}
	changes(inv.Add("new", []string{"added", "late"}, value.NewDict("own", 1)))
	changes(inv.Add("bare", nil, nil))
	changes(inv.Add("lone", []string{"added"}, nil))
	changes(inv.Add("localhost", []string{"controllers"}, nil))
	changes(inv.AddParents("controllers", []string{"site", "fresh"}))
	for name, members := range shown[1].(*value.Dict).All() {
		p.same(fmt.Sprint("at the end, ", name), inv.Groups().Get(name), members)
	}
	vars, err := inv.Vars(inv.Host("new"))
	p.must(err)
	p.same("new", vars, shown[2])
}

func TestPrecedenceAndLiterals(t *testing.T) {
	t.Parallel()
	d := newDice()
	files := madeUp(d, 30**scale)
	files["literals"] = "[literals]\nliteral\n[literals:vars]\n"
	written := map[any]string{}
	for i := range 1500 * *scale {
		name := fmt.Sprint("x", i)
		written[name] = d.phrase(5, "0", "1", "12", "_", ".", "-", "+", "e", "0x", " ", ",", ",", "'a'", `"b"`, `'\n\101\q'`, "r", "'", "[", "]", "[1]", "(", ")", "()", "{'k': 2}", "{}", "True", "None", "#", "\\")
		files["literals"] += name + "=" + written[name] + "\n"
	}
	p := newProject(t, files)
	inv, args := p.load("one/hosts", "two/hosts", "one/more", "literals")
	listed := p.parse(p.run("ansible-inventory", append(args, "--list", "--playbook-dir", ".")...)).(*value.Dict)
	hosts, _, err := inv.Hosts("all")
	p.must(err)
	for _, h := range hosts {
		ours, err := inv.Vars(h)
		p.must(err)
		theirs, _ := listed.Get("_meta").(*value.Dict).Get("hostvars").(*value.Dict).Get(h.Name).(*value.Dict)
		for name := range theirs.Clone().Update(ours).All() {
			if name != "group_names" && !strings.HasPrefix(value.Str(name), "inventory_") {
				p.same(fmt.Sprint(h.Name, " ", name, " ", written[name]), ours.Get(name), theirs.Get(name))
			}
		}
	}
}
