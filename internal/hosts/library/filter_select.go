package library

import (
	"errors"
	"maps"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func selectFilters() table {
	return table{
		"map":        shallow(define("* **", mapItems)),
		"select":     selector(true, false),
		"reject":     selector(false, false),
		"selectattr": selector(true, true),
		"rejectattr": selector(false, true),
	}
}

// itemsIfAny takes all that is false, such as none, for an empty list.
func (c *call) itemsIfAny() []any {
	if !truth(c.input) {
		return nil
	}
	return c.items()
}

func mapItems(c *call) any {
	if len(c.rest) > 0 {
		return list(mapped(c.itemsIfAny(), c.partial("filter", c.env.Library.Filters, c.rest)))
	}
	by := parseSignature("| attribute default?").bind(c.env, nil, c.extra)
	return list(mapped(c.itemsIfAny(), func(item any) any { return member(item, defined(by.get("attribute")), by.get("default")) }))
}

func selector(keeps, byAttribute bool) jinja.Func {
	return shallow(define("* **", func(c *call) any {
		var path any
		args, decide := c.rest, func(item any) any { return item }
		if byAttribute {
			if len(args) == 0 {
				fail("the name of the attribute is missing")
			}
			path, args = defined(args[0]), args[1:]
		}
		if len(args) > 0 {
			decide = c.partial("test", c.env.Library.Tests, args)
		} else if c.extra.Len() > 0 {
			fail("arguments with names need a test")
		}
		kept := &value.List{}
		for _, item := range c.itemsIfAny() {
			if truth(decide(member(item, path, nil))) == keeps {
				kept.Items = append(kept.Items, item)
			}
		}
		return kept
	}))
}

func shortName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// partial returns the function that args name, waiting only for its input.
func (c *call) partial(kind string, functions table, args []any) func(any) any {
	name := shortName(asText(args[0], "the name of the "+kind))
	f, has := functions[name]
	apply := func(input any) (_ any, err error) {
		defer catch(&err)
		given := &jinja.Call{Env: c.env, Args: append([]any{input}, args[1:]...), Named: c.extra}
		if !f.TakesUndefined {
			given.Args, given.Named = mapped(given.Args, settled), asDict(settled(c.extra), "")
		}
		return f.Run(given)
	}
	return func(input any) any {
		if !has {
			fail("the %s %q is not supported.%s", kind, name, text.Suggest(name, maps.Keys(functions)))
		}
		result, err := apply(input)
		if undefined, is := errors.AsType[*value.Undefined](err); is {
			return undefined
		} else if err != nil {
			fail("the %s %s: %w", kind, name, err)
		}
		return result
	}
}
