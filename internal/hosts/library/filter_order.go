package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func orderFilters() table {
	return table{
		"sort": shallow(define("reverse? case_sensitive? attribute?", func(c *call) any {
			paths := []any{c.get("attribute")}
			if several, isText := c.get("attribute").(string); isText {
				paths = anys(strings.Split(several, ","))
			}
			return list(sorted(c.items(), c.flag("reverse", false), func(item any) any {
				return list(mapped(paths, func(path any) any { return c.sortKey(item, path) }))
			}))
		})),
		"dictsort": shallow(define("case_sensitive? by? reverse?", func(c *call) any {
			side := map[string]int{"key": 0, "value": 1}[c.choice("by", "key", "value")]
			return list(sorted(pairs(c.input), c.flag("reverse", false), func(pair any) any {
				return c.sortKey(pair.(value.Tuple)[side], nil)
			}))
		})),
		"min": extreme(-1),
		"max": extreme(1),
		"unique": shallow(define("case_sensitive? attribute?", func(c *call) any {
			return list(distinct(c.items(), func(item any) any { return c.sortKey(item, c.get("attribute")) }))
		})),
		"groupby": shallow(define("attribute default? case_sensitive?", groupBy)),
	}
}

func (c *call) sortKey(item, path any) any {
	key := settled(member(item, path, c.get("default")))
	if text, isText := key.(string); isText && !c.flag("case_sensitive", false) {
		return lower(text)
	}
	return key
}

func sorted(items []any, isReversed bool, keyOf func(any) any) []any {
	keyed := mapped(items, func(item any) [2]any { return [2]any{keyOf(item), item} })
	slices.SortStableFunc(keyed, func(a, b [2]any) int {
		if isReversed {
			a, b = b, a
		}
		return must(value.Compare(a[0], b[0]))
	})
	return mapped(keyed, func(entry [2]any) any { return entry[1] })
}

func extreme(direction int) jinja.Func {
	return shallow(define("case_sensitive? attribute?", func(c *call) any {
		best := nonEmpty(c.items())[0]
		for _, item := range c.items()[1:] {
			if must(value.Compare(c.sortKey(item, c.get("attribute")), c.sortKey(best, c.get("attribute")))) == direction {
				best = item
			}
		}
		return best
	}))
}

func groupBy(c *call) any {
	keyOf := func(item any) any { return c.sortKey(item, c.get("attribute")) }
	var groups []any
	var members *value.List
	for _, item := range sorted(c.items(), false, keyOf) {
		if members == nil || !value.Equal(keyOf(members.Items[0]), keyOf(item)) {
			members = &value.List{}
			groups = append(groups, value.Tuple{member(item, c.get("attribute"), c.get("default")), members})
		}
		members.Items = append(members.Items, item)
	}
	return list(groups)
}
