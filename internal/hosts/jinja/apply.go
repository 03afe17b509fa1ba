package jinja

import (
	"errors"
	"fmt"
)

// looksInside is false for those that are given lists and dicts with their entries not yet evaluated.
// So a variable may ask whether the dict that it is in is defined, and an entry that would fail does no harm until it is used.
func (u use) looksInside() bool {
	switch u.name {
	case "default", "d", "mandatory", "ternary", "type_debug", "length", "count", "first", "last", "list":
		return u.kind != "filter"
	case "defined", "undefined", "none", "mapping", "sequence", "iterable", "string", "number", "boolean", "callable":
		return u.kind != "test"
	}
	return true
}

// usesOnlyAttribute is true if the items of the input are reached through Attribute alone, which evaluates just what it returns.
func (c *invocation) usesOnlyAttribute(u use) bool {
	switch u.name {
	case "attr":
		return !isData(force(c.args[0]))
	case "map":
		return u.kind == "filter" && len(c.args) == 1 && force(c.named.Get("attribute")) != nil
	}
	return u.kind == "filter" && (u.name == "selectattr" || u.name == "rejectattr") && len(c.args) > 1 && force(c.args[1]) != nil
}

// handsOn is true for an argument that is at most returned, so that one that fails does no harm unless it is chosen.
func (u use) handsOn(position int) bool {
	return u.kind == "filter" && ((position == 1 && (u.name == "default" || u.name == "d")) || (position > 0 && position < 3 && u.name == "ternary"))
}

// postponed gives a thunk for a failure, which is raised only if the value is used.
type postponed struct {
	expr
	// anyFailure takes in more than those of the library. It is not for an expression that may be there for what it changes.
	anyFailure bool
}

func (e postponed) eval(f *frame) (v any) {
	err := f.attempt(func() { v = e.expr.eval(f) })
	if err == nil {
		return v
	}
	_, isLimit := errors.AsType[limitError](err)
	if _, ofLibrary := errors.AsType[libraryError](err); isLimit || (!ofLibrary && !e.anyFailure) {
		raise(err)
	}
	return &thunk{env: f.env, raw: failure{err}}
}

// libraryError is from a filter, a test or a lookup.
type libraryError struct{ error }

func (e libraryError) Unwrap() error { return e.error }

func (e *applyExpr) eval(f *frame) any {
	function := f.env.Library.find(e.kind, e.name)
	c := e.evaluate(f)
	if _, isBlank := force(c.args[0]).(blank); isBlank && (e.name == "defined" || e.name == "undefined") {
		c.args[0] = undefinedf("an inline if is false and has no else")
	}
	return f.leniently(func() any { return f.made(c.apply(e.use, function)) })
}

func (c *invocation) apply(u use, f Func) any {
	for i, arg := range c.args {
		if !f.TakesUndefined || !u.handsOn(i) {
			c.args[i] = c.prepare(arg, f, u.looksInside() && (i > 0 || !c.usesOnlyAttribute(u)))
		}
	}
	for name, arg := range c.named.All() {
		c.named.Set(name, c.prepare(arg, f, u.looksInside()))
	}
	result, err := f.Run(&Call{c.env, c.args, c.named})
	if placed, isPlaced := errors.AsType[*placedError](err); isPlaced {
		raise(libraryError{placed})
	} else if err != nil {
		raise(libraryError{fmt.Errorf("the %s %s failed: %w", u.kind, u.name, err)})
	}
	return result
}

func (r *run) prepare(arg any, f Func, isDeep bool) any {
	arg = force(arg)
	if _, isBlank := arg.(blank); isBlank || isDeep {
		return r.settle(arg, f.TakesUndefined, 0)
	} else if f.TakesUndefined {
		return arg
	} else if mapping, isView := arg.(*view); isView {
		return mapping.dict()
	}
	return defined(arg)
}
