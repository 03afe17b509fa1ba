// Package facts has the modules that describe a host. What they cannot know, they leave out.
package facts

import (
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Modules returns all of them.
func Modules() []*module.Module {
	return []*module.Module{setupModule(), packagesModule(), servicesModule()}
}

func found(facts *value.Dict) *value.Dict {
	return value.NewDict("changed", false, "ansible_facts", facts)
}
