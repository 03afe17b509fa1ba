package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
)

type files = map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// among gives an empty inventory in a folder with the files, of which scripts are executable. Its vault password is p.
func among(t *testing.T, contents files) *Inventory {
	dir := t.TempDir()
	for name, content := range contents {
		path, mode := filepath.Join(dir, name), os.FileMode(0o600)
		if strings.HasSuffix(name, ".sh") {
			mode = 0o700
		}
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(content), mode))
	}
	return New(Options{Dir: dir, Environ: []string{"PATH=" + os.Getenv("PATH")}, Vault: vaulttest.Keyring("p")})
}

func load(t *testing.T, contents files, sources ...string) *Inventory {
	t.Helper()
	inv := among(t, contents)
	for _, source := range sources {
		check(t, inv.Load(t.Context(), source))
	}
	return inv
}

func variable(inv *Inventory, host, name string) any { return must(inv.Vars(inv.Host(host))).Get(name) }

func expect(t *testing.T, got any, want string) {
	if t.Helper(); value.Str(got) != want {
		t.Errorf("got  %s\nwant %s", value.Str(got), want)
	}
}

func TestEachLayerWinsOverThoseBefore(t *testing.T) {
	layers := []string{
		"[all:vars]", "[parent:vars]", "[b:vars]", "[c:vars]", "[a:vars]", "inv/group_vars/all", "group_vars/all.yml", "inv/group_vars/parent.json",
		"inv/group_vars/a/1.yml", "inv/group_vars/a/2/x", "group_vars/parent.yaml", "[b]", "inv/host_vars/h.example", "host_vars/h.example.yml",
	}
	contents := files{"inv/hosts": "[a]\nh.example\n[c]\nh.example\n[b]\nh.example\n[parent:children]\na\nb\nc\n[a:vars]\nansible_group_priority=2\n"}
	for _, layer := range layers {
		switch {
		case layer == "[b]":
			contents["inv/hosts"] += "[b]\nh.example v=[b]\n"
		case layer[0] == '[':
			contents["inv/hosts"] += layer + "\nv=" + layer + "\n"
		default:
			contents[layer] = "v: " + layer
		}
		inv := load(t, contents, "inv/hosts")
		check(t, inv.AddVarsFolder(".", true))
		expect(t, variable(inv, "h.example", "v"), layer)
		expect(t, variable(inv, "h.example", "group_names"), "['a', 'b', 'c', 'parent']")
		expect(t, variable(inv, "h.example", "inventory_hostname_short"), "h")
		expect(t, variable(inv, "h.example", "inventory_dir"), filepath.Join(inv.options.Dir, "inv"))
	}
}

func TestOnlyTheLastPlaybookCounts(t *testing.T) {
	inv := load(t, files{"a/group_vars/all": "v: a", "b/group_vars/all": "w: b"}, "h,")
	for _, c := range [][2]string{{"a", "a"}, {"b", "None"}, {"a", "a"}} {
		check(t, inv.AddVarsFolder(c[0], true))
		expect(t, variable(inv, "h", "v"), c[1])
		expect(t, variable(inv, "localhost", "v"), c[1])
	}
}

func TestVarsFilesAreReadWhenNeeded(t *testing.T) {
	inv := load(t, files{"hosts": "[a]\nx\n[b]\ny\n[c]\nz", "group_vars/b": vaulttest.Encrypt("v: 1", "other"), "group_vars/c": "v=1", "outside.yml": "v: 1", "host_vars/x": ""}, "hosts")
	must(inv.Add("../outside", nil, nil))
	expect(t, variable(inv, "x", "v"), "None")
	expect(t, variable(inv, "../outside", "v"), "None")
	for host, want := range map[string]string{"y": "decryption failed", "z": "must be a YAML mapping"} {
		if _, err := inv.Vars(inv.Host(host)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestAdd(t *testing.T) {
	inv := load(t, files{"hosts": "old", "group_vars/parent": "v: parent"}, "hosts")
	before, groups := must(inv.Vars(inv.Host("old"))), inv.Groups()
	for _, want := range []string{"True", "False"} {
		expect(t, must(inv.Add("new:22", []string{"g"}, value.NewDict("a", "{{ x }}"))), want)
		expect(t, must(inv.Add("old", []string{"g"}, nil)), want)
		expect(t, must(inv.Add("old", nil, value.NewDict("a", 1))), want)
		expect(t, must(inv.Add(inv.Host("localhost").Name, []string{"g"}, nil)), want)
		expect(t, must(inv.AddParents("g", []string{"parent"})), want)
	}
	expect(t, inv.Groups(), "{'all': ['new', 'old'], 'ungrouped': [], 'g': ['new', 'old', 'localhost'], 'parent': ['new', 'old', 'localhost']}")
	expect(t, value.Tuple{variable(inv, "new", "ansible_port"), variable(inv, "old", "v"), variable(inv, "127.0.0.1", "ansible_connection")}, "(22, 'parent', 'local')")
	expect(t, variable(inv, "new", "a") == "{{ x }}", "True")
	expect(t, value.Tuple{before.Has("a"), groups}, "(False, {'all': ['old'], 'ungrouped': ['old']})")
	must(inv.Add("127.0.0.1", nil, value.NewDict("ansible_port", 2222)))
	expect(t, variable(inv, "localhost", "ansible_connection"), "local")
	if _, err := inv.AddParents("parent", []string{"g"}); err == nil {
		t.Error("a group holds itself")
	}
}

// Work that grew with the square of the hosts would show in what is allocated.
func TestWorkIsLinear(t *testing.T) {
	allocated := func(count int) float64 {
		inv := among(t, files{"hosts": fmt.Sprintf("[web]\nw[1:%d]", count), "group_vars/web": "v: 1"})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		check(t, inv.Load(t.Context(), "hosts"))
		hosts, _, err := inv.Hosts("w*:&web:!w1")
		check(t, err)
		var group sync.WaitGroup
		for _, h := range hosts {
			group.Go(func() {
				must(inv.Add(h.Name, []string{"seen", "of_" + h.Name}, nil))
				expect(t, variable(inv, h.Name, "v"), "1")
			})
		}
		group.Wait()
		expect(t, inv.Groups().Len(), fmt.Sprint(count+3))
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if growth := allocated(4000) / allocated(500); growth > 16 {
		t.Errorf("8 times the hosts take %.0f times the memory", growth)
	}
}
