package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func listFilters() table {
	return withAliases(table{
		"length": shallow(define("", func(c *call) any {
			if text, isText := c.input.(string); isText {
				return width(text)
			}
			return len(c.items())
		})),
		"list":    shallow(define("", func(c *call) any { return list(definedItems(c.input)) })),
		"first":   shallow(define("", func(c *call) any { return nonEmpty(c.items())[0] })),
		"last":    shallow(define("", func(c *call) any { return nonEmpty(c.items())[len(c.items())-1] })),
		"reverse": shallow(define("", reverse)),
		"join": shallow(define("d? attribute?", func(c *call) any {
			parts := mapped(c.items(), func(item any) string { return value.Str(settled(member(item, c.get("attribute"), nil))) })
			return strings.Join(parts, value.Str(settled(c.or("d", ""))))
		})),
		"batch": define("linecount fill_with?", batch),
		"slice": define("slices fill_with?", slice),
		"flatten": shallow(define("levels? skip_nulls?", func(c *call) any {
			return list(flatten(c.items(), c.integer("levels", allLevels), c.flag("skip_nulls", true), 0))
		})),
	}, []string{"length", "count"})
}

func nonEmpty(items []any) []any {
	if len(items) == 0 {
		check(&value.Undefined{Reason: "the list is empty"})
	}
	return items
}

func reverse(c *call) any {
	items := definedItems(c.input)
	slices.Reverse(items)
	if isA[string](c.input) {
		return strings.Join(mapped(items, value.Str), "")
	}
	return list(items)
}

func positive(c *call, name string) int {
	if c.integer(name, 0) < 1 {
		fail("%s must be more than 0", name)
	}
	return bounded(c.integer(name, 0))
}

func filled(items []any, length int, filler any) *value.List {
	items = slices.Clone(items)
	for filler != nil && len(items) < length {
		items = append(items, filler)
	}
	return list(items)
}

func batch(c *call) any {
	size, rows := positive(c, "linecount"), &value.List{}
	for row := range slices.Chunk(c.items(), size) {
		rows.Items = append(rows.Items, filled(row, size, c.get("fill_with")))
	}
	return rows
}

func slice(c *call) any {
	items, columns := c.items(), make([]any, positive(c, "slices"))
	shortest, longer := len(items)/len(columns), len(items)%len(columns)
	for i := range columns {
		length := shortest
		if i < longer {
			length++
		}
		columns[i], items = filled(items[:length], shortest+1, c.get("fill_with")), items[length:]
	}
	return list(columns)
}

const allLevels = value.MaxDepth + 1

func flatten(items []any, levels int, skipsNulls bool, depth int) (flat []any) {
	checkDepth(depth)
	for _, item := range items {
		switch inner, isSequence := value.Items(defined(item)); {
		case isSequence && depth < levels:
			flat = append(flat, flatten(inner, levels, skipsNulls, depth+1)...)
		case isSequence || !skipsNulls || (item != nil && item != "None" && item != "null"):
			flat = append(flat, item)
		}
	}
	return flat
}
