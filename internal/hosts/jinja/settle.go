package jinja

import "github.com/cairn-iac/cairn/internal/hosts/value"

// settle forces all that is in a value, in place, so that a change to what a filter returns of it shows in the variable too.
// Unless isLenient, it makes dicts of mappings and fails for anything undefined.
func (r *run) settle(v any, isLenient bool, depth int) any {
	r.visit(depth, 1)
	switch v := force(v).(type) {
	case *value.Undefined:
		if !isLenient {
			raise(v)
		}
	case blank:
		return ""
	case *view:
		if !isLenient {
			return r.settle(v.dict(), false, depth)
		}
	case *value.Dict:
		for key, entry := range v.All() {
			if !isPlain(entry) {
				v.Set(key, r.settle(entry, isLenient, depth+1))
			}
		}
		r.spend(v.Len())
	case *value.List, value.Tuple:
		items, _ := value.Items(v)
		for i, item := range items {
			if !isPlain(item) {
				items[i] = r.settle(item, isLenient, depth+1)
			}
		}
		r.spend(len(items))
	}
	return data(v)
}

// isData is false for a function, a namespace and the like, which have no text.
func isData(v any) bool {
	switch v.(type) {
	case *dateTime:
	case object, callable:
		return false
	}
	return true
}

func data(v any) any {
	if v = force(v); !isData(v) {
		fail("a function or another such object is not a value; a call may lack its (), or a key such as items need ['items']")
	}
	return v
}

func isPlain(v any) bool {
	switch v.(type) {
	case nil, bool, int, float64, string:
		return true
	}
	return false
}

// str is Python's.
func (r *run) str(v any) string {
	if text, isText := force(v).(string); isText {
		return text
	}
	settled, size := r.settle(v, false, 0), 0
	r.eachText(settled, 0, func(text string) {
		size += len(text)
		checkText(size)
	})
	return value.Str(settled)
}
