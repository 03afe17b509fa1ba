package keyvalue

import (
	"errors"
	"strings"
)

// nesting is what stands open at some point of the text. White space there does not end a word.
type nesting struct {
	quote  byte
	blocks [3]int
}

func (n *nesting) isOpen() bool { return *n != nesting{} }

func (n *nesting) pass(piece string) {
	for i := range len(piece) {
		switch c := piece[i]; {
		case (c != '"' && c != '\'') || (i > 0 && piece[i-1] == '\\'):
		case n.quote == 0:
			n.quote = c
		case n.quote == c:
			n.quote = 0
		}
	}
	for i, marks := range [...]string{"{{}}", "{%%}", "{##}"} {
		n.blocks[i] = max(0, n.blocks[i]+strings.Count(piece, marks[:2])-strings.Count(piece, marks[2:]))
	}
}

// splitWords cuts at spaces and newlines. A word keeps the white space after it, less the one space that joinWords puts back.
// So an indentation of one space is lost, as it is in Ansible. A backslash that stands alone joins its line to the next.
func splitWords(text string) ([]string, error) {
	var words [][]byte
	var open nesting
	extend := func(more string) {
		if words == nil {
			words = make([][]byte, 1)
		}
		words[len(words)-1] = append(words[len(words)-1], more...)
	}
	for line := range strings.Lines(text) {
		line, breaks := strings.CutSuffix(line, "\n")
		for i, piece := range strings.Split(line, " ") {
			switch {
			case piece == `\` && open.quote == 0:
				breaks = false
			case i > 0 && (piece == "" || open.isOpen()):
				extend(" " + piece)
			case open.isOpen() || piece == "":
				extend(piece)
			default:
				words = append(words, []byte(piece))
			}
			open.pass(piece)
		}
		if breaks {
			extend("\n")
		}
	}
	if open.isOpen() {
		return nil, errors.New("a quote or a Jinja block in the arguments is not closed")
	}
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts, nil
}

func joinWords(words []string) string {
	var joined strings.Builder
	for _, word := range words {
		if joined.Len() > 0 && !strings.HasSuffix(joined.String(), "\n") {
			joined.WriteByte(' ')
		}
		joined.WriteString(word)
	}
	return joined.String()
}
