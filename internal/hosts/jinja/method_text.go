package jinja

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var textMethods = sync.OnceValue(func() methods[string] {
	all := methods[string]{
		"strip":        stripping(strings.TrimFunc),
		"lstrip":       stripping(strings.TrimLeftFunc),
		"rstrip":       stripping(strings.TrimRightFunc),
		"removeprefix": define("prefix", func(_ *invocation, s string, a []any) any { return strings.TrimPrefix(s, asText(a[0], "the prefix")) }),
		"removesuffix": define("suffix", func(_ *invocation, s string, a []any) any { return strings.TrimSuffix(s, asText(a[0], "the suffix")) }),
		"startswith":   affixTest(strings.HasPrefix),
		"endswith":     affixTest(strings.HasSuffix),
		"find":         finding(strings.Index, false),
		"rfind":        finding(strings.LastIndex, false),
		"index":        finding(strings.Index, true),
		"rindex":       finding(strings.LastIndex, true),
		"count":        define("sub start? end?", countText),
		"replace":      define("old new count?", replaceText),
		"join":         define("iterable", joinTexts),
	}
	maps.Copy(all, letterMethods())
	maps.Copy(all, layoutMethods())
	return all
})

func stripping(trim func(string, func(rune) bool) string) *method[string] {
	return define("chars?", func(_ *invocation, s string, a []any) any {
		if a[0] == nil {
			return trim(s, isSpace)
		}
		set := asText(a[0], "what is stripped")
		return trim(s, func(r rune) bool { return strings.ContainsRune(set, r) })
	})
}

// window returns the part of a text between two optional indexes. It is not valid if it starts after it ends.
func window(s string, start, end any) (part string, offset int, isValid bool) {
	if start == nil && end == nil {
		return s, 0, true
	}
	runes := []rune(s)
	from, to := clampIndex(optionalInteger(start, 0), len(runes)), clampIndex(optionalInteger(end, len(runes)), len(runes))
	return string(runes[from:max(from, to)]), from, from <= to && optionalInteger(start, 0) <= len(runes)
}

func affixTest(has func(string, string) bool) *method[string] {
	return define("affix start? end?", func(_ *invocation, s string, a []any) any {
		choices, isTuple := a[0].(value.Tuple)
		if !isTuple {
			choices = a[:1]
		}
		part, _, isValid := window(s, a[1], a[2])
		return slices.ContainsFunc(choices, func(choice any) bool { return has(part, asText(choice, "a prefix or a suffix")) }) && isValid
	})
}

func finding(index func(string, string) int, mustExist bool) *method[string] {
	return define("sub start? end?", func(_ *invocation, s string, a []any) any {
		part, offset, isValid := window(s, a[1], a[2])
		if at := index(part, asText(a[0], "what is looked for")); at >= 0 && isValid {
			return offset + utf8.RuneCountInString(part[:at])
		} else if mustExist {
			fail("index does not find the text")
		}
		return -1
	})
}

func countText(_ *invocation, s string, a []any) any {
	if part, _, isValid := window(s, a[1], a[2]); isValid {
		return strings.Count(part, asText(a[0], "what is counted"))
	}
	return 0
}

func replaceText(_ *invocation, s string, a []any) any {
	old, replacement := asText(a[0], "what is replaced"), asText(a[1], "the replacement")
	checkText(strings.Count(s, old) * len(replacement))
	return strings.Replace(s, old, replacement, optionalInteger(a[2], -1))
}

func joinTexts(_ *invocation, separator string, a []any) any {
	var joined strings.Builder
	for i, item := range iterate(a[0]) {
		if i > 0 {
			joined.WriteString(separator)
		}
		joined.WriteString(asText(item, "each item that is joined"))
		checkText(joined.Len())
	}
	return joined.String()
}
