package library

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func setFilters() table {
	return table{
		"union":                setFilter(func(inA, inB bool) bool { return inA || inB }, (*intSet).union),
		"intersect":            setFilter(func(inA, inB bool) bool { return inA && inB }, (*intSet).intersection),
		"difference":           setFilter(func(_, inB bool) bool { return !inB }, (*intSet).difference),
		"symmetric_difference": setFilter(func(inA, inB bool) bool { return inA != inB }, (*intSet).symmetricDifference),
	}
}

// setFilter gives whole numbers in Python's order. Ansible's order for text differs from run to run, and here is that of the input.
func setFilter(keeps func(inA, inB bool) bool, ofIntegers func(a, b *intSet) *intSet) jinja.Func {
	return define("b", func(c *call) any {
		a, b := c.items(), iterate(c.get("b"))
		both := slices.Concat(a, b)
		if !slices.ContainsFunc(both, func(item any) bool { return !isA[int](item) }) {
			return value.NewList(ofIntegers(newIntSet(a), newIntSet(b)).members()...)
		}
		inA, inB := setOf(a), setOf(b)
		both = slices.DeleteFunc(both, func(item any) bool { return !keeps(inA.has(item), inB.has(item)) })
		return list(distinct(both, func(item any) any { return item }))
	})
}

// set takes any values. Only scalars are found without a search.
type set struct {
	scalars value.Dict
	others  []any
}

func setOf(items []any) *set {
	s := &set{}
	for _, item := range items {
		s.add(item)
	}
	return s
}

func isScalar(v any) bool { return isA[string](v) || !isIterable(v) }

func (s *set) has(item any) bool {
	if isScalar(item) {
		return s.scalars.Has(item)
	}
	return contains(s.others, item)
}

func (s *set) add(item any) {
	if isScalar(item) {
		s.scalars.Set(item, nil)
	} else {
		s.others = append(s.others, item)
	}
}

func distinct(items []any, keyOf func(any) any) (kept []any) {
	var seen set
	for _, item := range items {
		if key := keyOf(item); !seen.has(key) {
			seen.add(key)
			kept = append(kept, item)
		}
	}
	return kept
}
