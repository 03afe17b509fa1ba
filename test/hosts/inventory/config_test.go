//go:build peers

package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/ansiblecfg"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const settings = `
[DEFAULT]
forks = 7
[defaults]
inventory = a, ../b ; comment
Remote_User: "deploy"
roles_path = r:~/x:$HOME/y:${HOME}/$UNSET:{{CWD}}/z
private_key_file=~/key
vault_identity_list = "a@x", "b@y"
vault_password_file = from-the-file
ansible_managed = first # line
   second
host_key_checking = No
timeout = 30
gathering = smart
[privilege_escalation]
become = yes
[tags]
skip = slow,
  late
`

func TestSettings(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"defaults": "", "set": settings} {
		p := newProject(t, map[string]string{"conf/ansible.cfg": content})
		if p.environ = append(p.environ, "ANSIBLE_CONFIG=conf"); content != "" {
			p.environ = append(p.environ, "ANSIBLE_VAULT_PASSWORD_FILE=password", "ANSIBLE_HOME=/opt/a", "ANSIBLE_BECOME_USER=app", "ANSIBLE_DIFF_ALWAYS=1")
		}
		c, err := ansiblecfg.Load(p.dir, p.environ)
		p.must(err)
		list := value.NewList[string]
		ours := map[string]any{
			"CONFIG_FILE": c.File, "DEFAULT_ROLES_PATH": list(c.RolesPath...), "COLLECTIONS_PATHS": list(c.CollectionsPath...),
			"DEFAULT_VAULT_IDENTITY_LIST": list(c.VaultIdentities...), "TAGS_RUN": list(c.Tags...), "TAGS_SKIP": list(c.SkipTags...),
			"DEFAULT_TIMEOUT": int(c.Timeout.Seconds()), "DEFAULT_TRANSPORT": c.Connection, "DEFAULT_GATHERING": c.Gathering,
			"DEFAULT_MANAGED_STR": c.Managed, "DEFAULT_EXECUTABLE": c.Executable, "HOST_KEY_CHECKING": c.HostKeyChecking,
			"DEFAULT_BECOME": c.Become, "DEFAULT_BECOME_METHOD": c.BecomeMethod, "DEFAULT_BECOME_USER": c.BecomeUser,
			"DEFAULT_FORCE_HANDLERS": c.ForceHandlers, "ANY_ERRORS_FATAL": c.AnyErrorsFatal, "DISPLAY_SKIPPED_HOSTS": c.DisplaySkipped,
			"DIFF_ALWAYS": c.Diff, "DIFF_CONTEXT": c.DiffContext, "DEFAULT_NO_LOG": c.NoLog, "INJECT_FACTS_AS_VARS": c.InjectFacts,
			"ERROR_ON_MISSING_HANDLER": c.MissingHandlerIsError,
		}
		if content != "" {
			ours["DEFAULT_HOST_LIST"], ours["DEFAULT_FORKS"], ours["DEFAULT_REMOTE_USER"] = list(c.Inventory...), c.Forks, c.User
			ours["DEFAULT_PRIVATE_KEY_FILE"], ours["DEFAULT_VAULT_PASSWORD_FILE"] = c.KeyFile, c.VaultPasswordFile
		}
		theirs := value.NewDict()
		for _, entry := range p.parse(p.run("ansible-config", "dump", "--format", "json")).(*value.List).Items {
			theirs.Set(entry.(*value.Dict).Get("name"), entry.(*value.Dict).Get("value"))
		}
		for key, v := range ours {
			p.same(name+" "+key, v, theirs.Get(key))
		}
	}
}

// A key that is followed, refused or warned of must be so as a variable too.
func TestEachSettingIsKnown(t *testing.T) {
	t.Parallel()
	p, count := newProject(t, nil), 0
	// outcome tells what becomes of a setting, whatever its name.
	outcome := func(file string, environ ...string) string {
		p.write("ansible.cfg", file)
		c, err := ansiblecfg.Load(p.dir, environ)
		if err != nil {
			return "refused"
		} else if warnings := strings.Join(c.Warnings, "\n"); strings.Contains(warnings, "is not a setting") {
			t.Error(warnings)
		}
		c.Warnings = make([]string, len(c.Warnings))
		return fmt.Sprint(*c)
	}
	var visit func(entries *value.Dict)
	visit = func(entries *value.Dict) {
		keys, _ := value.Items(entries.Get("ini"))
		variables, _ := value.Items(entries.Get("env"))
		for _, key := range keys {
			count++
			line := fmt.Sprintf("[%s]\n%s = 7\n", key.(*value.Dict).Get("section"), key.(*value.Dict).Get("key"))
			want := outcome(line)
			for _, variable := range variables {
				name := value.Str(variable.(*value.Dict).Get("name"))
				if got := outcome("", name+"=7"); got != want && strings.HasPrefix(name, "ANSIBLE_") && len(keys) == 1 && name != "ANSIBLE_BECOME_PASS" {
					t.Errorf("%s gives %s, but %q gives %s", name, got, line, want)
				}
			}
		}
		for name, entry := range entries.All() {
			if inner, isMapping := entry.(*value.Dict); isMapping && !slices.Contains([]any{"winrm", "psrp", "runas", "paramiko_ssh", "powershell", "cmd", "LOOKUP"}, name) {
				visit(inner)
			}
		}
	}
	if visit(p.parse(p.run("ansible-config", "list", "--type", "all", "--format", "json")).(*value.Dict)); count < 200 {
		t.Errorf("only %d settings are listed", count)
	}
}
