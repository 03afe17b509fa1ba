package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (e literal) eval(*frame) any { return e.v }

func (e embedded) eval(f *frame) any {
	return force(f.env.lazy(value.Template{Text: e.text, At: f.at}, "a string"))
}

func (f *frame) evalAll(items []expr) []any {
	f.spend(len(items))
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item.eval(f)
	}
	return values
}

func forceAll(values []any) {
	for i, v := range values {
		values[i] = force(v)
	}
}

func (e listExpr) eval(f *frame) any  { return &value.List{Items: f.evalAll(e)} }
func (e tupleExpr) eval(f *frame) any { return value.Tuple(f.evalAll(e)) }

func (e dictExpr) eval(f *frame) any {
	pairs := f.evalAll(e)
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = f.key(pairs[i])
	}
	return value.NewDict(pairs...)
}

// key returns a value that can be a dict's key.
func (r *run) key(v any) any {
	v = r.settle(v, false, 0)
	if !isHashable(v) {
		fail("a value of the type %s cannot be the key of a dict", typeName(v))
	}
	return v
}

func isHashable(v any) bool {
	switch v := v.(type) {
	case *value.List, *value.Dict, value.Mapping:
		return false
	case value.Tuple:
		for _, item := range v {
			if !isHashable(item) {
				return false
			}
		}
	}
	return true
}

func truth(v any) bool {
	switch v := defined(v).(type) {
	case bool:
		return v
	case blank:
		return false
	case *view:
		return len(v.Keys()) > 0
	default:
		return value.Truth(v)
	}
}

func (e unaryExpr) eval(f *frame) any {
	operand := defined(e.operand.eval(f))
	if e.operator == "not" {
		return !truth(operand)
	} else if _, isNumber := value.Float(operand); !isNumber {
		fail("%s cannot be put before a value of the type %s", e.operator, typeName(operand))
	} else if e.operator == "-" {
		return f.arithmetic("*", operand, -1)
	}
	return f.arithmetic("*", operand, 1)
}

func (e binaryExpr) eval(f *frame) any {
	left := defined(e.left.eval(f))
	if e.operator != "and" && e.operator != "or" {
		return f.made(f.arithmetic(e.operator, left, defined(e.right.eval(f))))
	} else if truth(left) == (e.operator == "or") {
		return left
	}
	return e.right.eval(f)
}

func (e concatExpr) eval(f *frame) any {
	var text strings.Builder
	for _, part := range e {
		text.WriteString(f.str(part.eval(f)))
		checkText(text.Len())
	}
	return f.made(text.String())
}

func (e choiceExpr) eval(f *frame) any {
	if truth(e.test.eval(f)) {
		return e.yes.eval(f)
	}
	return e.no.eval(f)
}
