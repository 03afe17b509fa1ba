package jinja

import "github.com/cairn-iac/cairn/internal/hosts/value"

// global returns nil if there is none of that name.
func global(name string) any {
	switch name {
	case "omit":
		return value.Omit{}
	case "range":
		return function(makeRange)
	case "dict":
		return function(func(c *invocation) any { return c.update(value.NewDict()) })
	case "namespace":
		return function(func(c *invocation) any { return &namespace{c.update(value.NewDict())} })
	case "cycler":
		return function(makeCycler)
	case "joiner":
		return function(makeJoiner)
	case "lookup", "query", "q":
		return function(func(c *invocation) any { return lookup(c, name != "lookup") })
	case "now":
		return function(now)
	case "undef":
		return function(undef)
	case "lipsum":
		return unsupported(name)
	}
	return nil
}

func unsupported(name string) function {
	return func(*invocation) any {
		fail("%s() is not supported", name)
		return nil
	}
}

func undef(c *invocation) any {
	if hint := c.bind("undef", 0, "hint")[0]; truth(hint) {
		return &value.Undefined{Reason: c.str(hint)}
	}
	return undefinedf("Mandatory variable has not been overridden")
}

func makeRange(c *invocation) any {
	a := c.bind("range", 1, "start", "stop", "step")
	if len(c.args) == 1 {
		a[0], a[1] = 0, a[0]
	}
	start, stop, step := asInteger(a[0]), asInteger(a[1]), optionalInteger(a[2], 1)
	if step == 0 {
		fail("the step of a range cannot be zero")
	}
	count := max(0, -integerArithmetic("//", integerArithmetic("-", start, stop), step))
	checkItems(count)
	numbers := &value.List{Items: make([]any, count)}
	for i := range count {
		numbers.Items[i] = start + i*step
	}
	return numbers
}

type namespace struct{ entries *value.Dict }

func (n *namespace) attribute(name string) (any, bool) { return n.entries.Lookup(name) }

type cycler struct {
	items []any
	pos   int
}

func makeCycler(c *invocation) any {
	if len(c.args) == 0 || c.named.Len() > 0 {
		fail("cycler needs items, without names")
	}
	return &cycler{items: c.args}
}

func (y *cycler) attribute(name string) (any, bool) {
	switch name {
	case "current":
		return y.items[y.pos], true
	case "next", "reset":
		return function(func(c *invocation) (current any) {
			if c.bind(name, 0); name == "reset" {
				y.pos = 0
			} else {
				current, y.pos = y.items[y.pos], (y.pos+1)%len(y.items)
			}
			return current
		}), true
	}
	return nil, false
}

func makeJoiner(c *invocation) any {
	separator := c.bind("joiner", 0, "sep")[0]
	if separator == nil {
		separator = ", "
	}
	var next any = ""
	return function(func(c *invocation) (current any) {
		c.bind("a joiner", 0)
		current, next = next, separator
		return current
	})
}
