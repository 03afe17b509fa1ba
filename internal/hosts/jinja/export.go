package jinja

import "github.com/cairn-iac/cairn/internal/hosts/value"

// exporter copies values out of a run: tuples become lists, and entries that are omit are left out.
type exporter struct {
	*run
	isLenient bool
	// inText is for a value that is about to be printed.
	inText bool
}

// raw copies a value as it is written, without first making the copy that a template would get.
func (x exporter) raw(e *Env, v any, name string, depth int) any {
	switch v := v.(type) {
	case *value.Dict, *value.List, value.Tuple:
		return x.container(v, depth, func(entry any) any { return x.raw(e, entry, name, depth+1) })
	case value.Template:
		if v.At.File != "" && !x.inText {
			outer := x.at
			x.at = v.At
			exported := x.value(e.lazy(v, name), depth)
			x.at = outer
			return exported
		}
	}
	return x.value(e.lazy(v, name), depth)
}

func (x exporter) value(v any, depth int) any {
	if t, isThunk := v.(*thunk); isThunk && !t.isForced && t.parts == nil {
		switch t.raw.(type) {
		case *value.Dict, *value.List:
			return x.raw(t.env, t.raw, t.name, depth)
		}
	}
	switch v := force(v).(type) {
	case *value.Undefined:
		if !x.isLenient {
			raise(v)
		}
	case *value.Dict, *value.List, value.Tuple:
		return x.container(v, depth, func(entry any) any { return x.value(entry, depth+1) })
	case *view:
		return x.value(v.dict(), depth)
	case value.Template:
		return v.Text // Only what a Scope or the caller gave is evaluated.
	case *dateTime:
		return v.String()
	case blank:
		fail("an inline if is false and has no else, so there is no value")
	}
	return data(v)
}

func (x exporter) container(v any, depth int, export func(any) any) any {
	if d, isDict := v.(*value.Dict); isDict {
		x.visit(depth, (d.Len()+1)*stepCost)
		copied := value.NewDict()
		if d != nil {
			copied.At = d.At
		}
		for key, entry := range d.All() {
			if entry = export(entry); !isOmit(entry) {
				copied.Set(key, entry)
			}
		}
		return copied
	}
	items, _ := value.Items(v)
	x.visit(depth, (len(items)+1)*stepCost)
	copied := &value.List{Items: make([]any, 0, len(items))}
	for _, item := range items {
		if item = export(item); !isOmit(item) {
			copied.Items = append(copied.Items, item)
		}
	}
	return copied
}

func isOmit(v any) bool {
	_, is := v.(value.Omit)
	return is
}
