package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// code reads tokens up to a closing delimiter outside all brackets. Without one, it reads all that is left.
func (l *lexer) code(end string) {
	opened, isBlock := *l.line, end != "" && l.tokens[len(l.tokens)-1].kind == tokenTag
	for depth := 0; ; {
		l.skipSpace()
		rest, line := l.rest(), *l.line
		switch {
		case depth == 0 && end != "" && l.closes(end, isBlock):
			l.tokens = append(l.tokens, token{tokenClose, end, line})
			return
		case rest == "" && end == "":
			return
		case rest == "":
			*l.line = opened
			fail("%s is missing", end)
		}
		k, n := l.measure(rest)
		text := rest[:n]
		switch {
		case k == tokenString:
			if text = strings.ReplaceAll(text[1:n-1], "\n", l.Newline); isBlock || !l.plainBackslashes {
				text = unescape(text)
			}
		case text == "(" || text == "[" || text == "{":
			depth++
		case text == ")" || text == "]" || text == "}":
			if depth--; depth < 0 {
				fail("%s closes nothing", text)
			}
		}
		l.emit(k, text)
		l.advance(n)
	}
}

var numbers = sync.OnceValues(func() (float, integer *regexp.Regexp) {
	const digits = `\d+(_\d+)*`
	return regexp.MustCompile(`^` + digits + `((\.` + digits + `)?[eE][+-]?` + digits + `|\.` + digits + `)`),
		regexp.MustCompile(`^(?i:0b(_?[01])+|0o(_?[0-7])+|0x(_?[\da-f])+|[1-9](_?\d)*|0(_?0)*)`)
})

func isNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// measure returns the kind and the length of the next token.
func (l *lexer) measure(rest string) (kind, int) {
	switch r, _ := utf8.DecodeRuneInString(rest); {
	case '0' <= r && r <= '9':
		float, integer := numbers()
		// In a.0.1 there is no float.
		if n := len(float.FindString(rest)); n > 0 && !strings.HasSuffix(l.source[:l.pos], ".") {
			return tokenNumber, n
		}
		return tokenNumber, len(integer.FindString(rest))
	case isNamePart(r):
		return tokenName, len(rest) - len(strings.TrimLeftFunc(rest, isNamePart))
	case r == '"' || r == '\'':
		n := quotedLength(rest)
		if n == 0 {
			fail("a string has no closing %c", r)
		}
		return tokenString, n
	case len(rest) > 1 && ((rest[1] == '=' && strings.ContainsRune("=!<>", r)) || rest[:2] == "//" || rest[:2] == "**"):
		return tokenOperator, 2
	case !strings.ContainsRune("+-/*%~[](){}<>=.:|,;", r):
		fail("the character %q is not expected", r)
	}
	return tokenOperator, 1
}

// quotedLength is that of the string literal at the start of a text, or 0.
func quotedLength(text string) int {
	for i := 1; i < len(text) && (text[0] == '"' || text[0] == '\''); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

// unescape reads Python's escapes, and keeps the backslash of an unknown one.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, `\`)
		if out.WriteString(before); rest == "" {
			return out.String()
		}
		octal := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567")))
		switch i := strings.IndexByte(`abfnrtv\'"`, rest[0]); {
		case i >= 0:
			out.WriteByte("\a\b\f\n\r\t\v\\'\""[i])
			text = rest[1:]
		case rest[0] == '\n':
			text = rest[1:]
		case octal > 0:
			code, _ := strconv.ParseInt(rest[:octal], 8, 32)
			out.WriteRune(rune(code))
			text = rest[octal:]
		case strings.IndexByte("xuUN", rest[0]) >= 0:
			r, _, tail, err := strconv.UnquoteChar(text[len(before):], 0)
			if err != nil {
				fail(`a string has an escape \%c that is incomplete or not supported; write \\ for a backslash`, rest[0])
			}
			out.WriteRune(r)
			text = tail
		default:
			out.WriteByte('\\')
			text = rest
		}
	}
}

func parseNumber(text string) any {
	if !strings.ContainsAny(text, "xX") && strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // One too large is infinite, as in Python.
		return f
	}
	n, err := strconv.ParseInt(text, 0, 0)
	if err != nil {
		overflow()
	}
	return int(n)
}
