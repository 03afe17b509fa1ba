//go:build peers && linux

package transport_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/fallback"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/guest"
)

func findAnsible(t *testing.T) *fallback.Ansible {
	ansible, isFound := fallback.Find([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LC_ALL=C.UTF-8"})
	if !isFound {
		t.Fatal("ansible-playbook is not on PATH; run make test-all")
	}
	return ansible
}

// echoModule fails, and returns its arguments.
const echoModule = `#!/usr/bin/python
# WANT_JSON
import json, sys
given = json.load(open(sys.argv[1]))
print(json.dumps({"failed": True, "msg": "as asked", "given": given["given"], "check": given["_ansible_check_mode"]}))
`

const hostileConfig = `[defaults]
log_path = ./ansible.log
stdout_callback = oneline
bin_ansible_callbacks = true
no_log = true
ask_pass = true
force_color = true
verbosity = 3
[privilege_escalation]
become = true
become_user = ghost
[tags]
run = other
`

func TestFallback(t *testing.T) {
	ansible, dir, host := findAnsible(t), filepath.Join(t.TempDir(), "my playbook"), guest.Light(t, 1)[0]
	writeFiles(t, dir, map[string]string{
		"ansible.cfg": hostileConfig, "group_vars/all.yml": "broken: [", "files/motd": "the playbook's\n",
		"roles/web/files/motd": "the role's\n", "roles/web/tasks/main.yml": "- fail:", "roles/outer/library/echo.py": echoModule,
		"collections/ansible_collections/acme/tools/plugins/modules/echo.py": echoModule,
	})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	task := func(module string, args ...any) fallback.Task {
		return fallback.Task{
			Module: module, Args: value.NewDict(args...), Host: "web", Target: host.Target(), Dir: dir,
			SearchPath: []string{dir + "/roles/web", dir + "/roles/outer", dir},
			Vars:       value.NewDict("ansible_python_interpreter", "/usr/bin/python3", "ansible_remote_tmp", host.Home+"/tmp"),
		}
	}
	run := func(t *testing.T, task fallback.Task) *value.Dict {
		result, err := ansible.Run(t.Context(), task)
		must(t, err)
		return result
	}

	t.Run("values arrive as they are", func(t *testing.T) {
		given := value.NewDict("{{ 1 + 1 }}", value.NewList[any]("{{ 1 + 1 }}", "{% x", "{}", "{a: 1}", "#jinja2:variable_start_string:'<',variable_end_string:'>'\n<1>",
			"12", "yes", "0644", "", "~", "é😀\r\n\x00\u2028", 7, 0.1, 1e30, true, nil))
		echo := task("echo", "given", given)
		echo.Check = true
		if result := run(t, echo); value.Repr(result.Get("given")) != value.Repr(given) || result.Get("failed") != true || result.Get("check") != true {
			t.Errorf("got %s", value.Repr(result))
		}
	})
	t.Run("the nearest file and a diff", func(t *testing.T) {
		c := task("ansible.builtin.copy", "src", "motd", "dest", host.Home+"/motd")
		c.Diff = true
		result := run(t, c)
		diffs, _ := value.Items(result.Get("diff"))
		written, _ := os.ReadFile(host.Home + "/motd")
		if string(written) != "the role's\n" || len(diffs) != 1 || diffs[0].(*value.Dict).Get("after") != "the role's\n" {
			t.Errorf("wrote %q, and got %s", written, value.Repr(result))
		}
	})
	t.Run("a relative path starts at the playbook", func(t *testing.T) {
		c := task("fetch", "src", dir+"/files/motd", "dest", "fetched", "flat", true)
		c.Target, c.Vars = shell.Target{Local: true}, value.NewDict("ansible_python_interpreter", "/usr/bin/python3", "ansible_remote_tmp", t.TempDir())
		result := run(t, c)
		if _, err := os.Stat(dir + "/fetched"); err != nil {
			t.Errorf("%v: %s", err, value.Repr(result))
		}
	})
	t.Run("unreachable", func(t *testing.T) {
		c := task("acme.tools.echo", "given", "hunter2")
		c.Target.User = "ghost"
		_, err := ansible.Run(t.Context(), c)
		if wantError(t, err, "Permission denied"); !errors.As(err, new(*shell.Unreachable)) {
			t.Errorf("got a %T", err)
		}
	})
	t.Run("which modules there are", func(t *testing.T) {
		for module, want := range map[string]bool{"echo": true, "acme.tools.echo": true, "acme.tools.missing": false} {
			if has, err := ansible.HasFor(t.Context(), task(module)); err != nil || has != want {
				t.Errorf("%s: %t, %v", module, has, err)
			}
		}
		if has, err := ansible.Has(t.Context(), "hostname"); err != nil || !has {
			t.Errorf("hostname: %t, %v", has, err)
		}
		_, err := ansible.Run(t.Context(), task("missing", "password", "hunter2"))
		wantError(t, err, "has no module missing")
	})
	if left, _ := filepath.Glob(temporary + "/cairn*"); len(left) > 0 {
		t.Errorf("files were left: %v", left)
	}
	if _, err := os.Stat(dir + "/ansible.log"); err == nil {
		t.Error("the user's log was written")
	}
}
