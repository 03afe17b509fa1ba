// Package ansiblecfg reads ansible.cfg and the ANSIBLE_* variables. No setting is passed over in silence, unless it means nothing here.
package ansiblecfg

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
)

// Config has the settings that Cairn follows. Its paths are absolute, but for those within VaultIdentities.
type Config struct {
	// File is empty if there is none.
	File string
	// Inventory has /etc/ansible/hosts by default only if that exists.
	Inventory, RolesPath, CollectionsPath, VaultIdentities, Tags, SkipTags []string
	// Forks and Port are 0 if they are not set.
	Forks, Port int
	Timeout     time.Duration

	User, KeyFile, Connection, SSHProgram, SSHArguments                  string
	BecomeMethod, BecomeUser, BecomeFlags, BecomeProgram, BecomePassword string
	VaultPasswordFile, BecomePasswordFile, ConnectionPasswordFile        string
	Gathering, Managed, Executable                                       string

	HostKeyChecking, Become, AskBecomePass, AskPass, AskVaultPass     bool
	ForceHandlers, AnyErrorsFatal, InjectFacts, MissingHandlerIsError bool
	DisplaySkipped, DisplayOK, Diff, NoLog, NoColor, ForceColor       bool

	DiffContext, Verbosity int
	Warnings               []string
}

// Load reads the first file of $ANSIBLE_CONFIG, dir/ansible.cfg, ~/.ansible.cfg and /etc/ansible/ansible.cfg. Variables win over it.
func Load(dir string, environ []string) (*Config, error) {
	c := &Config{}
	r := &reader{dir: dir, environ: environ, asked: map[string]bool{}}
	if c.File = r.findFile(); c.File != "" {
		if err := r.readFile(c.File); err != nil {
			return nil, err
		}
	}
	c.readPaths(r)
	c.readConnection(r)
	c.readBecome(r)
	c.readRun(r)
	r.checkTheRest()
	if err := errors.Join(r.errors...); err != nil {
		return nil, err
	}
	c.Warnings = r.warnings
	return c, nil
}

