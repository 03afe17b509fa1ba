package library

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// pretty folds only text: Ansible's lists and dicts are not Python's own, and pprint leaves those on one line.
func pretty(c *call) any {
	const lineWidth = 80
	s, isText := c.input.(string)
	if !isText || width(value.Repr(s)) <= lineWidth {
		return value.Repr(c.input)
	}
	var pieces []string
	lines := splitLines(s, true)
	for i, line := range lines {
		piece, words := "", wordsWithSpaces(line)
		for j, word := range words {
			room := lineWidth - len("(")
			if i == len(lines)-1 && j == len(words)-1 {
				room -= len(")")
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
	return "(" + strings.Join(pieces, "\n ") + ")"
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
