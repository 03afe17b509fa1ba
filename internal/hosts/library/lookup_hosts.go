package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func inventoryHostnames(c *call) []any {
	var patterns []string
	for _, term := range spread(c.rest) {
		written := asText(term, "each pattern")
		if strings.ContainsAny(written, "~[") {
			fail("patterns with ~ or [ are not supported here")
		}
		patterns = append(patterns, strings.FieldsFunc(written, func(r rune) bool { return r == ',' || r == ':' || isSpace(r) })...)
	}
	narrows := func(pattern string) bool { return pattern[0] == '!' || pattern[0] == '&' }
	groups, adding := asDict(c.variable("groups"), "groups"), slices.DeleteFunc(slices.Clone(patterns), narrows)
	if len(adding) == 0 && len(patterns) > 0 {
		adding = []string{"all"}
	}
	var hosts []any
	for _, pattern := range adding {
		hosts = append(hosts, hostsMatching(groups, pattern)...)
	}
	for _, pattern := range patterns {
		if narrows(pattern) {
			named := setOf(hostsMatching(groups, pattern[1:]))
			hosts = slices.DeleteFunc(hosts, func(host any) bool { return named.has(host) == (pattern[0] == '!') })
		}
	}
	return distinct(hosts, func(host any) any { return host })
}

func hostsMatching(groups *value.Dict, pattern string) (hosts []any) {
	for name, members := range groups.All() {
		if matchesWildcard(pattern, value.Str(name)) {
			hosts = append(hosts, iterate(members)...)
		}
	}
	if groups.Has(pattern) {
		return hosts
	}
	for _, host := range iterate(groups.Get("all")) {
		if matchesWildcard(pattern, value.Str(host)) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
