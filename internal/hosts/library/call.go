package library

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// call has the arguments of one use by their parameters' names.
type call struct {
	env   *jinja.Env
	input any
	named map[string]any
	// rest and extra have what * and ** took.
	rest  []any
	extra *value.Dict
}

type failure struct{ error }

func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// define makes a filter or a test. Its parameters, after the input, are names with spaces between.
// A name with ? is optional, those after | or * can only be given by name, * takes other arguments, and ** other names.
func define(parameters string, run func(*call) any) jinja.Func {
	s := parseSignature(parameters)
	return jinja.Func{Run: func(given *jinja.Call) (result any, err error) {
		defer catch(&err)
		c := s.bind(given.Env, given.Args[1:], given.Named)
		c.input = given.Args[0]
		return run(c), nil
	}}
}

// lookup makes a lookup, whose terms are in rest and whose options are all optional.
func lookup(options string, run func(*call) []any) jinja.Func {
	s := parseSignature("* " + options)
	s.required = nil
	return jinja.Func{Run: func(given *jinja.Call) (result any, err error) {
		defer catch(&err)
		return list(run(s.bind(given.Env, given.Args, given.Named))), nil
	}}
}

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.error
	default:
		panic(caught)
	}
}

// open lets any argument be or hold something undefined.
func open(f jinja.Func) jinja.Func {
	f.TakesUndefined = true
	return f
}

// shallow lets arguments hold something undefined, which matters only if f comes to use it.
func shallow(f jinja.Func) jinja.Func {
	return open(jinja.Func{Run: func(c *jinja.Call) (any, error) {
		if undefined, is := c.Args[0].(*value.Undefined); is {
			return undefined, nil
		}
		result, err := f.Run(c)
		if undefined, is := errors.AsType[*value.Undefined](err); is {
			return undefined, nil
		}
		return result, err
	}})
}

type signature struct {
	names, required       []string
	positional            int
	takesRest, takesExtra bool
}

func parseSignature(parameters string) (s signature) {
	byNameOnly := false
	for word := range strings.FieldsSeq(parameters) {
		switch name, isOptional := strings.CutSuffix(word, "?"); word {
		case "**":
			s.takesExtra = true
		case "*", "|":
			s.takesRest, byNameOnly = word == "*", true
		default:
			s.names = append(s.names, name)
			if !isOptional {
				s.required = append(s.required, name)
			}
			if !byNameOnly {
				s.positional++
			}
		}
	}
	return s
}

func (s signature) bind(env *jinja.Env, args []any, named *value.Dict) *call {
	c := &call{env: env, named: map[string]any{}, extra: &value.Dict{}}
	count := min(len(args), s.positional)
	if c.rest = args[count:]; len(c.rest) > 0 && !s.takesRest {
		fail("it takes at most %d arguments without a name, and was given %d", s.positional, len(args))
	}
	for i, arg := range args[:count] {
		c.named[s.names[i]] = arg
	}
	for key, arg := range named.All() {
		switch name := value.Str(key); {
		case c.has(name):
			fail("the argument %q is given twice", name)
		case slices.Contains(s.names, name):
			c.named[name] = arg
		case s.takesExtra:
			c.extra.Set(name, arg)
		default:
			fail("the argument %q is not supported.%s", name, text.Suggest(name, slices.Values(s.names)))
		}
	}
	for _, name := range s.required {
		if !c.has(name) {
			fail("the argument %q is missing", name)
		}
	}
	return c
}

func (c *call) has(name string) bool {
	_, has := c.named[name]
	return has
}

// get returns nil for an argument that is not given.
func (c *call) get(name string) any { return c.named[name] }

func (c *call) or(name string, otherwise any) any {
	if c.has(name) {
		return c.named[name]
	}
	return otherwise
}

func (c *call) flag(name string, otherwise bool) bool { return truth(c.or(name, otherwise)) }

// text, like integer, takes none for an argument that is not given.
func (c *call) text(name, otherwise string) string {
	if c.get(name) == nil {
		return otherwise
	}
	return asText(c.get(name), name)
}

func (c *call) integer(name string, otherwise int) int {
	if c.get(name) == nil {
		return otherwise
	}
	return asInteger(c.get(name), name)
}

// choice returns the first of choices for an argument that is not given.
func (c *call) choice(name string, choices ...string) string {
	chosen := c.text(name, choices[0])
	if !slices.Contains(choices, chosen) {
		fail("%s must be one of %s", name, value.Repr(value.NewList(choices...)))
	}
	return chosen
}

// str is the input as text, whatever its type.
func (c *call) str() string { return value.Str(c.input) }

func (c *call) inputText() string { return asText(c.input, "the input") }

func (c *call) items() []any { return iterate(c.input) }

// all returns the input and the rest.
func (c *call) all() []any { return append([]any{c.input}, c.rest...) }
