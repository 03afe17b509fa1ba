package library

import (
	"math/big"
	"slices"
)

func randomFilters() table {
	return table{
		"random": define("start? step? seed?", random),
		"shuffle": define("seed?", func(c *call) any {
			if !isIterable(c.input) {
				return c.input
			}
			var seed any
			if c.flag("seed", false) {
				seed = c.get("seed")
			}
			items, source := slices.Clone(c.items()), newDice(seed)
			for i := len(items) - 1; i > 0; i-- {
				j := source.below(i + 1)
				items[i], items[j] = items[j], items[i]
			}
			return list(items)
		}),
	}
}

func random(c *call) any {
	source := newDice(c.get("seed"))
	if isIterable(c.input) {
		if c.flag("start", false) || c.flag("step", false) {
			fail("start and step are only for a number")
		}
		return pick(source, c.items())
	}
	end, start, step := asInteger(c.input, "the input"), c.integer("start", 0), c.integer("step", 1)
	if step == 0 {
		step = 1
	}
	span := fitting(new(big.Int).Sub(big.NewInt(int64(end)), big.NewInt(int64(start))))
	if span == 0 || (span < 0) != (step < 0) {
		fail("there is no number between the start and the end")
	}
	return start + step*source.below(span/step+min(max(span%step, -span%step), 1))
}

func pick[T any](source dice, items []T) T {
	if len(items) == 0 {
		fail("there is nothing to choose from")
	}
	return items[source.below(len(items))]
}
