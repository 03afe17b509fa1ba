package jinja

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type macro struct {
	*macroExpr
	closure *frame
}

func (e *macroExpr) eval(f *frame) any { return &macro{e, f} }

func (m *macro) attribute(name string) (any, bool) {
	v, has := map[string]any{
		"name": m.name, "arguments": value.Tuple(value.NewList(m.parameters...).Items),
		"catch_varargs": m.usesVarargs, "catch_kwargs": m.usesKwargs, "caller": m.usesCaller,
	}[name]
	return v, has
}

func (m *macro) call(c *invocation) any {
	f, named := m.closure.inner(), c.named.Clone()
	take := func(name string) (any, bool) {
		v, has := named.Lookup(name)
		if named.Delete(name); !has {
			v = undefinedf("the macro %s was given no %s", m.name, name)
		}
		return v, has
	}
	var missing []int
	for i, name := range m.parameters {
		if i < len(c.args) {
			f.set(name, c.args[i])
			continue
		}
		v, has := take(name)
		if f.set(name, v); !has && m.defaults[i] != nil {
			missing = append(missing, i)
		}
	}
	if m.usesCaller && !slices.Contains(m.parameters, "caller") {
		caller, _ := take("caller")
		f.set("caller", caller)
	}
	if m.usesKwargs {
		f.set("kwargs", named)
	} else if named.Len() > 0 {
		fail("the macro %s takes no further argument %s", m.name, value.Repr(named.Keys()[0]))
	}
	if extra := c.args[min(len(c.args), len(m.parameters)):]; m.usesVarargs {
		f.set("varargs", value.Tuple(extra))
	} else if len(extra) > 0 {
		fail("the macro %s takes at most %d arguments", m.name, len(m.parameters))
	}
	// A default may use the other parameters, and even call the macro.
	f.enter()
	for _, i := range missing {
		f.set(m.parameters[i], m.defaults[i].eval(f))
	}
	f.leave()
	return f.capture(m.body)
}
