package cairn

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Dependency is a resource, a data source, a module, or a component's Context.
type Dependency interface{ nodes() []*node }

// Options are what the Option functions set. A transform may change them.
type Options struct {
	DependsOn []Dependency
	// Providers go by their local name, or by NAME.ALIAS for a module that expects one.
	Providers                                map[string]*Provider
	Protect                                  *bool
	RetainOnDelete, CreateBeforeDelete       bool
	Aliases, IgnoreChanges, ReplaceOnChanges []string
	// Import is a string, or an Output of one.
	Import any

	transforms []func(*Declaration)
}

// Option changes how something is managed. On a component, it holds for all that is in it.
type Option func(*Options)

func optionsOf(options []Option) Options {
	o := Options{Providers: map[string]*Provider{}}
	for _, option := range options {
		option(&o)
	}
	return o
}

// with lets the inner options win, and has their transforms run first.
func (o Options) with(inner Options) Options {
	providers := map[string]*Provider{}
	maps.Copy(providers, o.Providers)
	maps.Copy(providers, inner.Providers)
	return Options{
		DependsOn: slices.Concat(o.DependsOn, inner.DependsOn), Providers: providers, Protect: cmp.Or(inner.Protect, o.Protect),
		RetainOnDelete: o.RetainOnDelete || inner.RetainOnDelete, CreateBeforeDelete: o.CreateBeforeDelete || inner.CreateBeforeDelete,
		IgnoreChanges: slices.Concat(o.IgnoreChanges, inner.IgnoreChanges), ReplaceOnChanges: slices.Concat(o.ReplaceOnChanges, inner.ReplaceOnChanges),
		Aliases: inner.Aliases, Import: inner.Import, transforms: slices.Concat(inner.transforms, o.transforms),
	}
}

// DependsOn orders it after others, of which it uses no Output. A component counts with what it has so far.
func DependsOn(others ...Dependency) Option {
	return func(o *Options) { o.DependsOn = append(o.DependsOn, others...) }
}

// Protect refuses any plan that destroys it. The state remembers that, also without the declaration, until Protect(false) is applied.
func Protect(on bool) Option { return func(o *Options) { o.Protect = &on } }

// RetainOnDelete leaves the real object in place when it leaves the state.
func RetainOnDelete() Option { return func(o *Options) { o.RetainOnDelete = true } }

// CreateBeforeDelete makes a replacement before it deletes the old object.
func CreateBeforeDelete() Option { return func(o *Options) { o.CreateBeforeDelete = true } }

// Aliases are earlier names, or whole addresses. If it has no object yet, it takes that of the first alias that has one.
func Aliases(names ...string) Option {
	return func(o *Options) { o.Aliases = append(o.Aliases, names...) }
}

// IgnoreChanges takes paths such as `tags["Owner"]`, in the provider's names, or "*" for all.
func IgnoreChanges(paths ...string) Option {
	return func(o *Options) { o.IgnoreChanges = append(o.IgnoreChanges, paths...) }
}

// ReplaceOnChanges replaces it when one of the paths changes, even if the provider could update it.
func ReplaceOnChanges(paths ...string) Option {
	return func(o *Options) { o.ReplaceOnChanges = append(o.ReplaceOnChanges, paths...) }
}

// Import takes over an existing object, if the state has none.
func Import[ID string | Output[string]](id ID) Option { return func(o *Options) { o.Import = id } }

// WithProvider has a provider other than the default one manage it.
func WithProvider(p *Provider) Option { return WithProviderAs(p.node.Type, p) }

// WithProviderAs passes a provider to a module under a name such as "aws.peer".
func WithProviderAs(name string, p *Provider) Option {
	return func(o *Options) { o.Providers[name] = p }
}

// Declaration is what a transform may change.
type Declaration struct {
	// Kind is "resource", "data" or "module". Name is without those of its components.
	Kind, Type, Name string
	// Args has an Output[any] for each argument that is set, and takes any value. As gives one its type.
	Args    map[string]any
	Options Options
}

// Transform has a function change it before it is declared.
func Transform(f func(*Declaration)) Option {
	return func(o *Options) { o.transforms = append(o.transforms, f) }
}

// With returns the same context with more options, as for a transform of the whole stack.
func (c *Context) With(options ...Option) *Context {
	if optionsOf(options).Aliases != nil {
		c.program.fail(caller(), errors.New("aliases belong to a resource, a module or a component"))
	}
	with := c.Component("", options...)
	with.names = c.names
	return with
}
