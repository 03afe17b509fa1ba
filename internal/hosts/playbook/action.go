package playbook

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/keyvalue"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

const (
	commandActions = " command shell script raw win_command win_shell ansible.windows.win_command ansible.windows.win_shell "
	commandKeys    = " chdir creates executable removes stdin stdin_add_newline strip_empty_ends "
	fileActions    = " import_tasks include_tasks include_vars meta "
	fileKeys       = " depth dir extensions file files_matching hash_behaviour ignore_files ignore_unknown_extensions name "
)

// ShortName takes off the names of Ansible's own collection.
func ShortName(action string) string {
	return strings.TrimPrefix(strings.TrimPrefix(action, "ansible.builtin."), "ansible.legacy.")
}

// readAction moves a task's action, its arguments and its loop out of its keys.
func (t *Task) readAction() error {
	var actions []string
	var given any
	for key, v := range t.Keys.Clone().All() {
		name := value.Str(key)
		if lookup, isLoop := strings.CutPrefix(name, "with_"); isLoop || name == "loop" {
			if t.Loop != nil || v == nil {
				return value.Errorf(t.At, "a task has at most one loop, which needs a value")
			} else if t.Loop = v; isLoop {
				t.With = ShortName(lookup)
			}
		} else if among(taskKeywords, name) && name != "action" && name != "local_action" {
			continue
		} else {
			actions, given = append(actions, name), v
		}
		t.Keys.Delete(key)
	}
	switch len(actions) {
	case 0:
		return value.Errorf(t.At, "the task has no module")
	case 1:
	default:
		keywords := strings.FieldsSeq(taskKeywords)
		return value.Errorf(t.At, "conflicting action statements: %s.%s%s", strings.Join(actions, ", "), text.Suggest(actions[0], keywords), text.Suggest(actions[1], keywords))
	}
	if t.Written = actions[0]; t.Written == "local_action" {
		t.Keys.Set("delegate_to", "localhost")
	}
	if t.Written == "action" || t.Written == "local_action" {
		t.Written, given = splitAction(given)
	}
	if t.Action = ShortName(t.Written); t.Action == "" || strings.Contains(t.Action, "{") {
		return value.Errorf(t.At, "an action starts with its module's name, which cannot be a template")
	}
	t.Args = value.NewDict()
	if args, isDict := t.Keys.Get("args").(*value.Dict); isDict {
		t.Args.Update(args)
	} else {
		t.Shared = t.Keys.Get("args")
	}
	return t.readArguments(given)
}

func splitAction(given any) (name string, rest any) {
	if args, isDict := given.(*value.Dict); isDict {
		args = args.Clone()
		name, _ = value.Text(args.Get("module"))
		args.Delete("module")
		return name, args
	}
	written, _ := given.(value.Template)
	written.Text = strings.TrimLeft(written.Text, " \t\n")
	end := strings.IndexAny(written.Text+" ", " \t\n")
	name, written.Text = written.Text[:end], strings.TrimLeft(written.Text[end:], " \t\n")
	return name, written
}

func (t *Task) readArguments(given any) (err error) {
	args, isDict := given.(*value.Dict)
	written, isTemplate := given.(value.Template)
	keys := map[bool]string{true: commandKeys, false: fileKeys}[among(commandActions, t.Action)]
	switch line := strings.TrimSpace(written.Text); {
	case isDict || given == nil || (isTemplate && line == ""):
	case !isTemplate && keys == commandKeys && value.TypeName(given) == "str":
		t.FreeForm = given
	case !isTemplate:
		return value.Errorf(t.At, "the arguments of %s must be a dict or text, and not a %s", t.Written, value.TypeName(given))
	case among(commandActions+fileActions, t.Action):
		if args, written, err = keyvalue.ParseFreeForm(written, func(key string) bool { return among(keys, key) }); strings.TrimSpace(written.Text) != "" {
			t.FreeForm = written
		}
	case strings.HasPrefix(line, "{{") && strings.Index(line, "}}") == len(line)-2:
		t.Shared = written
	default:
		args, err = keyvalue.Parse(written)
	}
	t.Args.Update(args)
	return err
}
