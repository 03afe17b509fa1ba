// Package library has the filters, tests and lookups of templates.
//
// Each is declared with its parameters (see define). Inside the package a mistake ends the call through fail or must,
// and leaves it as an ordinary error. Messages name types and not values, which may be secret.
package library

import (
	"maps"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
)

type table = map[string]jinja.Func

// New returns the one library, which must not be changed.
func New() *jinja.Library { return shared() }

var shared = sync.OnceValue(func() *jinja.Library {
	return &jinja.Library{
		Filters: merge(
			logicFilters(), textFilters(), layoutFilters(), markupFilters(), numberFilters(), sizeFilters(),
			listFilters(), orderFilters(), selectFilters(), dictFilters(), setFilters(), tupleFilters(), randomFilters(),
			pathFilters(), regexFilters(), urlFilters(), encodingFilters(), dataFilters(), passwordFilters(), timeFilters(),
		),
		Tests:   merge(valueTests(), resultTests(), pathTests(), regexTests(), urlTests(), versionTests()),
		Lookups: merge(loopLookups(), variableLookups(), fileLookups(), tableLookups(), commandLookups(), passwordLookups(), urlLookups()),
	}
})

func merge(tables ...table) table {
	all := table{}
	for _, t := range tables {
		maps.Copy(all, t)
	}
	return all
}

// withAliases takes a name and its other names in each group.
func withAliases(t table, groups ...[]string) table {
	for _, names := range groups {
		for _, alias := range names[1:] {
			t[alias] = t[names[0]]
		}
	}
	return t
}
