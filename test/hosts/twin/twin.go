// Package twin runs the same tasks through Ansible and through the native modules, each in a place of its own, and compares what they say.
package twin

import (
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

// dirMark stands for the place's Dir, in arguments and in results.
const dirMark = "@DIR@"

// Place is where tasks run.
type Place struct {
	// Dir is the playbook's folder on the controller, and where a local shell starts.
	Dir string
	// Target is for the native modules, and Vars are the host's inventory variables for Ansible.
	Target shell.Target
	Vars   map[string]any
	// Facts are what the native modules get as ansible_facts.
	Facts *value.Dict
	// Environ is added to the environment on the controller. Prefix is put before ansible-playbook, as nsenter is.
	Environ, Prefix []string
}

// Local is a new temporary folder on this machine.
func Local(t testing.TB) Place {
	return Place{Dir: t.TempDir(), Target: shell.Target{Local: true}, Vars: map[string]any{
		"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}",
	}}
}

// Task is one call of a module. Its arguments are text, and never templates.
type Task struct {
	Name, Module  string
	Args          *value.Dict
	Check, Become bool
	// Keys are those of the result to compare besides changed and failed. One such as stat.mode or files.0.path goes deeper.
	Keys []string
}

// Parse reads a YAML list. Each entry has a module with a dict, and may have name, check_mode, become and compare, which has the Keys.
func Parse(t testing.TB, source string) (tasks []Task) {
	t.Helper()
	parsed, err := yamlfile.Parse("tasks", []byte(source), yamlfile.Options{})
	entries, isList := value.Items(parsed)
	if err != nil || !isList {
		t.Fatalf("the tasks are no list: %v", err)
	}
	for _, entry := range entries {
		var task Task
		for key, v := range entry.(*value.Dict).All() {
			switch key {
			case "name":
				task.Name = value.Str(v)
			case "check_mode":
				task.Check = v == true
			case "become":
				task.Become = v == true
			case "compare":
				for _, name := range v.(*value.List).Items {
					task.Keys = append(task.Keys, value.Str(name))
				}
			default:
				if task.Module != "" {
					t.Fatalf("a task has both %s and %s", task.Module, key)
				}
				task.Module = value.Str(key)
				task.Args, _ = v.(*value.Dict)
			}
		}
		if task.Name == "" {
			task.Name = task.Module + " " + value.Repr(task.Args)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// Thrice gives each task in check mode, then as it is, and then again.
func Thrice(tasks []Task) (all []Task) {
	for _, task := range tasks {
		check, again := task, task
		check.Check, check.Name, again.Name = true, "check: "+task.Name, "again: "+task.Name
		all = append(all, check, task, again)
	}
	return all
}

// Summary has what is compared of a result, leaving out the keys that it lacks.
func (task Task) Summary(result *value.Dict) string {
	words := []string{"changed=" + value.Repr(value.Truth(result.Get("changed"))), "failed=" + value.Repr(value.Truth(result.Get("failed")))}
	for _, key := range task.Keys {
		var v any = result
		for step := range strings.SplitSeq(key, ".") {
			items, _ := value.Items(v)
			dict, _ := v.(*value.Dict)
			v = dict.Get(step)
			if i, err := strconv.Atoi(step); err == nil && i < len(items) {
				v = items[i]
			}
		}
		if v != nil {
			text, _ := value.JSON{SortKeys: true, ASCII: true}.Encode(v) // A result holds only what JSON can.
			words = append(words, key+"="+text)
		}
	}
	return strings.Join(words, " ")
}

// Compare reports each task for which Ansible's result and the native one differ.
func Compare(t testing.TB, tasks []Task, ansible, native []*value.Dict) {
	t.Helper()
	for i, task := range tasks {
		if want, got := task.Summary(ansible[i]), task.Summary(native[i]); want != got {
			t.Errorf("%s\nAnsible: %s\n         msg: %v\nnative:  %s\n         msg: %v", task.Name, want, ansible[i].Get("msg"), got, native[i].Get("msg"))
		}
	}
}

// mapText copies a value, with each text in it changed.
func mapText(v any, change func(string) any) any {
	switch v := v.(type) {
	case string:
		return change(v)
	case *value.List:
		list := &value.List{}
		for _, item := range v.Items {
			list.Items = append(list.Items, mapText(item, change))
		}
		return list
	case *value.Dict:
		dict := value.NewDict()
		for key, entry := range v.All() {
			dict.Set(key, mapText(entry, change))
		}
		return dict
	}
	return v
}

func replaced(d *value.Dict, from, to string) *value.Dict {
	return mapText(d, func(text string) any { return strings.ReplaceAll(text, from, to) }).(*value.Dict)
}
