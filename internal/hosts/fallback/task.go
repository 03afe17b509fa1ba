package fallback

import (
	"cmp"
	"math"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// tasks returns the task itself, and one that prints its result.
func (t Task) tasks(environFile, token string) *value.List {
	args := t.Args.Clone()
	if t.FreeForm != "" {
		args.Set("_raw_params", t.FreeForm)
	}
	task := value.NewDict("name", "task", t.Module, args, "register", trusted("cairn_result"),
		"ignore_errors", true, "ignore_unreachable", true, "check_mode", t.Check, "diff", t.Diff)
	if t.Async > 0 {
		task.Set("async", t.Async).Set("poll", t.Poll)
	}
	if environFile != "" {
		// Ansible writes NAME=VALUE before the module's command, and leaves the name unquoted.
		task.Set("environment", value.NewDict(". "+shell.Quote(environFile)+" && CAIRN_TASK", "1"))
	}
	report := trusted(token + "{{ ':' ~ (cairn_result | ansible.builtin.to_json | ansible.builtin.b64encode) }}:")
	return value.NewList(task, value.NewDict("ansible.builtin.debug", value.NewDict("msg", report)))
}

// inventory has the connection's settings as variables, which outrank the user's configuration.
func (t Task) inventory() (*value.Dict, error) {
	variables := t.Vars.Clone().Update(value.NewDict("ansible_connection", "local", "ansible_pipelining", true, "ansible_become", t.Become != shell.Become{}))
	setGiven := func(pairs ...any) {
		for name, v := range value.NewDict(pairs...).All() {
			if v != "" && v != 0 {
				variables.Set(name, v)
			}
		}
	}
	setGiven("ansible_become_method", t.Become.Method, "ansible_become_user", t.Become.User, "ansible_become_password", t.Become.Password,
		"ansible_become_exe", t.Become.Program, "ansible_become_flags", t.Become.Flags)
	if target := t.Target; !target.Local {
		options, err := target.SSHOptions()
		if err != nil {
			return nil, err
		}
		// Files go through ssh too, since scp and sftp have other options.
		variables.Update(value.NewDict("ansible_connection", "ssh", "ansible_host", target.Host, "ansible_ssh_transfer_method", "piped",
			"ansible_ssh_args", shell.Quote(options...), "ansible_ssh_common_args", "", "ansible_ssh_extra_args", "",
			"ansible_ssh_host_key_checking", !target.AcceptAnyHostKey, "ansible_ssh_executable", cmp.Or(target.Program, "ssh")))
		setGiven("ansible_user", target.User, "ansible_port", target.Port, "ansible_ssh_private_key_file", target.KeyFile,
			"ansible_password", target.Password, "ansible_ssh_timeout", int(math.Ceil(target.Timeout.Seconds())))
	}
	return value.NewDict("all", value.NewDict("hosts", value.NewDict(cmp.Or(t.Host, "localhost"), variables))), nil
}
