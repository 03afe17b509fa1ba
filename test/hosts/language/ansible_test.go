//go:build peers

package language_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var update = flag.Bool("update", false, "record what Ansible gives")

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// playbook has a loop for each kind, since a task for each case is slow. A list around a message shows whether it is omit.
func playbook(t *testing.T, dir string) *value.List {
	vars, tasks, conditions := variables(), &value.List{}, []string{}
	actions := map[string]*value.Dict{
		"strings": value.NewDict("debug", value.NewDict("msg", value.NewList("{{ lookup('vars', item) }}"))),
		"lookups": value.NewDict("debug", value.NewDict("msg", value.NewList("{{ lookup('template', item) }}"))),
		"modules": value.NewDict("template", value.NewDict("src", "{{ item }}", "dest", "{{ playbook_dir }}/{{ item }}.out")),
	}
	for _, kind := range kinds {
		names := &value.List{}
		for _, e := range examplesOf(kind) {
			name := fmt.Sprint(kind, e.line)
			switch names.Items = append(names.Items, name); kind {
			case "strings":
				vars.Set(name, e.source)
			case "conditions":
				conditions = append(conditions, name)
				tasks.Items = append(tasks.Items, value.NewDict("debug", nil, "when", e.source, "register", name))
			default:
				write(t, filepath.Join(dir, name), e.source)
			}
		}
		if task := actions[kind]; task != nil {
			tasks.Items = append(tasks.Items, task.Set("loop", names).Set("register", kind))
		}
	}
	all := "{{ [strings.results, lookups.results, modules.results, [" + strings.Join(conditions, ", ") + "]] | to_json }}"
	tasks.Items = append(tasks.Items, value.NewDict("copy", value.NewDict("content", all, "dest", "{{ playbook_dir }}/results.json")))
	return value.NewList(value.NewDict("hosts", "localhost", "gather_facts", false, "ignore_errors", true, "vars", vars, "tasks", tasks))
}

func outcome(kind, dir string, result *value.Dict) string {
	message, _ := value.Items(result.Get("msg"))
	switch {
	case result.Get("failed") == true:
		return failed
	case kind == "conditions":
		return value.Repr(result.Get("skipped") != true)
	case kind == "modules":
		return value.Repr(string(must(os.ReadFile(filepath.Join(dir, value.Str(result.Get("item"))+".out")))))
	case len(message) == 0:
		return "omit"
	}
	return value.Repr(message[0])
}

func TestAnsibleGivesTheRecordedResults(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "play.json"), must(value.JSON{}.Encode(playbook(t, dir))))
	command := exec.CommandContext(t.Context(), "ansible-playbook", "play.json")
	command.Dir, command.Env = dir, append(os.Environ(), "ANSIBLE_PIPELINING=1", "ANSIBLE_TASK_TIMEOUT=20", "ANSIBLE_HOME="+dir, "ANSIBLE_REMOTE_TMP="+dir, "LC_ALL=C.UTF-8")
	log, err := command.CombinedOutput()
	data, missing := os.ReadFile(filepath.Join(dir, "results.json"))
	if err != nil || missing != nil {
		t.Fatalf("%v, %v\n%s", err, missing, log[max(0, len(log)-3000):])
	}
	all, _ := value.Items(must(value.ParseJSON(data)))
	for k, kind := range kinds {
		results, _ := value.Items(all[k])
		lines := linesOf(kind)
		for i, e := range examplesOf(kind) {
			got := outcome(kind, dir, results[i].(*value.Dict))
			if lines[e.line] = strings.TrimSuffix(e.written+arrow+got+arrow+e.ours, arrow); got != e.want && !*update {
				t.Errorf("%s.txt:%d: %s\n got %s\nwant %s", kind, e.line+1, e.written, got, e.want)
			}
		}
		if *update {
			write(t, filepath.Join("testdata", kind+".txt"), strings.Join(lines, "\n"))
		}
	}
}
