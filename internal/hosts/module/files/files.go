// Package files has the modules that manage a host's files.
//
// They decide on the controller, and ask no more of a host than a POSIX shell and the tools of GNU, busybox or BSD.
// A task that changes nothing is usually one look, which is one round trip.
package files

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// Modules returns them all.
func Modules() []*module.Module {
	return []*module.Module{
		fileModule(), copyModule(), templateModule(), lineinfileModule(), blockinfileModule(), replaceModule(), iniFileModule(),
		statModule(), findModule(), slurpModule(), fetchModule(), tempfileModule(), getURLModule(), unarchiveModule(),
	}
}

// owning adds the parameters that make an Ownership.
func owning(params ...module.Param) []module.Param {
	return slices.Concat(params, []module.Param{{Name: "owner"}, {Name: "group"}, {Name: "mode", Type: module.Raw}})
}

func flag(name string, usual bool) module.Param {
	return module.Param{Name: name, Type: module.Bool, Default: usual}
}
