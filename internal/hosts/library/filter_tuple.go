package library

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func tupleFilters() table {
	lengths := func(lists [][]any) []int { return mapped(lists, func(items []any) int { return len(items) }) }
	return table{
		"zip": shallow(define("* strict?", func(c *call) any {
			lists := mapped(c.all(), definedItems)
			shortest := slices.Min(lengths(lists))
			if c.flag("strict", false) && shortest != slices.Max(lengths(lists)) {
				fail("the lists differ in length")
			}
			return tuples(zip(lists, nil)[:shortest])
		})),
		"zip_longest": shallow(define("* fillvalue?", func(c *call) any { return tuples(zip(mapped(c.all(), definedItems), c.get("fillvalue"))) })),
		"product": shallow(define("* repeat?", func(c *call) any {
			return tuples(product(slices.Repeat(mapped(c.all(), definedItems), notNegative(c.integer("repeat", 1)))))
		})),
		"permutations": define("r?", func(c *call) any { return tuples(choose(c.items(), c.integer("r", len(c.items())), true)) }),
		"combinations": define("r", func(c *call) any { return tuples(choose(c.items(), asInteger(c.get("r"), "r"), false)) }),
	}
}

func notNegative(n int) int {
	if n < 0 {
		fail("the number cannot be negative")
	}
	return bounded(n)
}

func tuples(rows [][]any) *value.List {
	return list(mapped(rows, func(row []any) any { return value.Tuple(row) }))
}

// zip goes to the end of the longest list.
func zip(lists [][]any, filler any) (rows [][]any) {
	for column, items := range lists {
		for i, item := range items {
			if i == len(rows) {
				rows = append(rows, slices.Repeat([]any{filler}, len(lists)))
			}
			rows[i][column] = item
		}
	}
	return rows
}

func product(lists [][]any) [][]any {
	count := 1
	for _, items := range lists {
		count = min(count*len(items), maxCount+1)
	}
	rows := make([][]any, bounded(count))
	bounded(count * len(lists) / 10)
	for i := range rows {
		rows[i] = make([]any, len(lists))
		rest := i
		for column, items := range slices.Backward(lists) {
			rows[i][column], rest = items[rest%len(items)], rest/len(items)
		}
	}
	return rows
}

func choose(items []any, count int, orderMatters bool) (rows [][]any) {
	var extend func(row, left []any)
	extend = func(row, left []any) {
		if len(row) == count {
			rows = append(rows, slices.Clone(row))
			bounded(len(rows) * max(count/10, 1))
			return
		}
		for i := 0; i < len(left) && len(row)+len(left) >= count; i++ {
			if orderMatters {
				extend(append(row, left[i]), slices.Concat(left[:i], left[i+1:]))
			} else {
				extend(append(row, left[i]), left[i+1:])
			}
		}
	}
	extend(make([]any, 0, notNegative(count)), items)
	return rows
}
