package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func variableLookups() table {
	return table{
		"env": open(lookup("default", func(c *call) []any {
			return c.eachTerm(func(term string) []any {
				name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
				if set, isSet := localpath.Getenv(c.env.Environ, name); isSet {
					return []any{set}
				} else if isA[*value.Undefined](c.get("default")) {
					return []any{&value.Undefined{Reason: "the environment variable " + value.Repr(name) + " is not set"}}
				} else if c.get("default") == nil {
					return []any{""}
				}
				return []any{c.get("default")}
			})
		})),
		"vars": open(lookup("default", func(c *call) []any {
			return c.eachTerm(func(name string) []any {
				if _, has := c.env.Scope.Lookup(name); !has && c.get("default") != nil {
					return []any{c.get("default")}
				}
				return []any{c.variable(name)}
			})
		})),
		"inventory_hostnames": lookup("", inventoryHostnames),
		"varnames": lookup("", func(c *call) []any {
			return c.eachTerm(func(term string) []any {
				wanted := must(pyregexp.Compile(term, 0))
				return anys(slices.DeleteFunc(slices.Clone(c.env.Scope.Names()), func(name string) bool { return must(wanted.Search(name)) == nil }))
			})
		}),
	}
}

func (c *call) variable(name string) any {
	written, has := c.env.Scope.Lookup(name)
	if !has {
		return &value.Undefined{Reason: value.Repr(name) + " is undefined"}
	}
	return must(c.env.ResolveLeniently(written))
}

// playbookDir is where commands run and passwords are kept.
func (c *call) playbookDir() string {
	if dir, isText := c.variable("playbook_dir").(string); isText {
		return dir
	}
	return c.env.Dir
}
