package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// packageModule takes the parameters of every manager as they are given, and leaves it to the host's own to check them.
func packageModule() *module.Module {
	apt, dnf := aptModule(), dnfModule()
	m := &module.Module{Names: []string{"package"}, Params: []module.Param{{Name: "use", Default: "auto"}}}
	for _, p := range slices.Concat(apt.Params, dnf.Params) {
		for _, name := range strings.Fields(p.Name) {
			if !m.Knows(name) {
				m.Params = append(m.Params, module.Param{Name: name, Type: module.Raw})
			}
		}
	}
	m.Run = func(c *module.Call) (*value.Dict, error) {
		name, err := packageManager(c)
		if err != nil {
			return nil, err
		}
		manager := map[string]*module.Module{"apt": apt, "dnf": dnf, "dnf5": dnf, "yum": dnf}[name]
		if manager == nil {
			return nil, notNative("the package manager %s", cmp.Or(name, "of this host"))
		}
		given, call := c.Args.Clone(), *c
		given.Delete("use")
		// No manager has a secret parameter.
		if call.Args, err = manager.Bind(given, func(string) {}); err != nil {
			return nil, err
		}
		return manager.Run(&call)
	}
	return m
}

const packageManagerScript = `
if [ -e /etc/debian_version ] && [ -x /usr/bin/apt-get ]; then printf apt; elif [ -x /usr/bin/dnf ] && [ ! -e /run/ostree-booted ]; then printf dnf; fi
`

func packageManager(c *module.Call) (string, error) {
	if use := c.String("use"); use != "auto" {
		return strings.TrimPrefix(use, "ansible.builtin."), nil
	}
	if c.Env != nil && c.Env.Scope != nil {
		if written, has := c.Env.Scope.Lookup("ansible_package_use"); has {
			use, err := c.Env.Resolve(written)
			return value.Str(use), err
		}
	}
	if known, has := c.Facts.Get("pkg_mgr").(string); has {
		return known, nil
	}
	return c.Must(packageManagerScript)
}
