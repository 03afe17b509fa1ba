package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// object is one of the evaluator's own, such as loop or a namespace.
type object interface {
	attribute(name string) (v any, has bool)
}

// Attribute is v[key], or else v.key. It gives an *value.Undefined if there is neither.
// Within a filter, a failure to evaluate what it finds ends the filter, since as a result that would pass for something undefined.
func Attribute(v, key any) any {
	if mapping, isMapping := v.(value.Mapping); isMapping {
		if _, isView := v.(*view); !isView {
			return attributeOutsideRun(mapping, key)
		}
	}
	found := force(item(force(v), key))
	if !isData(found) {
		return found
	}
	return new(run).settle(found, true, 0)
}

func attributeOutsideRun(mapping value.Mapping, key any) any {
	entry, has, err := mapping.Get(value.Str(key))
	if err != nil {
		return &value.Undefined{Reason: err.Error()}
	} else if !has {
		return lacks(mapping, key)
	}
	return entry
}

func (e attributeExpr) eval(f *frame) any {
	of := e.of.eval(f)
	if t, isThunk := of.(*thunk); isThunk && dictMethods()[e.name] == nil {
		if part, has := t.part(e.name); has {
			return part
		}
	}
	of = force(of)
	if v, has := attributeOf(of, e.name); has {
		return v
	} else if v, has := entryOf(of, e.name); has {
		return v
	}
	return lacks(of, e.name)
}

func (e itemExpr) eval(f *frame) any {
	of, key := e.of.eval(f), force(e.key.eval(f))
	if !isPlain(key) {
		if isUndefined(force(of)) {
			return of
		}
		key = f.settle(key, false, 0)
	} else if t, isThunk := of.(*thunk); isThunk {
		if part, has := t.part(key); has {
			return part
		}
	}
	found := item(force(of), key)
	if _, isWritten := e.key.(literal); f.secrets > 0 && !isWritten && isUndefined(found) && !isUndefined(force(of)) {
		return undefinedf("object of type '%s' has no such attribute, whose name may be a secret", typeName(force(of)))
	}
	return found
}

func item(of, key any) any {
	if v, has := entryOf(of, key); has {
		return v
	} else if name, isText := key.(string); isText {
		if v, has := attributeOf(of, name); has {
			return v
		}
	}
	return lacks(of, key)
}

func lacks(of, key any) any {
	if isUndefined(of) {
		return of
	} else if name, _ := key.(string); strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") && typeName(of) != "dict" {
		fail("Python's attribute %s is not supported", name)
	}
	return undefinedf("object of type '%s' has no attribute %s", typeName(of), value.Repr(key))
}

func entryOf(of, key any) (any, bool) {
	switch of := of.(type) {
	case *value.Dict:
		if !isHashable(key) {
			return nil, false
		}
		return of.Lookup(key)
	case *view:
		return of.entry(key)
	}
	index, isInteger := integer(key)
	items, _ := value.Items(of)
	if _, isText := of.(string); isText && isInteger {
		items = iterate(of)
	}
	if index < 0 {
		index += len(items)
	}
	if !isInteger || index < 0 || index >= len(items) {
		return nil, false
	}
	return items[index], true
}

func (e sliceExpr) eval(f *frame) any {
	of, bounds := force(e.of.eval(f)), f.evalAll(e.bounds[:])
	if forceAll(bounds); isUndefined(of) {
		return of
	} else if text, isText := of.(string); isText {
		f.spend(len(text) / 4)
		return string(slice([]rune(text), bounds))
	}
	items, isSequence := value.Items(of)
	if !isSequence {
		fail("a value of the type %s cannot be sliced", typeName(of))
	}
	return f.made(sameKind(of, slice(items, bounds)))
}

func slice[T any](items []T, bounds []any) (taken []T) {
	n := len(items)
	step := max(-n-1, min(optionalInteger(bounds[2], 1), n+1))
	low, high := 0, n
	if step == 0 {
		fail("the step of a slice cannot be zero")
	} else if step < 0 {
		low, high = -1, n-1
	}
	ends := [2]int{low, high}
	if step < 0 {
		ends = [2]int{high, low}
	}
	for i := range ends {
		if bounds[i] != nil {
			if ends[i] = optionalInteger(bounds[i], 0); ends[i] < 0 {
				ends[i] += n
			}
			ends[i] = max(low, min(ends[i], high))
		}
	}
	for i := ends[0]; (step > 0 && i < ends[1]) || (step < 0 && i > ends[1]); i += step {
		taken = append(taken, items[i])
	}
	return taken
}
