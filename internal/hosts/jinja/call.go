package jinja

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type callable interface{ call(*invocation) any }

type function func(*invocation) any

func (f function) call(c *invocation) any { return f(c) }

// invocation has arguments that are thunks only if it is of a macro, a filter or a test.
type invocation struct {
	*frame
	args  []any
	named *value.Dict
}

func (a *arguments) evaluate(f *frame) *invocation {
	f.spend(stepCost)
	c := &invocation{frame: f, args: f.evalAll(a.positional)}
	if a.spread != nil {
		c.args = append(c.args, iterate(a.spread.eval(f))...)
	}
	c.named = &value.Dict{}
	for i, v := range f.evalAll(a.named) {
		c.addNamed(a.names[i], v)
	}
	if a.spreadNamed != nil {
		extra, isDict := asDict(defined(a.spreadNamed.eval(f)))
		if !isDict {
			fail("what follows ** must be a dict")
		}
		for name, v := range extra.All() {
			c.addNamed(asText(name, "the name of an argument"), v)
		}
	}
	return c
}

func (c *invocation) addNamed(name string, v any) {
	if c.named.Has(name) {
		fail("the argument %s is given twice", name)
	}
	c.named.Set(name, v)
}

// eval gives something undefined, rather than failing, if the call uses that.
func (e *callExpr) eval(f *frame) any {
	callee := force(e.callee.eval(f))
	c := e.evaluate(f)
	target, isCallable := callee.(callable)
	if isUndefined(callee) {
		return callee
	} else if !isCallable {
		fail("a value of the type %s cannot be called", typeName(callee))
	}
	return f.leniently(func() any {
		if _, isMacro := callee.(*macro); !isMacro {
			for i, arg := range c.args {
				c.args[i] = defined(arg)
			}
			for name, arg := range c.named.All() {
				c.named.Set(name, defined(arg))
			}
		}
		return f.made(target.call(c))
	})
}

// bind returns an argument for each parameter, which is nil if it was left out.
func (c *invocation) bind(name string, required int, parameters ...string) []any {
	if len(c.args) > len(parameters) {
		fail("%s takes at most %d arguments", name, len(parameters))
	}
	bound := make([]any, len(parameters))
	copy(bound, c.args)
	for key, v := range c.named.All() {
		i := slices.Index(parameters, value.Str(key))
		if i < len(c.args) {
			fail("%s takes no further argument %s", name, key)
		}
		bound[i] = v
	}
	for _, parameter := range parameters[min(len(c.args), required):required] {
		if !c.named.Has(parameter) {
			fail("%s needs the argument %s", name, parameter)
		}
	}
	return bound
}

func asText(v any, what string) string {
	text, isText := defined(v).(string)
	if !isText {
		fail("%s must be text, and has the type %s", what, typeName(force(v)))
	}
	return text
}

func asInteger(v any) int {
	n, isInteger := integer(defined(v))
	if !isInteger {
		fail("an integer is needed in place of a value of the type %s", typeName(force(v)))
	}
	return n
}

func optionalInteger(v any, usual int) int {
	if v == nil {
		return usual
	}
	return asInteger(v)
}
