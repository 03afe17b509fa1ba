package module

import (
	"errors"
	"strings"
)

const blanks = " \t\r\n"

// FirstWord reads one word as Python's shlex does. Unlike google/shlex, that keeps a backslash in double quotes, and has no comments.
func FirstWord(text string) (word, rest string, found bool, err error) {
	text = strings.TrimLeft(text, blanks)
	var out []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\' && quote != '\'':
			if i++; i == len(text) {
				return "", "", false, errors.New("the command ends with a backslash that escapes nothing")
			} else if quote != 0 && text[i] != '"' && text[i] != '\\' {
				out = append(out, b)
			}
			out = append(out, text[i])
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case quote == 0 && strings.IndexByte(blanks, b) >= 0:
			return string(out), text[i:], true, nil
		default:
			out = append(out, b)
		}
	}
	if quote != 0 {
		return "", "", false, errors.New("the command has a quotation mark that is not closed")
	}
	return string(out), "", text != "", nil
}

// SplitWords splits a command as FirstWord does.
func SplitWords(text string) (words []string, err error) {
	for {
		word, rest, found, err := FirstWord(text)
		if !found {
			return words, err
		}
		words, text = append(words, word), rest
	}
}
