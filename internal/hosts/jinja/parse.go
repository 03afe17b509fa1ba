package jinja

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

type parser struct {
	*template
	tokens []token
	line   int
	depth  int
	// macros are those whose bodies are being read.
	macros []*macroExpr
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if p.line = t.line; t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (t token) is(words ...string) bool {
	return (t.kind == tokenName || t.kind == tokenOperator) && slices.Contains(words, t.text)
}

// take moves past the words or operators, if they all come next.
func (p *parser) take(words ...string) bool {
	for i, word := range words {
		if !p.tokens[i].is(word) {
			return false
		}
	}
	p.line, p.tokens = p.peek().line, p.tokens[len(words):]
	return true
}

func (p *parser) unexpected(wanted string) {
	t := p.next()
	found := value.Repr(t.text)
	switch t.kind {
	case tokenEnd:
		found = "the end"
	case tokenString:
		found = "a string"
	}
	fail("expected %s, and found %s", wanted, found)
}

func (p *parser) expect(word string) {
	if !p.take(word) {
		p.unexpected(value.Repr(word))
	}
}

func (p *parser) name() string {
	if p.peek().kind != tokenName {
		p.unexpected("a name")
	}
	return p.next().text
}

func (p *parser) close() {
	if p.peek().kind != tokenClose {
		p.unexpected("the end of the tag")
	}
	p.next()
}

func (p *parser) deepen() {
	if p.depth++; p.depth > maxDepth {
		fail("it is nested more than %d deep", maxDepth)
	}
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }

// body reads statements up to a tag that has one of the names, and returns that name.
func (p *parser) body(ends ...string) (body []statement, end string) {
	defer p.restoreDepth(p.depth)
	opened := p.line
	for p.deepen(); ; {
		switch t := p.next(); {
		case t.kind == tokenEnd && ends == nil:
			return body, ""
		case t.kind == tokenEnd:
			p.line = opened
			fail("%s is missing", ends[len(ends)-1])
		case t.kind == tokenData:
			body = append(body, statement{t.line, dataStatement{t.text}})
		case t.kind == tokenOutput:
			body = append(body, statement{t.line, printStatement{p.tuple(p.expression)}})
			p.close()
		case p.peek().is(ends...):
			return body, p.name()
		default:
			body = append(body, statement{t.line, p.statement(ends)})
			p.close()
		}
	}
}

// inner ends the tag that opens a body, and reads the body.
func (p *parser) inner(ends ...string) ([]statement, string) {
	p.take(":")
	p.close()
	return p.body(ends...)
}

// commas calls item for each entry up to the closing bracket.
func (p *parser) commas(closing string, item func()) {
	for !p.take(closing) {
		if item(); !p.take(",") && !p.peek().is(closing) {
			p.unexpected("',' or " + value.Repr(closing))
		}
	}
}

func shortName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

func (p *parser) note(kind, name string) use {
	p.uses = append(p.uses, use{kind, shortName(name), p.line})
	return p.uses[len(p.uses)-1]
}
