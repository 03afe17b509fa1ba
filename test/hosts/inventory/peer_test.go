//go:build peers

// Package inventory_test holds the readers of inventories, YAML, arguments, vaults and settings against Ansible's own.
package inventory_test

import (
	"encoding/base64"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var (
	seed  = flag.Uint64("seed", 1, "of the made-up cases")
	scale = flag.Int("scale", 1, "multiplies the number of made-up cases")
)

type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(*seed, 0))} }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// phrase joins up to most of the pieces.
func (d dice) phrase(most int, pieces ...string) (text string) {
	for range 1 + d.IntN(most) {
		text += d.pick(pieces...)
	}
	return text
}

// project is a folder that is also the home of the programs that run in it.
type project struct {
	*testing.T
	dir     string
	environ []string
}

func newProject(t *testing.T, files map[string]string) *project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C.UTF-8"}}
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p *project) write(name, content string) {
	path, mode := filepath.Join(p.dir, name), os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	p.must(os.MkdirAll(filepath.Dir(path), 0o700))
	p.must(os.WriteFile(path, []byte(content), mode))
}

func (p *project) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *project) run(program string, args ...string) string {
	p.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(p.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = p.dir, p.environ, &complaints
	printed, err := command.Output()
	if err != nil {
		p.Fatalf("%s: %v\n%s\n%s", program, err, printed, &complaints)
	}
	return string(printed)
}

// show is a task that prints an expression for play to pick up.
func show(expression string) string {
	return "  - debug:\n      msg: |-\n        @@{{ (" + expression + ") | to_json(vault_to_text=true) | b64encode }}@@\n"
}

// play runs tasks on the local host, and gives what they show.
func (p *project) play(tasks string, args ...string) (shown []any) {
	p.Helper()
	p.write("play.yml", "- hosts: localhost\n  gather_facts: false\n  tasks:\n"+tasks)
	for _, match := range regexp.MustCompile(`@@(\S*)@@`).FindAllStringSubmatch(p.run("ansible-playbook", append(args, "play.yml")...), -1) {
		data, err := base64.StdEncoding.DecodeString(match[1])
		p.must(err)
		shown = append(shown, p.parse(string(data)))
	}
	return shown
}

func (p *project) parse(json string) any {
	v, err := value.ParseJSON([]byte(json))
	p.must(err)
	return v
}

// open copies a value with its secrets opened.
func (p *project) open(v any) any {
	switch v := v.(type) {
	case value.Secret:
		opened, err := v.Open()
		p.must(err)
		return opened
	case *value.List:
		list := &value.List{}
		for _, item := range v.Items {
			list.Items = append(list.Items, p.open(item))
		}
		return list
	case *value.Dict:
		dict := value.NewDict()
		for key, entry := range v.All() {
			dict.Set(key, p.open(entry))
		}
		return dict
	}
	return v
}

func (p *project) json(v any, sortsKeys bool) string {
	text, err := value.JSON{SortKeys: sortsKeys}.Encode(p.open(v))
	p.must(err)
	return text
}

func (p *project) same(what string, ours, ansibles any) {
	if p.Helper(); p.json(ours, true) != p.json(ansibles, true) {
		p.Errorf("%s:\n  Cairn   %s\n  Ansible %s", what, p.json(ours, true), p.json(ansibles, true))
	}
}
