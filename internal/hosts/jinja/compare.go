package jinja

import (
	"math"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (e compareExpr) eval(f *frame) any {
	left := e.operands[0].eval(f)
	for i, operator := range e.operators {
		right := e.operands[i+1].eval(f)
		if !f.compare(operator, left, right) {
			return false
		}
		left = right
	}
	return true
}

func (r *run) compare(operator string, a, b any) bool {
	switch operator {
	case "==", "!=":
		return r.equal(a, b, 0) == (operator == "==")
	case "in", "not in":
		return r.contains(b, a) == (operator == "in")
	}
	order := r.order(a, b)
	if isNaN(force(a)) || isNaN(force(b)) {
		return false
	} else if order == 0 {
		return len(operator) == 2
	}
	return (order < 0) == (operator[0] == '<')
}

func isNaN(v any) bool {
	f, isFloat := v.(float64)
	return isFloat && math.IsNaN(f)
}

func (r *run) order(a, b any) int {
	return must(value.Compare(r.settle(a, false, 0), r.settle(b, false, 0)))
}

// equal evaluates no more of two values than it takes to find a difference.
func (r *run) equal(a, b any, depth int) bool {
	r.visit(depth, 1)
	a, b = defined(a), defined(b)
	same := func(x, y any) bool { return r.equal(x, y, depth+1) }
	switch first := a.(type) {
	case *value.List:
		second, is := b.(*value.List)
		return is && slices.EqualFunc(first.Items, second.Items, same)
	case value.Tuple:
		second, is := b.(value.Tuple)
		return is && slices.EqualFunc(first, second, same)
	case *value.Dict, *view:
		second, is := asDict(b)
		if !is {
			return false
		}
		d, _ := asDict(a)
		return d.Len() == second.Len() && !slices.ContainsFunc(d.Keys(), func(key any) bool { return !second.Has(key) || !same(d.Get(key), second.Get(key)) })
	case blank, object:
		return a == b
	}
	return !isNaN(a) && value.Equal(a, b)
}

func (r *run) contains(container, wanted any) bool {
	if t, isThunk := container.(*thunk); isThunk && !t.isForced {
		if d, isDict := t.raw.(*value.Dict); isDict {
			return d.Has(r.key(wanted))
		}
	}
	switch container := defined(container).(type) {
	case string:
		r.spend(len(container) / 64)
		return strings.Contains(container, asText(wanted, "what is looked for in a text"))
	case *value.Dict, *view:
		_, has := entryOf(container, r.key(wanted))
		return has
	default:
		return r.indexOf(iterate(container), wanted) >= 0
	}
}

func (r *run) indexOf(items []any, wanted any) int {
	return slices.IndexFunc(items, func(item any) bool { return r.equal(item, wanted, 0) })
}
