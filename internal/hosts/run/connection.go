package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type connectionKey struct {
	host, dir string
	target    shell.Target
}

// reach says how to get to the scope's host. A variable comes before a keyword, and that before a setting.
func (s *scope) reach() (connectionKey, shell.Become, error) {
	text := func(usual, keyword string, variables ...string) string {
		return textOr(s.setting(keyword, variables...), usual)
	}
	// A password from a vault goes into no argument, so it is no reason to hide a diff.
	defer func(sawSecret bool) { s.sawSecret = sawSecret }(s.sawSecret)
	target := shell.Target{Local: true}
	switch kind := playbook.ShortName(text(cmp.Or(s.Connection, "ssh"), "connection", "ansible_connection")); kind {
	case "local":
	case "ssh", "smart", "paramiko", "paramiko_ssh":
		target = shell.Target{
			Host: text(s.host.name, "", "ansible_ssh_host", "ansible_host"), User: text(s.User, "remote_user", "ansible_ssh_user", "ansible_user"),
			Port:     int(s.numberOr("the port", s.setting("port", "ansible_ssh_port", "ansible_port"), float64(s.Port))),
			KeyFile:  text(s.KeyFile, "", "ansible_ssh_private_key_file", "ansible_private_key_file"),
			Password: text(s.Password, "", "ansible_ssh_password", "ansible_ssh_pass", "ansible_password"), Program: text(s.SSHProgram, "", "ansible_ssh_executable"),
			Arguments:        strings.Join([]string{text("", "", "ansible_ssh_args"), text("", "", "ansible_ssh_common_args"), text("", "", "ansible_ssh_extra_args"), s.SSHArguments}, " "),
			AcceptAnyHostKey: !s.flagOr("host key checking", s.setting("", "ansible_ssh_host_key_checking", "ansible_host_key_checking"), s.HostKeyChecking),
			Timeout:          seconds(s.numberOr("the timeout", s.setting("", "ansible_ssh_timeout", "ansible_timeout"), s.Timeout.Seconds())),
		}
		if s.setting("", "ansible_ssh_private_key", "ansible_private_key") != nil {
			s.problem = fmt.Errorf("ansible_private_key is not supported. Give %s a key file, or use an agent", s.host.name)
		}
	default:
		s.problem = cmp.Or(s.problem, fmt.Errorf("%s has the connection %s, and only ssh and local are supported", s.host.name, kind))
	}
	var become shell.Become
	if s.flagOr("become", s.setting("become", "ansible_become"), s.Become) {
		method := playbook.ShortName(strings.TrimPrefix(text(cmp.Or(s.BecomeMethod, "sudo"), "become_method", "ansible_become_method"), "community.general."))
		own := "ansible_" + method
		become = shell.Become{
			Method: method, User: text(cmp.Or(s.BecomeUser, "root"), "become_user", own+"_user", "ansible_become_user"),
			Password: text(s.BecomePassword, "", own+"_pass", "ansible_become_pass", "ansible_become_password"),
			Program:  text(s.BecomeProgram, "become_exe", own+"_exe", "ansible_become_exe"), Flags: text(s.BecomeFlags, "become_flags", own+"_flags", "ansible_become_flags"),
		}
	}
	s.secrets.add(target.Password)
	s.secrets.add(become.Password)
	return connectionKey{host: s.host.name, target: target}, become, s.problem
}

// connection is opened by the first script, and serves one task at a time.
type connection struct {
	sync.Mutex
	key     connectionKey
	options shell.Options
	shell   *shell.Shell
	memo    map[string]any
	// leaveFork is the present task's.
	leaveFork func()
}

func (r *Run) connection(key connectionKey) *connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.connections[key] == nil {
		r.connections[key] = &connection{key: key, options: shell.Options{Dir: cmp.Or(key.dir, r.Dir), Environ: r.Environ}, memo: map[string]any{}}
	}
	return r.connections[key]
}

func (c *connection) use(call *module.Call, m *module.Module, leaveFork func()) (*value.Dict, error) {
	c.Lock()
	defer c.Unlock()
	call.Runner, call.Memo, c.leaveFork = c, c.memo, leaveFork
	return m.Run(call)
}

// slowConnection is when a host that does not answer stops keeping others from their turn.
const slowConnection = time.Second

// Run implements shell.Runner.
func (c *connection) Run(ctx context.Context, command shell.Command) (_ shell.Output, err error) {
	if c.shell == nil {
		waiting := time.AfterFunc(slowConnection, c.leaveFork)
		c.shell, err = shell.Open(ctx, c.key.target, c.options)
		if waiting.Stop(); err != nil {
			c.shell = nil
			return shell.Output{}, err
		}
	}
	return c.shell.Run(ctx, command)
}

func (r *Run) disconnect(chosen func(connectionKey) bool) {
	var closing sync.WaitGroup
	r.mu.Lock()
	for key, c := range r.connections {
		if !chosen(key) {
			continue
		}
		delete(r.connections, key)
		closing.Go(func() {
			c.Lock()
			defer c.Unlock()
			if c.shell != nil {
				c.shell.Close()
			}
		})
	}
	r.mu.Unlock()
	closing.Wait()
}

// Close ends the connections.
func (r *Run) Close() { r.disconnect(func(connectionKey) bool { return true }) }
