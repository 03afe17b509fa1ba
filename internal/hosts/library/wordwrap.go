package library

import (
	"slices"
	"strings"
	"unicode"
)

func wordwrap(c *call) any {
	w := wrapper{c.integer("width", 79), c.flag("break_long_words", true), c.flag("break_on_hyphens", true)}
	newline := c.text("wrapstring", "\n")
	paragraphs := mapped(splitLines(c.inputText(), false), func(line string) string { return strings.Join(w.wrap(line), newline) })
	return strings.Join(paragraphs, newline)
}

type wrapper struct {
	width                      int
	breaksWords, breaksHyphens bool
}

func (w wrapper) wrap(paragraph string) (lines []string) {
	if w.width <= 0 {
		fail("the width must be more than 0")
	}
	isBlank := func(piece []rune) bool { return strings.TrimFunc(string(piece), isSpace) == "" }
	for pieces := w.cut(paragraph); len(pieces) > 0; {
		if len(lines) > 0 && isBlank(pieces[0]) {
			pieces = pieces[1:]
		}
		var line [][]rune
		room := w.width
		for ; len(pieces) > 0 && len(pieces[0]) <= room; pieces = pieces[1:] {
			line, room = append(line, pieces[0]), room-len(pieces[0])
		}
		if len(pieces) > 0 && len(pieces[0]) > w.width {
			if w.breaksWords && room > 0 {
				end := w.breakingPoint(pieces[0], room)
				line, pieces[0] = append(line, pieces[0][:end]), pieces[0][end:]
			} else if len(line) == 0 {
				line, pieces = pieces[:1], pieces[1:]
			}
		}
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

func (w wrapper) breakingPoint(word []rune, room int) int {
	start := string(word[:room])
	if hyphen := strings.LastIndex(start, "-"); w.breaksHyphens && hyphen > 0 && strings.Trim(start[:hyphen], "-") != "" {
		return width(start[:hyphen]) + 1
	}
	return room
}

// cut returns the pieces between which a line may end.
func (w wrapper) cut(paragraph string) (pieces [][]rune) {
	for _, run := range runs(paragraph, func(r rune) bool { return r == ' ' || r == '\t' }) {
		word, start := []rune(run), 0
		for i := range word {
			if w.breaksHyphens && i > 0 && (followsHyphen(word, i) || bordersDash(word, i)) {
				pieces, start = append(pieces, word[start:i]), i
			}
		}
		pieces = append(pieces, word[start:])
	}
	return pieces
}

// followsHyphen reports whether i is after a hyphen that has two letters on each side.
func followsHyphen(word []rune, i int) bool {
	hyphen := func(at int) bool { return at >= 0 && at < len(word) && word[at] == '-' }
	letter := func(at int) bool { return at >= 0 && at < len(word) && isWord(word[at]) && !unicode.IsDigit(word[at]) }
	return hyphen(i-1) && letter(i-2) && letter(i) &&
		(letter(i-3) || (hyphen(i-3) && letter(i-4))) && (letter(i+1) || (hyphen(i+1) && letter(i+2)))
}

// bordersDash reports whether i is at either end of two or more hyphens between words.
func bordersDash(word []rune, i int) bool {
	if (word[i] == '-') == (word[i-1] == '-') {
		return false
	}
	start, end := i, i
	for start > 0 && word[start-1] == '-' {
		start--
	}
	for end < len(word) && word[end] == '-' {
		end++
	}
	return end-start >= 2 && start > 0 && end < len(word) && isWord(word[end]) &&
		(isWord(word[start-1]) || strings.ContainsRune(`!"'&.,?`, word[start-1]))
}
