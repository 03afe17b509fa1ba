package jinja

import "github.com/cairn-iac/cairn/internal/hosts/value"

// view is a value.Mapping as a template holds it. It keeps the entries that were made, so that a change to one shows.
type view struct {
	env     *Env
	source  value.Mapping
	entries map[string]any
}

// view evaluates the variables of a Mapping that is also a Scope within this run, where loops and secrets are noticed.
func (e *Env) view(source value.Mapping) *view {
	if scope, isScope := source.(Scope); isScope {
		e = e.withScope(scope)
	}
	return &view{e, source, map[string]any{}}
}

// entry may give a thunk.
func (v *view) entry(key any) (entry any, has bool) {
	name, isText := key.(string)
	if entry, has = v.entries[name]; has || !isText {
		return entry, has && isText
	}
	if scope, isScope := v.source.(Scope); isScope {
		entry, has = scope.Lookup(name)
	}
	if !has {
		var err error
		if entry, has, err = v.source.Get(name); err != nil {
			raise(err)
		}
	}
	if has {
		entry = v.env.lazy(entry, name)
		v.entries[name] = entry
	}
	return entry, has
}

func (v *view) Keys() []string { return v.source.Keys() }

// Get is for the library, which takes no thunks.
func (v *view) Get(key string) (entry any, has bool, err error) {
	err = v.env.run.attempt(func() {
		entry, has = v.entry(key)
		entry = v.env.run.settle(entry, true, 0)
	})
	return entry, has, err
}

func (v *view) dict() *value.Dict {
	d := value.NewDict()
	for _, key := range v.Keys() {
		if entry, has := v.entry(key); has {
			d.Set(key, entry)
		}
	}
	return d
}

// asDict takes a forced value.
func asDict(v any) (d *value.Dict, isDict bool) {
	if mapping, isView := v.(*view); isView {
		return mapping.dict(), true
	}
	d, isDict = v.(*value.Dict)
	return d, isDict
}

// allVariables is the global vars.
type allVariables struct{ Scope }

func (a allVariables) Keys() []string { return a.Names() }

// Get is asked only for what Lookup lacks.
func (allVariables) Get(string) (any, bool, error) { return nil, false, nil }
