package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const prettyWidth = 80

// pretty lays out a value that starts at a column, and after which come reserved more characters.
func pretty(v any, column, reserved, depth int) string {
	if depth == 0 {
		v = withSortedKeys(v, 0)
	}
	line := value.Repr(v)
	if width(line) <= prettyWidth-column-reserved {
		return line
	}
	items, isSequence := value.Items(v)
	dict, isDict := v.(*value.Dict)
	closing := line[len(line)-1:]
	switch {
	case isA[string](v):
		return prettyText(v.(string), column, reserved, depth == 0)
	case isDict:
		items = dict.Keys()
	case !isSequence:
		return line
	case isA[value.Tuple](v) && len(items) == 1:
		closing = ",)"
	}
	parts := make([]string, len(items))
	for i, item := range items {
		after := 1
		if i == len(items)-1 {
			after = reserved + len(closing)
		}
		if isDict {
			parts[i], item = value.Repr(item)+": ", dict.Get(item)
		}
		parts[i] += pretty(item, column+1+width(parts[i]), after, depth+1)
	}
	return line[:1] + strings.Join(parts, ",\n"+repeat(" ", column+1)) + closing
}

func prettyText(s string, column, reserved int, isOutermost bool) string {
	if isOutermost {
		column, reserved = column+1, reserved+1
	}
	var pieces []string
	lines := splitLines(s, true)
	for i, line := range lines {
		piece, words := "", wordsWithSpaces(line)
		for j, word := range words {
			room := prettyWidth - column
			if i == len(lines)-1 && j == len(words)-1 {
				room -= reserved
			}
			if piece != "" && width(value.Repr(piece+word)) > room {
				pieces, piece = append(pieces, value.Repr(piece)), ""
			}
			piece += word
		}
		pieces = append(pieces, value.Repr(piece))
	}
	if len(pieces) <= 1 {
		return value.Repr(s)
	}
	joined := strings.Join(pieces, "\n"+repeat(" ", column))
	if isOutermost {
		return "(" + joined + ")"
	}
	return joined
}

func wordsWithSpaces(line string) (words []string) {
	for i, run := range runs(line, isSpace) {
		if i > 0 && strings.ContainsFunc(run, isSpace) {
			words[len(words)-1] += run
		} else {
			words = append(words, run)
		}
	}
	return words
}

func withSortedKeys(v any, depth int) any {
	checkDepth(depth)
	inner := func(item any) any { return withSortedKeys(item, depth+1) }
	switch v := v.(type) {
	case *value.List:
		return list(mapped(v.Items, inner))
	case value.Tuple:
		return value.Tuple(mapped(v, inner))
	case *value.Dict:
		sorted := value.NewDict()
		for _, key := range slices.SortedStableFunc(slices.Values(v.Keys()), compareAnyTypes) {
			sorted.Set(key, inner(v.Get(key)))
		}
		return sorted
	}
	return v
}

func compareAnyTypes(a, b any) int {
	if order, err := value.Compare(a, b); err == nil {
		return order
	}
	return strings.Compare(value.TypeName(a), value.TypeName(b))
}
