package jinja

import (
	"slices"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var listMethods = sync.OnceValue(func() methods[*value.List] {
	return methods[*value.List]{
		"append": change("object", func(_ *invocation, items, a []any) []any { return append(items, a[0]) }),
		"extend": change("iterable", func(c *invocation, items, a []any) []any {
			c.spend(len(iterate(a[0])))
			return append(items, iterate(a[0])...)
		}),
		"insert": change("index object", func(c *invocation, items, a []any) []any {
			c.spend(len(items) / 16)
			return slices.Insert(items, clampIndex(asInteger(a[0]), len(items)), a[1])
		}),
		"remove": change("value", func(c *invocation, items, a []any) []any { return without(items, c.position(items, a[0])) }),
		"clear":  change("", func(*invocation, []any, []any) []any { return nil }),
		"reverse": change("", func(c *invocation, items, _ []any) []any {
			c.spend(len(items))
			slices.Reverse(items)
			return items
		}),
		"sort": change("key? reverse?", sortItems),
		"pop": define("index?", func(c *invocation, list *value.List, a []any) any {
			index := optionalInteger(a[0], -1)
			popped, has := entryOf(list, index)
			if !has {
				fail("pop has an index that the list lacks")
			}
			c.spend(len(list.Items) / 16)
			list.Items = without(list.Items, clampIndex(index, len(list.Items)))
			return popped
		}),
		"copy": define("", func(_ *invocation, list *value.List, _ []any) any { return value.NewList(list.Items...) }),
		"index": define("value start? stop?", func(c *invocation, list *value.List, a []any) any {
			n := len(list.Items)
			start := clampIndex(optionalInteger(a[1], 0), n)
			return start + c.position(list.Items[start:max(start, clampIndex(optionalInteger(a[2], n), n))], a[0])
		}),
		"count": define("value", func(c *invocation, list *value.List, a []any) any {
			count := 0
			for _, item := range list.Items {
				if c.equal(item, a[0], 0) {
					count++
				}
			}
			return count
		}),
	}
})

// change defines a method that changes the list and gives None.
func change(signature string, run func(c *invocation, items, args []any) []any) *method[*value.List] {
	return define(signature, func(c *invocation, list *value.List, args []any) any {
		list.Items = run(c, list.Items, args)
		checkItems(len(list.Items))
		return nil
	})
}

func without(items []any, i int) []any { return slices.Delete(items, i, i+1) }

func clampIndex(index, length int) int {
	if index < 0 {
		index += length
	}
	return max(0, min(index, length))
}

func (r *run) position(items []any, wanted any) int {
	i := r.indexOf(items, wanted)
	if i < 0 {
		fail("the value is not in the list")
	}
	return i
}

func sortItems(c *invocation, items, a []any) []any {
	if a[0] != nil {
		fail("sort with a key is not supported: use the filter sort")
	}
	direction := 1
	if truth(a[1]) {
		direction = -1
	}
	slices.SortStableFunc(items, func(x, y any) int { return direction * c.order(x, y) })
	return items
}
