package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func loopLookups() table {
	return table{
		"list":      lookup("", func(c *call) []any { return slices.Clone(c.rest) }),
		"items":     lookup("", func(c *call) []any { return spread(c.rest) }),
		"flattened": lookup("", func(c *call) []any { return flatten(c.rest, allLevels, true, 0) }),
		"indexed_items": lookup("", func(c *call) (indexed []any) {
			for i, item := range spread(c.rest) {
				indexed = append(indexed, value.Tuple{i, item})
			}
			return indexed
		}),
		"dict": lookup("", func(c *call) []any {
			return slices.Concat(mapped(c.rest, func(term any) []any { return entries(term, "key", "value") })...)
		}),
		"nested":   lookup("", func(c *call) []any { return spreadRows(product(c.lists())) }),
		"together": lookup("", func(c *call) []any { return spreadRows(zip(c.lists(), nil)) }),
		"random_choice": lookup("", func(c *call) []any {
			if len(c.rest) == 0 {
				return nil
			}
			return []any{pick(newDice(nil), c.rest)}
		}),
		"subelements": lookup("skip_missing", lookUpSubelements),
		"sequence":    lookup("start end count stride format", sequence),
	}
}

// spread flattens one level.
func spread(items []any) []any { return flatten(items, 1, false, 0) }

func spreadRows(rows [][]any) []any {
	return mapped(rows, func(row []any) any { return list(spread(row)) })
}

func (c *call) lists() [][]any {
	if len(c.rest) == 0 {
		fail("it needs at least one list")
	}
	return mapped(c.rest, iterate)
}

func lookUpSubelements(c *call) (joined []any) {
	if len(c.rest) < 2 || len(c.rest) > 3 {
		fail("it takes a list, a key, and perhaps a dict with skip_missing")
	} else if len(c.rest) == 3 {
		c = c.with(asDict(c.rest[2], "the third term"), "skip_missing")
	}
	isSkipped := func(v any) bool { return isDict(v) && truth(asDict(v, "").Get("skipped")) }
	if isSkipped(c.rest[0]) {
		return nil
	}
	path := anys(strings.Split(asText(c.rest[1], "the key"), "."))
	for _, parent := range parents(c.rest[0]) {
		if isSkipped(asDict(parent, "each item")) {
			continue
		}
		for _, child := range children(parent, path, c.option("skip_missing", false)) {
			joined = append(joined, value.Tuple{without(parent, path), child})
		}
	}
	return joined
}

func without(v any, path []any) *value.Dict {
	dict := asDict(v, "").Clone()
	if len(path) > 1 {
		return dict.Set(path[0], without(dict.Get(path[0]), path[1:]))
	}
	dict.Delete(path[0])
	return dict
}
