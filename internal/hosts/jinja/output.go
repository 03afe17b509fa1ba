package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// blank is what an inline if gives when it is false and has no else. It prints as nothing.
type blank struct{}

// output collects what a body puts out. None does not count, and a lone value keeps its type.
type output struct {
	count int
	first any
	text  strings.Builder
	// late has the values that are not text. They are printed at the end, with the changes made to them meanwhile.
	late []lateValue
	// isMuted is set once a template has said that it extends another.
	isMuted bool
}

type lateValue struct {
	v      any
	offset int
	at     value.Place
}

func (o *output) add(r *run, v any) {
	if v == nil || o.isMuted {
		return
	} else if o.count++; o.count == 1 {
		o.first = v
	}
	switch v := v.(type) {
	case string:
		checkText(o.text.Len() + len(v))
		r.spend(len(v) / 16)
		o.text.WriteString(v)
	case bool, int, float64:
		o.text.WriteString(value.Str(v))
	case blank, value.Omit:
	default:
		o.late = append(o.late, lateValue{v, o.text.Len(), r.at})
	}
}

func (o *output) result(r *run) any {
	if o.count <= 1 {
		return o.first
	} else if o.late == nil {
		return o.text.String()
	}
	var whole strings.Builder
	text, done := o.text.String(), 0
	for _, late := range o.late {
		r.at = late.at
		switch late.v.(type) {
		case *value.List, value.Tuple, *value.Dict, *view:
			late.v = exporter{run: r, inText: true}.value(late.v, 0)
		}
		whole.WriteString(text[done:late.offset])
		whole.WriteString(r.str(late.v))
		checkText(whole.Len())
		done = late.offset
	}
	return whole.String() + text[done:]
}
