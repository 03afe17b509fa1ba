package library

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// maxCount limits what a number in an argument can make: items, or repeats of a text.
const maxCount = 1_000_000

func bounded(count int) int {
	if count > maxCount {
		fail("the result would have more than %d parts", maxCount)
	}
	return max(count, 0)
}

func repeat(text string, count int) string { return strings.Repeat(text, bounded(count)) }

func list(items []any) *value.List { return &value.List{Items: items} }

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func anys[T any](items []T) []any { return value.NewList(items...).Items }

func isA[T any](v any) bool {
	_, is := v.(T)
	return is
}

func defined(v any) any {
	if undefined, is := v.(*value.Undefined); is {
		check(undefined)
	}
	return v
}

// settled fails for anything undefined at any level, and makes dicts of mappings, as the evaluator does for most filters.
func settled(v any) any {
	converted, _ := settle(v, 0)
	return converted
}

// settle copies only what it changes.
func settle(v any, depth int) (_ any, isChanged bool) {
	checkDepth(depth)
	each := func(item any) any {
		item, changed := settle(item, depth+1)
		isChanged = isChanged || changed
		return item
	}
	copied := defined(v)
	switch v := v.(type) {
	case *value.List:
		copied = list(mapped(v.Items, each))
	case value.Tuple:
		copied = value.Tuple(mapped(v, each))
	case *value.Dict, value.Mapping:
		dict := value.NewDict()
		for key, entry := range asDict(v, "").All() {
			dict.Set(key, each(entry))
		}
		copied, isChanged = dict, isChanged || isA[value.Mapping](v)
	}
	if isChanged {
		return copied, true
	}
	return v, false
}

func checkDepth(depth int) {
	if depth > value.MaxDepth {
		fail("a value is nested more than %d deep", value.MaxDepth)
	}
}

func truth(v any) bool {
	if mapping, is := v.(value.Mapping); is {
		return len(mapping.Keys()) > 0
	}
	return value.Truth(defined(v))
}

func wrongType(v any, what, wanted string) {
	fail("%s must be %s, and is of the type %s", what, wanted, value.TypeName(defined(v)))
}

func asText(v any, what string) string {
	text, isText := value.Text(v)
	if !isText {
		wrongType(v, what, "text")
	}
	return text
}

func asInteger(v any, what string) int {
	if n, isInt := v.(int); isInt {
		return n
	} else if !isA[bool](v) {
		wrongType(v, what, "a whole number")
	}
	return int(asFloat(v, what))
}

func asFloat(v any, what string) float64 {
	n, isNumber := value.Float(v)
	if !isNumber {
		wrongType(v, what, "a number")
	}
	return n
}

func asSequence(v any, what string) []any {
	items, isSequence := value.Items(v)
	if !isSequence {
		wrongType(v, what, "a list")
	}
	return items
}

func isDict(v any) bool { return isA[*value.Dict](v) || isA[value.Mapping](v) }

func asDict(v any, what string) *value.Dict {
	dict, is := v.(*value.Dict)
	if mapping, isMapping := v.(value.Mapping); isMapping {
		dict = value.NewDict()
		for _, key := range mapping.Keys() {
			entry, _, err := mapping.Get(key)
			dict.Set(key, must(entry, err))
		}
	} else if !is {
		wrongType(v, what, "a dict")
	}
	return dict
}

func asKey(v any) any {
	if isA[*value.List](defined(v)) || isDict(v) {
		wrongType(v, "a key", "text, a number or a tuple")
	}
	return v
}

func isIterable(v any) bool {
	_, isSequence := value.Items(v)
	return isSequence || isDict(v) || isA[string](v)
}

// iterate returns what a for loop would visit, in a slice that must not be changed.
func iterate(v any) []any {
	switch v := v.(type) {
	case string:
		return anys(strings.Split(v, ""))
	case *value.Dict:
		return v.Keys()
	case value.Mapping:
		return anys(v.Keys())
	}
	return asSequence(v, "the value")
}

// definedItems lets the items hold something undefined, but not be it.
func definedItems(v any) []any { return mapped(iterate(v), defined) }

func contains(items []any, wanted any) bool {
	return slices.ContainsFunc(items, func(item any) bool { return value.Equal(defined(item), wanted) })
}

// member follows a path such as a.0.b. Without a path it is the item itself.
func member(item, path, fallback any) any {
	steps := []any{path}
	if dotted, isText := path.(string); isText {
		steps = mapped(strings.Split(dotted, "."), func(step string) any {
			if index, err := strconv.ParseUint(step, 10, 31); err == nil {
				return int(index)
			}
			return step
		})
	} else if path == nil {
		return item
	}
	for _, step := range steps {
		if item = attribute(item, step); fallback != nil && isA[*value.Undefined](item) {
			item = fallback
		}
	}
	return item
}

func attribute(v, key any) any {
	if isA[*value.Undefined](v) {
		return v
	}
	return jinja.Attribute(v, key)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || (r >= 0x1c && r <= 0x1f) }

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
