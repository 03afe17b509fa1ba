package jinja

import (
	"math"
	"math/bits"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// method is called with an argument for each of its parameters, unless it takes any.
type method[T any] struct {
	parameters []string
	required   int
	takesAny   bool
	run        func(c *invocation, self T, args []any) any
}

type methods[T any] map[string]*method[T]

// define takes the parameters' names with spaces between. One that ends in ? is optional, and * stands for any arguments.
func define[T any](signature string, run func(*invocation, T, []any) any) *method[T] {
	parameters := strings.Fields(strings.ReplaceAll(signature, "?", ""))
	return &method[T]{parameters, len(parameters) - strings.Count(signature, "?"), signature == "*", run}
}

func (all methods[T]) bind(self T, name string) (any, bool) {
	m := all[name]
	if m == nil {
		return nil, false
	}
	return function(func(c *invocation) any {
		if m.takesAny {
			return m.run(c, self, c.args)
		}
		return m.run(c, self, c.bind(name, m.required, m.parameters...))
	}), true
}

// attributeOf returns what Python's getattr would. A method that is not supported exists, and fails when it is called.
func attributeOf(of any, name string) (any, bool) {
	switch of := of.(type) {
	case object:
		return of.attribute(name)
	case string:
		switch name {
		case "encode", "translate", "maketrans":
			return unsupported("str." + name), true
		case "format":
			return function(func(c *invocation) any { return c.format(of) }), true
		case "format_map":
			return function(func(c *invocation) any { return (&invocation{c.frame, nil, c.update(value.NewDict())}).format(of) }), true
		}
		return textMethods().bind(of, name)
	case *value.List:
		return listMethods().bind(of, name)
	case value.Tuple:
		if name == "index" || name == "count" {
			return listMethods().bind(&value.List{Items: of}, name)
		}
	case *value.Dict:
		return dictMethods().bind(of, name)
	case *view:
		switch name {
		case "get":
			return function(func(c *invocation) any { return c.get(of, c.bind(name, 1, "key", "default")) }), true
		case "keys", "values", "items", "copy":
			return dictMethods().bind(of.dict(), name)
		case "update", "setdefault", "pop", "popitem", "clear":
			return unsupported("changing hostvars or vars with " + name), true
		}
	case int:
		if name == "bit_length" {
			return nullary(name, bits.Len(uint(max(of, -of)))), true
		}
	case float64:
		if name == "is_integer" {
			return nullary(name, math.Mod(of, 1) == 0), true
		}
	}
	return nil, false
}

func nullary(name string, result any) function {
	return func(c *invocation) any {
		c.bind(name, 0)
		return result
	}
}
