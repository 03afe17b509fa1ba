package jinja

import (
	"strings"
	"unicode"
)

type kind int

const (
	tokenEnd kind = iota
	tokenData
	tokenOutput
	tokenTag
	tokenClose
	tokenName
	tokenString
	tokenNumber
	tokenOperator
)

type token struct {
	kind kind
	text string
	line int
}

// lexer splits a template into data and code, and applies whitespace control.
type lexer struct {
	*syntax
	source string
	pos    int
	// line is shared with the parser, so that a failure of either has its place.
	line   *int
	tokens []token
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || (r >= 0x1c && r <= 0x1f) }

func (l *lexer) rest() string { return l.source[l.pos:] }

func (l *lexer) emit(k kind, text string) { l.tokens = append(l.tokens, token{k, text, *l.line}) }

func (l *lexer) advance(n int) {
	*l.line += strings.Count(l.source[l.pos:l.pos+n], "\n")
	l.pos += n
}

func (l *lexer) take(prefix string) bool {
	has := strings.HasPrefix(l.rest(), prefix)
	if has {
		l.advance(len(prefix))
	}
	return has
}

func (l *lexer) skipSpace() { l.advance(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), isSpace))) }

func lex(source string, s *syntax, line *int) []token {
	l := &lexer{syntax: s, line: line, source: strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")}
	if !s.keepLastNewline {
		l.source = strings.TrimSuffix(l.source, "\n")
	}
	if s.form >= formExpression {
		l.code("")
	}
	for l.rest() != "" {
		at, start := l.nextStart()
		switch l.data(at, start); start {
		case "":
		case l.CommentStart:
			l.comment()
		case l.VariableStart:
			l.emit(tokenOutput, start)
			l.code(l.VariableEnd)
		default:
			l.tag()
		}
	}
	l.emit(tokenEnd, "")
	return l.tokens
}

// nextStart finds the next opening delimiter, the longest if several start at one place.
func (l *lexer) nextStart() (at int, start string) {
	rest, starts := l.rest(), [...]string{l.VariableStart, l.BlockStart, l.CommentStart}
	for at = range len(rest) {
		for _, candidate := range starts {
			if rest[at] == candidate[0] && len(candidate) > len(start) && strings.HasPrefix(rest[at:], candidate) {
				start = candidate
			}
		}
		if start != "" {
			return at, start
		}
	}
	return len(rest), ""
}

// data emits the next n bytes, and moves past the delimiter that follows them and its sign.
func (l *lexer) data(n int, start string) {
	text, line, startsLine := l.rest()[:n], *l.line, l.pos == 0 || l.source[l.pos-1] == '\n'
	switch l.advance(n + len(start)); {
	case l.take("-"):
		text = strings.TrimRightFunc(text, isSpace)
	case l.take("+"):
	case l.LstripBlocks && start != l.VariableStart && start != "":
		if last := strings.LastIndexByte(text, '\n') + 1; (last > 0 || startsLine) && strings.TrimFunc(text[last:], isSpace) == "" {
			text = text[:last]
		}
	}
	if text != "" {
		l.tokens = append(l.tokens, token{tokenData, strings.ReplaceAll(text, "\n", l.Newline), line})
	}
}

// closes moves past a closing delimiter, and the space that goes with it.
func (l *lexer) closes(end string, isBlock bool) bool {
	switch {
	case l.take("-" + end):
		l.skipSpace()
	case isBlock && l.take("+"+end):
	case !l.take(end):
		return false
	case isBlock && !l.KeepBlockNewline:
		l.take("\n")
	}
	return true
}

func (l *lexer) comment() {
	at := strings.Index(l.rest(), l.CommentEnd)
	if at < 0 {
		fail("the comment has no %s. In shell code, put ${#name} between {%% raw %%} and {%% endraw %%}", l.CommentEnd)
	} else if at > 0 && strings.IndexByte("+-", l.rest()[at-1]) >= 0 {
		at--
	}
	l.advance(at)
	l.closes(l.CommentEnd, true)
}

// isTag reports whether text has only the word before the end of a tag.
func (l *lexer) isTag(text, word string) bool {
	text, has := strings.CutPrefix(strings.TrimLeftFunc(text, isSpace), word)
	text = strings.TrimLeftFunc(text, isSpace)
	return has && (strings.HasPrefix(text, l.BlockEnd) || strings.HasPrefix(withoutSign(text), l.BlockEnd))
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func (l *lexer) takeTag(word string, trims bool) {
	l.skipSpace()
	l.take(word)
	if l.skipSpace(); !l.closes(l.BlockEnd, trims) {
		fail("%s must end the tag %s", l.BlockEnd, word)
	}
}

func (l *lexer) tag() {
	if !l.isTag(l.rest(), "raw") {
		l.emit(tokenTag, l.BlockStart)
		l.code(l.BlockEnd)
		return
	}
	l.takeTag("raw", false)
	for at := 0; ; at++ {
		next := strings.Index(l.rest()[at:], l.BlockStart)
		if at += next; next < 0 {
			fail("raw has no endraw")
		} else if l.isTag(withoutSign(l.rest()[at+len(l.BlockStart):]), "endraw") {
			l.data(at, l.BlockStart)
			l.takeTag("endraw", true)
			return
		}
	}
}
