package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// thunk is a variable, or a part of one, as it is written. Forcing it evaluates one level into a copy that the template may change.
// Any list, tuple or dict that a template holds may have thunks in it.
type thunk struct {
	env *Env
	raw any
	// name is that of the variable, for messages.
	name     string
	result   any
	isForced bool
	// parts are the entries of a dict that were taken before it was copied.
	parts *value.Dict
}

// lazy wraps what needs evaluating or copying.
func (e *Env) lazy(raw any, name string) any {
	switch v := raw.(type) {
	case value.Template:
		if !inline.marksUp(v.Text) {
			return v.Text
		}
	case value.Secret, *value.List, value.Tuple, *value.Dict, value.Mapping:
	default:
		return raw
	}
	return &thunk{env: e, raw: raw, name: name}
}

func force(v any) any {
	t, isThunk := v.(*thunk)
	if !isThunk {
		return v
	} else if !t.isForced {
		t.result, t.isForced = t.evaluate(), true
	}
	return t.result
}

func (t *thunk) evaluate() any {
	switch raw := t.raw.(type) {
	case value.Template:
		return t.env.run.leniently(func() any { return t.render(raw) })
	case value.Secret:
		return t.open(raw)
	case failure:
		raise(raw.error)
	case *value.Dict:
		t.env.run.spend(raw.Len() * stepCost)
		copied := raw.Clone()
		for key, entry := range raw.All() {
			part, wasTaken := t.parts.Lookup(key)
			if !wasTaken {
				part = t.env.lazy(entry, t.name)
			}
			copied.Set(key, part)
		}
		return copied
	case value.Mapping:
		return t.env.view(raw)
	}
	items, _ := value.Items(t.raw)
	t.env.run.spend(len(items))
	copied := make([]any, len(items))
	for i, item := range items {
		copied[i] = t.env.lazy(item, t.name)
	}
	return sameKind(t.raw, copied)
}

func sameKind(sequence any, items []any) any {
	if _, isTuple := sequence.(value.Tuple); isTuple {
		return value.Tuple(items)
	}
	return &value.List{Items: items}
}

// part takes an entry of a dict without copying the dict, which may be as large as a host's facts.
func (t *thunk) part(key any) (any, bool) {
	raw, _ := t.raw.(*value.Dict)
	entry, has := raw.Lookup(key)
	if t.isForced || !has {
		return nil, false
	} else if part, wasTaken := t.parts.Lookup(key); wasTaken {
		return part, true
	}
	part := t.env.lazy(entry, t.name)
	if _, isThunk := part.(*thunk); isThunk {
		if t.parts == nil {
			t.parts = value.NewDict()
		}
		t.parts.Set(key, part)
	}
	return part, true
}

// render must be called within attempt, which undoes what it does to the run.
func (t *thunk) render(source value.Template) any {
	r := t.env.run
	if source.At.File != "" {
		r.at = source.At
	}
	for i, outer := range r.active {
		if outer.env == t.env && outer.raw == t.raw {
			var names []string
			for _, link := range append(r.active[i+1:], t) {
				names = append(names, link.name)
			}
			exceed("variables refer to each other in a loop: %s uses %s", t.name, strings.Join(names, ", which uses "))
		}
	}
	r.active = append(r.active, t)
	return t.env.render(parse(source.Text, &inline, r.at, false), source.Text, "")
}
