package cairn

import (
	"errors"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// Context is where things are declared: the stack, a component, or the inside of a ForEach.
type Context struct {
	program *program
	parent  *Context
	// names has the present one first, and then what the aliases of components make of it.
	names     []prefix
	inherited Options
	loop      int
	members   []*node
}

// prefix goes before a name. Its module is set only in an alias for what was HCL.
type prefix struct{ module, text string }

// Stack returns the workspace's name.
func (c *Context) Stack() string { return c.program.start.Stack }

// Export makes a value an output of the stack. One that holds a secret is a secret.
func (c *Context) Export(name string, value any) {
	c.program.add(&node{program: c.program, Node: protocol.Node{Kind: protocol.Output, Name: name, Value: lift(value), Loop: c.loop, At: caller()}})
}

func (c *Context) prefixes() []prefix {
	if c.names == nil {
		return []prefix{{}}
	}
	return c.names
}

// Component returns a context whose declarations get the name and an underscore before their own, and the options.
// DependsOn takes it for all of them. Its aliases are its earlier names, or the addresses of modules.
func (c *Context) Component(name string, options ...Option) *Context {
	own := optionsOf(options)
	if own.Import != nil {
		c.program.fail(caller(), errors.New("a component cannot have the option import"))
	}
	child := &Context{program: c.program, parent: c, inherited: c.inherited.with(own), loop: c.loop}
	child.inherited.Aliases = nil
	for _, outer := range c.prefixes() {
		for _, name := range append([]string{name}, own.Aliases...) {
			if strings.Contains(name, ".") {
				child.names = append(child.names, prefix{module: name + "."})
			} else {
				child.names = append(child.names, prefix{outer.module, outer.text + name + "_"})
			}
		}
	}
	return child
}

func (c *Context) nodes() []*node {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	return slices.Clone(c.members)
}

func (c *Context) enrol(n *node) {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	for ; c != nil; c = c.parent {
		c.members = append(c.members, n)
	}
}

// aliasesOf gives each of a declaration's names each of its components'.
func (c *Context) aliasesOf(d *Declaration) (aliases []string) {
	kind := map[string]string{protocol.Resource: d.Type, protocol.Module: protocol.Module}[d.Kind]
	if kind == "" {
		return d.Options.Aliases
	}
	for _, outer := range c.prefixes() {
		for _, name := range append([]string{d.Name}, d.Options.Aliases...) {
			if !strings.Contains(name, ".") {
				name = outer.module + kind + "." + outer.text + name
			}
			if !slices.Contains(aliases, name) {
				aliases = append(aliases, name)
			}
		}
	}
	// Its own name as an alias can only mean that it has moved into the component.
	if c.names != nil && slices.Contains(d.Options.Aliases, d.Name) {
		aliases = append(aliases, kind+"."+d.Name)
	}
	return aliases[1:]
}

// ForEach declares what body does once for each entry of a map. Body runs once, at once, and stands for them all.
// While the keys are unknown, the plan defers what it declares.
func ForEach[T, R any](ctx *Context, over Output[map[string]T], body func(ctx *Context, key Output[string], value Output[T]) Output[R]) Output[map[string]R] {
	loop := &node{program: ctx.program, Node: protocol.Node{Kind: protocol.Loop, Value: over.expression, Loop: ctx.loop, At: caller()}}
	ctx.program.add(loop)
	inside := &Context{program: ctx.program, parent: ctx, names: ctx.names, inherited: ctx.inherited, loop: loop.number}
	result := body(inside, Output[string]{reference{loop, []any{"key"}}}, Output[T]{reference{loop, []any{"value"}}})
	gather := &node{program: ctx.program, Node: protocol.Node{Kind: protocol.Gather, Value: result.expression, Loop: loop.number, At: loop.At}}
	ctx.program.add(gather)
	return Output[map[string]R]{reference{node: gather}}
}

// ForEachString is ForEach for a list of strings that all differ.
func ForEachString[R any](ctx *Context, over Output[[]string], body func(ctx *Context, key Output[string]) Output[R]) Output[map[string]R] {
	return ForEach(ctx, As[map[string]string](over), func(ctx *Context, key, _ Output[string]) Output[R] { return body(ctx, key) })
}