func (r *reader) findFile() string {
	if named, _ := localpath.Getenv(r.environ, "ANSIBLE_CONFIG"); named != "" {
		named = localpath.Resolve(named, r.dir, r.environ)
		for _, path := range []string{named, filepath.Join(named, "ansible.cfg")} {
			if isFile(path) {
				return path
			}
		}
		r.warn("ANSIBLE_CONFIG names %s, where there is no such file", named)
	}
	if local := filepath.Join(r.dir, "ansible.cfg"); isFile(local) {
		// Windows reports each folder as open to all.
		if info, err := os.Stat(r.dir); err == nil && (info.Mode()&0o002 == 0 || runtime.GOOS == "windows") {
			return local
		}
		r.warn("%s is not read, since anyone may write to its folder. Run chmod o-w on that, or name the file in ANSIBLE_CONFIG", local)
	}
	for _, path := range []string{localpath.Resolve("~/.ansible.cfg", r.dir, r.environ), "/etc/ansible/ansible.cfg"} {
		if isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (c *Config) readPaths(r *reader) {
	const systemInventory = "/etc/ansible/hosts"
	var inventory []string
	if _, err := os.Stat(systemInventory); err == nil {
		inventory = []string{systemInventory}
	}
	home := cmp.Or(r.path("home HOME"), localpath.Resolve("~/.ansible", r.dir, r.environ))
	c.Inventory = r.paths("inventory INVENTORY", splitList, inventory...)
	c.RolesPath = r.paths("roles_path ROLES_PATH", filepath.SplitList, filepath.Join(home, "roles"), "/usr/share/ansible/roles", "/etc/ansible/roles")
	c.CollectionsPath = r.paths("collections_path COLLECTIONS_PATH", filepath.SplitList, filepath.Join(home, "collections"), "/usr/share/ansible/collections")
	c.VaultPasswordFile = r.path("vault_password_file VAULT_PASSWORD_FILE")
	c.VaultIdentities = r.list("vault_identity_list VAULT_IDENTITY_LIST")
	c.AskVaultPass = r.flag("ask_vault_pass ASK_VAULT_PASS", false)
}

func (c *Config) readConnection(r *reader) {
	if c.Connection = r.text("transport TRANSPORT", "ssh"); c.Connection == "smart" {
		c.Connection = "ssh"
	}
	c.User = r.text("remote_user REMOTE_USER", "")
	c.Port = r.number("remote_port REMOTE_PORT", 0, 1, 65535)
	c.KeyFile = r.path("private_key_file PRIVATE_KEY_FILE")
	c.AskPass = r.flag("ask_pass ASK_PASS", false)
	c.ConnectionPasswordFile = r.path("connection_password_file CONNECTION_PASSWORD_FILE")
	c.Timeout = time.Duration(r.number("timeout ssh_connection.timeout TIMEOUT SSH_TIMEOUT", 10, 0, 1<<30)) * time.Second
	c.HostKeyChecking = r.flag("host_key_checking ssh_connection.host_key_checking HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING", true)
	c.SSHProgram = r.text("ssh_connection.ssh_executable SSH_EXECUTABLE", "ssh")
	c.SSHArguments = strings.Join(slices.DeleteFunc([]string{
		r.text("ssh_connection.ssh_args SSH_ARGS", ""),
		r.text("ssh_connection.ssh_common_args SSH_COMMON_ARGS", ""),
		r.text("ssh_connection.ssh_extra_args SSH_EXTRA_ARGS", ""),
	}, func(arguments string) bool { return arguments == "" }), " ")
	c.Executable = r.text("executable EXECUTABLE", "/bin/sh")
}

const becomeMethod = "privilege_escalation.become_method BECOME_METHOD"

// namesFor puts a become method's section for @ in the names of a setting, and the start of its variables for #.
func namesFor(method string) func(names string) string {
	return strings.NewReplacer("@", strings.ToLower(method)+"_become_plugin", "#", strings.ToUpper(method)).Replace
}

func (c *Config) readBecome(r *reader) {
	c.Become = r.flag("privilege_escalation.become BECOME", false)
	c.AskBecomePass = r.flag("privilege_escalation.become_ask_pass BECOME_ASK_PASS", false)
	c.BecomePasswordFile = r.path("become_password_file BECOME_PASSWORD_FILE")
	c.BecomeMethod = r.text(becomeMethod, "sudo")
	ofMethod := namesFor(c.BecomeMethod[strings.LastIndex(c.BecomeMethod, ".")+1:])
	c.BecomeUser = r.text(ofMethod("privilege_escalation.become_user @.user BECOME_USER #_USER"), "root")
	c.BecomeFlags = r.text(ofMethod("privilege_escalation.become_flags @.flags BECOME_FLAGS #_FLAGS"), "")
	c.BecomeProgram = r.text(ofMethod("privilege_escalation.become_exe @.executable BECOME_EXE #_EXE"), "")
	c.BecomePassword = r.text(ofMethod("@.password BECOME_PASS #_PASS"), "")
}

func (c *Config) readRun(r *reader) {
	c.Forks = r.number("forks FORKS", 0, 1, 1<<30)
	c.Tags, c.SkipTags = r.list("tags.run RUN_TAGS"), r.list("tags.skip SKIP_TAGS")
	c.Gathering = r.choice("gathering GATHERING", "implicit", "explicit", "smart")
	c.InjectFacts = r.flag("inject_facts_as_vars INJECT_FACT_VARS", true)
	c.ForceHandlers = r.flag("force_handlers FORCE_HANDLERS", false)
	c.AnyErrorsFatal = r.flag("any_errors_fatal ANY_ERRORS_FATAL", false)
	c.MissingHandlerIsError = r.flag("error_on_missing_handler ERROR_ON_MISSING_HANDLER", true)
	if c.Managed = r.text("ansible_managed", "Ansible managed"); strings.ContainsAny(c.Managed, "{%") {
		r.refuse(r.find("ansible_managed"), "has a placeholder or a date, which is not supported. Set the variable ansible_managed instead")
	}
	c.DisplaySkipped = r.flag("display_skipped_hosts DISPLAY_SKIPPED_HOSTS", true)
	c.DisplayOK = r.flag("display_ok_hosts DISPLAY_OK_HOSTS", true)
	c.Diff = r.flag("diff.always DIFF_ALWAYS", false)
	c.DiffContext = r.number("diff.context DIFF_CONTEXT", 3, 0, 1<<30)
	c.NoLog = r.flag("no_log NO_LOG", false)
	c.Verbosity = r.number("verbosity VERBOSITY", 0, 0, 1<<30)
	noColor, _ := localpath.Getenv(r.environ, "NO_COLOR")
	c.NoColor = r.flag("nocolor NOCOLOR", false) || noColor != ""
	c.ForceColor = r.flag("force_color FORCE_COLOR", false)
}
