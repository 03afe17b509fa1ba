package jinja

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// looksInside is false for those that are given lists and dicts with their entries not yet evaluated.
// So a variable may ask whether the dict that it is in is defined, and an entry that would fail does no harm until it is used.
func (u use) looksInside() bool {
	switch u.name {
	case "default", "d", "mandatory", "ternary", "type_debug", "length", "count", "first", "last":
		return u.kind != "filter"
	case "defined", "undefined", "none", "mapping", "sequence", "iterable", "string", "number", "boolean":
		return u.kind != "test"
	}
	return true
}

func (e *applyExpr) eval(f *frame) any {
	function := f.env.Library.find(e.kind, e.name)
	c := e.evaluate(f)
	if _, isBlank := c.args[0].(blank); isBlank && (e.name == "defined" || e.name == "undefined") {
		c.args[0] = undefinedf("an inline if is false and has no else")
	}
	return f.leniently(func() any { return f.made(c.apply(e.use, function)) })
}

func (c *invocation) apply(u use, f Func) any {
	prepare := func(arg any) any {
		if _, isBlank := arg.(blank); isBlank || u.looksInside() {
			return c.settle(arg, f.TakesUndefined, 0)
		} else if f.TakesUndefined {
			return arg
		} else if mapping, isView := arg.(*view); isView {
			return mapping.dict()
		}
		return defined(arg)
	}
	for i, arg := range c.args {
		c.args[i] = prepare(arg)
	}
	for name, arg := range c.named.All() {
		c.named.Set(name, prepare(arg))
	}
	result, err := f.Run(&Call{c.env, c.args, c.named})
	if placed, isPlaced := errors.AsType[*placedError](err); isPlaced {
		raise(placed)
	} else if err != nil {
		raise(fmt.Errorf("the %s %s failed: %w", u.kind, u.name, err))
	}
	return result
}

func lookup(c *invocation, wantsList bool) any {
	if len(c.args) == 0 {
		fail("a lookup needs a name")
	}
	u := use{kind: "lookup", name: shortName(asText(c.args[0], "the name of a lookup"))}
	function, policy := c.env.Library.find(u.kind, u.name), c.named.Get("errors")
	if wantsList = wantsList || truth(c.named.Get("wantlist")); policy != nil && !c.contains(value.Tuple{"strict", "warn", "ignore"}, policy) {
		fail("errors must be strict, warn or ignore")
	}
	c.args = c.args[1:]
	c.named.Delete("wantlist")
	c.named.Delete("errors")
	var result any
	if err := c.attempt(func() { result = c.apply(u, function) }); err != nil {
		_, isLimit := errors.AsType[limitError](err)
		if _, isUndefined := errors.AsType[*value.Undefined](err); isLimit || isUndefined || policy == nil || policy == "strict" {
			raise(err)
		} else if policy == "warn" && c.env.Warn != nil {
			c.env.Warn(err.Error())
		}
		if result = nil; wantsList {
			result = &value.List{}
		}
	}
	items, isList := value.Items(result)
	if !isList || wantsList || len(items) == 0 {
		return result
	} else if len(items) == 1 {
		return items[0]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var isText bool
		if texts[i], isText = item.(string); !isText {
			return result
		}
	}
	return strings.Join(texts, ",")
}
