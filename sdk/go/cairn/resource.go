package cairn

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// Resource is a declared resource, data source or module. The types that cairn sdk generate writes are built on it.
type Resource struct{ node *node }

func (r *Resource) nodes() []*node { return []*node{r.node} }

// Attribute returns one of a resource's attributes, or a module's outputs.
func Attribute[T any](r *Resource, name string) Output[T] {
	return Output[T]{reference{r.node, []any{name}}}
}

// NewResource declares a resource of any type. Its arguments are a map or a struct, with nested blocks as values.
func NewResource(ctx *Context, typeName, name string, args any, options ...Option) *Resource {
	return ctx.declare(protocol.Resource, typeName, name, args, options, true)
}

// NewData declares a data source, whose arguments may be Outputs.
func NewData(ctx *Context, typeName, name string, args any, options ...Option) *Resource {
	return ctx.declare(protocol.Data, typeName, name, args, options, true)
}

// NewModule calls one of the HCL modules that the program block of cairn.hcl names.
func NewModule(ctx *Context, module, name string, args any, options ...Option) *Resource {
	return ctx.declare(protocol.Module, module, name, args, options, true)
}

// Lookup reads a data source at once, and returns its attributes as plain values. The sensitive ones are left out.
func Lookup[T any](ctx *Context, typeName string, args any, options ...Option) (result T, err error) {
	// It is read now, so it cannot wait for what its component waits for.
	now := ctx.With()
	now.inherited.DependsOn = nil
	n, p := now.declare(protocol.Data, typeName, "lookup", args, options, false).node, ctx.program
	p.mu.Lock()
	failed := p.failure
	p.mu.Unlock()
	if failed != nil {
		return result, failed
	}
	data, err := p.lookUp(n)
	if err == nil {
		result, err = decodeAs[T](data)
	}
	if err != nil {
		return result, &failure{err, n.At}
	}
	return result, nil
}

// Provider is a provider's settings.
type Provider struct{ node *node }

// NewProvider declares settings for the provider of a local name. Those named "default" serve all that names no others.
func NewProvider(ctx *Context, provider, name string, args any) *Provider {
	if name != protocol.DefaultProvider {
		name = ctx.prefixes()[0].text + name
	} else if ctx.names != nil {
		ctx.program.fail(caller(), errors.New("a default provider serves the whole stack, so a component cannot declare one"))
	}
	n := &node{program: ctx.program, Node: protocol.Node{Kind: protocol.Provider, Type: provider, Name: name, Value: lift(args), Loop: ctx.loop, At: caller()}}
	ctx.program.add(n)
	return &Provider{n}
}

func (c *Context) declare(kind, typeName, name string, args any, options []Option, isMember bool) *Resource {
	n := &node{program: c.program, Node: protocol.Node{At: caller(), Loop: c.loop}}
	own, inherited := optionsOf(options), c.inherited
	if kind == protocol.Data {
		inherited = Options{DependsOn: inherited.DependsOn, Providers: inherited.Providers, transforms: inherited.transforms}
	}
	d := &Declaration{Kind: kind, Type: typeName, Name: name, Args: map[string]any{}, Options: inherited.with(own)}
	if local, _, _ := strings.Cut(typeName, "_"); kind != protocol.Module {
		if d.Options.Providers = own.Providers; len(own.Providers) == 0 && inherited.Providers[local] != nil {
			d.Options.Providers[local] = inherited.Providers[local]
		}
	}
	switch given := lift(args).(type) {
	case nil:
	case invalid:
		c.program.fail(n.At, given.error)
	case map[string]any:
		for name, value := range given {
			d.Args[name] = Output[any]{value}
		}
	default:
		c.program.fail(n.At, errors.New("the arguments must be a map or a struct"))
	}
	for _, transform := range d.Options.transforms {
		transform(d)
	}
	c.fill(n, d)
	if c.program.add(n); isMember {
		c.enrol(n)
	}
	return &Resource{n}
}

func (c *Context) fill(n *node, d *Declaration) {
	o := d.Options
	n.Kind, n.Type, n.Name, n.Value, n.Import = d.Kind, d.Type, c.prefixes()[0].text+d.Name, lift(d.Args), lift(o.Import)
	n.Protect, n.RetainOnDelete, n.CreateBeforeDelete = o.Protect, o.RetainOnDelete, o.CreateBeforeDelete
	n.Aliases, n.IgnoreChanges, n.ReplaceOnChanges, n.Providers = c.aliasesOf(d), o.IgnoreChanges, o.ReplaceOnChanges, map[string]int{}
	used := []*node{}
	for _, other := range o.DependsOn {
		for _, member := range other.nodes() {
			n.DependsOn, used = append(n.DependsOn, member.number), append(used, member)
		}
	}
	for name, provider := range o.Providers {
		n.Providers[name], used = provider.node.number, append(used, provider.node)
	}
	if slices.ContainsFunc(used, func(other *node) bool { return other.program != c.program }) {
		c.program.fail(n.At, errors.New("this uses something that another run has declared"))
	}
}

// StackReferenceArgs say where another stack's state is. Set one of Dir, Stack and Backend.
type StackReferenceArgs struct {
	// Dir is the folder of a stack with a local state, and Stack the TEAM/NAME of one on the team server.
	Dir, Stack string
	Backend    string
	Config     map[string]any
	// Workspace is this stack's, if it is empty.
	Workspace string
}

// NewStackReference returns another stack's outputs, to be taken with Field. Its secrets stay secret.
func NewStackReference(ctx *Context, name string, args StackReferenceArgs) Output[map[string]any] {
	if len(slices.DeleteFunc([]string{args.Dir, args.Stack, args.Backend}, func(s string) bool { return s == "" })) != 1 {
		ctx.program.fail(caller(), errors.New("a stack reference takes one of Dir, Stack and Backend"))
	}
	if args.Dir != "" {
		args.Backend, args.Config = "local", map[string]any{"path": args.Dir + "/terraform.tfstate", "workspace_dir": args.Dir + "/terraform.tfstate.d"}
	} else if args.Stack != "" {
		args.Backend, args.Config = "cairn", map[string]any{"stack": args.Stack}
	}
	given := map[string]any{"backend": args.Backend, "config": args.Config, "workspace": cmp.Or(args.Workspace, ctx.Stack())}
	return Attribute[map[string]any](NewData(ctx, "terraform_remote_state", name, given), "outputs")
}
