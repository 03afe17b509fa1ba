// Package system has the modules that run programs, and those that manage packages, services, accounts and settings.
package system

import (
	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// Modules returns all of them.
func Modules() []*module.Module {
	return []*module.Module{
		commandModule(), shellModule(), rawModule(), scriptModule(), pingModule(),
		packageModule(), aptModule(), dnfModule(), serviceModule(), systemdModule(), userModule(), groupModule(), getentModule(),
		cronModule(), sysctlModule(), authorizedKeyModule(), timezoneModule(), gitModule(), waitForModule(), uriModule(),
	}
}
