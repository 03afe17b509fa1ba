package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func systemdModule() *module.Module {
	return &module.Module{
		Names: []string{"systemd", "systemd_service"}, Run: runSystemd,
		Params: append(flags("enabled", "masked", "force", "no_block", "daemon_reload daemon-reload", "daemon_reexec daemon-reexec"),
			module.Param{Name: "name service unit"},
			module.Param{Name: "state", Choices: []string{"reloaded", "restarted", "started", "stopped"}},
			module.Param{Name: "scope", Default: "system", Choices: []string{"system", "user"}, Foreign: []string{"global"}}),
	}
}

func serviceModule() *module.Module {
	m := systemdModule()
	m.Names = []string{"service"}
	forScripts := []string{"pattern", "runlevel", "sleep", "arguments"}
	m.Params = append(m.Params, module.Param{Name: "use", Default: "auto"},
		module.Param{Name: "pattern"}, module.Param{Name: "runlevel"}, module.Param{Name: "sleep", Type: module.Int}, module.Param{Name: "arguments args"})
	m.Run = func(c *module.Call) (*value.Dict, error) {
		// Without the fact, the first use of systemctl finds out.
		manager := strings.TrimPrefix(c.String("use"), "ansible.builtin.")
		if manager == "auto" {
			manager, _ = c.Facts.Get("service_mgr").(string)
		}
		if manager != "" && manager != "systemd" && manager != "systemd_service" {
			return nil, notNative("the service manager %s", manager)
		}
		result, err := runSystemd(c)
		for _, name := range forScripts {
			if c.Args.Has(name) && err == nil {
				c.Warn("systemd has no use for the parameter " + name + " of service.")
			}
		}
		return result, err
	}
	return m
}

const systemctlScript = prelude + `
[ -d /run/systemd/system ] || exit 99
if [ "$1" = --user ] && [ -z "$XDG_RUNTIME_DIR" ]; then export XDG_RUNTIME_DIR="/run/user/$(id -u)"; fi
exec systemctl "$@"
`

// unit is one task's.
type unit struct {
	*module.Call
	name           string
	status, result *value.Dict
}

func (u *unit) systemctl(words ...string) (shell.Output, error) {
	out, err := u.Try(systemctlScript, slices.Concat([]string{"--" + u.String("scope"), "--no-pager", "--no-ask-password"}, words)...)
	if err == nil && out.Status == 99 {
		err = notNative("managing services on a host that systemd does not run")
	}
	return out, err
}

// act changes the unit, unless in check mode.
func (u *unit) act(verb string) error {
	if !u.Check {
		out, err := u.systemctl(append(switches(u.Call, "no_block", "--no-block", "force", "--force"), verb, "--", u.name)...)
		if err != nil {
			return err
		} else if out.Status != 0 {
			return fmt.Errorf("Unable to %s service %s: %s", verb, u.name, strings.TrimSpace(out.Stderr)) //nolint:staticcheck // Playbooks match on it.
		}
	}
	u.result.Set("changed", true)
	return nil
}

func runSystemd(c *module.Call) (*value.Dict, error) {
	u := &unit{Call: c, name: c.String("name"), status: value.NewDict()}
	u.result = value.NewDict("changed", false, "name", c.Args.Get("name"), "status", u.status)
	switch needsName := c.Args.Has("state") || c.Args.Has("enabled") || c.Args.Has("masked"); {
	case !needsName && !c.Args.Has("daemon_reload") && !c.Args.Has("daemon_reexec") && u.name == "":
		return nil, errors.New("one of the following is required: state, enabled, masked, daemon_reload, daemon_reexec")
	case needsName && u.name == "":
		return nil, errors.New("state, enabled and masked need a name")
	case strings.ContainsAny(u.name, "*?["):
		return nil, fmt.Errorf("the name %s is a pattern, and must be one unit's", u.name)
	}
	for _, verb := range switches(c, "daemon_reload", "daemon-reload", "daemon_reexec", "daemon-reexec") {
		if c.Check {
			break
		} else if out, err := u.systemctl(verb); err != nil {
			return nil, err
		} else if out.Status != 0 {
			return nil, complaint("systemctl "+verb, out)
		}
	}
	if u.name == "" {
		return u.result, nil
	}
	for _, step := range []func() error{u.show, u.mask, u.enable, u.reachState} {
		if err := step(); err != nil {
			return value.NewDict("changed", u.result.Get("changed")), err
		}
	}
	return u.result, nil
}

func (u *unit) show() error {
	// A template has no properties, but can be enabled and masked.
	if strings.Contains(u.name, "@.") || strings.HasSuffix(u.name, "@") {
		return nil
	}
	out, err := u.systemctl("show", "--", u.name)
	if err == nil && out.Status != 0 {
		return complaint("systemctl show", out)
	}
	for _, line := range lines(out.Stdout) {
		if name, text, found := strings.Cut(line, "="); found {
			u.status.Set(name, strings.TrimSpace(text))
		}
	}
	// systemctl refuses to enable a unit by an alias.
	if id, _ := u.status.Get("Id").(string); u.status.Get("LoadState") == "loaded" {
		u.name = cmp.Or(id, u.name)
	}
	return err
}

func (u *unit) mustExist() error {
	if u.status.Get("LoadState") == "not-found" {
		return fmt.Errorf("Could not find the requested service %s: host", u.name) //nolint:staticcheck // Playbooks match on it.
	}
	return nil
}

func (u *unit) mask() error {
	if !u.Args.Has("masked") {
		return nil
	}
	out, err := u.systemctl("is-enabled", "--", u.name)
	if masked := strings.TrimSpace(out.Stdout) == "masked"; err != nil || masked == u.Bool("masked") {
		return err
	}
	return u.act(map[bool]string{true: "mask", false: "unmask"}[u.Bool("masked")])
}

func (u *unit) enable() error {
	if !u.Args.Has("enabled") {
		return nil
	} else if err := u.mustExist(); err != nil {
		return err
	}
	out, err := u.systemctl("is-enabled", "--", u.name)
	enabled := out.Status == 0 && !slices.Contains([]string{"enabled-runtime", "indirect"}, strings.TrimSpace(out.Stdout))
	if u.result.Set("enabled", u.Bool("enabled")); err != nil || enabled == u.Bool("enabled") {
		return err
	}
	return u.act(map[bool]string{true: "enable", false: "disable"}[u.Bool("enabled")])
}

func (u *unit) reachState() error {
	state, now := u.String("state"), u.status.Get("ActiveState")
	if state == "" {
		return nil
	} else if err := u.mustExist(); err != nil {
		return err
	} else if now == nil {
		return fmt.Errorf("%s is a template, and only its instances have a state", u.name)
	}
	running := now == "active" || now == "activating" || now == "reloading"
	u.result.Set("state", map[bool]string{true: "stopped", false: "started"}[state == "stopped"])
	switch {
	case state == "stopped" && (running || now == "deactivating"):
		return u.act("stop")
	case state == "stopped" || state == "started" && running:
		return nil
	case !running:
		return u.act("start")
	}
	return u.act(strings.TrimSuffix(state, "ed"))
}
