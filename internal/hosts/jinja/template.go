package jinja

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// template never changes once it is parsed, so all hosts share it.
type template struct {
	syntax syntax
	body   []statement
	// expression is set in place of the body for a text without braces.
	expression expr
	blocks     map[string]*blockStatement
	uses       []use
	// lastNewlines counts those at the end of the source, which a result that is text must have too.
	lastNewlines int
	// lastNewline is what is added for each that it lacks. A header does not change it.
	lastNewline string
}

type cacheKey struct {
	text string
	// syntax is nil for that of a playbook's strings, which keeps the usual key quick to hash.
	syntax any
}

var (
	cache       sync.Map
	cachedBytes atomic.Int64
)

const maxCachedBytes = 32 << 20

// parse reports a mistake at its line of the file if isFile, and otherwise at the place of the text.
func parse(text string, s *syntax, at value.Place, isFile bool) *template {
	key := cacheKey{text: text}
	if s != &inline {
		key.syntax = *s
	}
	if known, has := cache.Load(key); has {
		return known.(*template)
	}
	p := &parser{template: &template{syntax: *s, lastNewline: s.Newline}, line: 1}
	if err := catch(func() { p.parse(text) }); err != nil {
		if isFile {
			at.Line = p.line
		}
		raise(&placedError{value.Error{At: at, Message: "syntax error in the template: " + err.Error()}, nil})
	}
	if cachedBytes.Add(int64(len(text))) > maxCachedBytes {
		cache.Clear()
		cachedBytes.Store(0)
	}
	cache.Store(key, p.template)
	return p.template
}

func (p *parser) parse(text string) {
	if len(text) > maxSource {
		fail("it is longer than %d MiB", maxSource>>20)
	} else if p.syntax.form == formTemplate && strings.HasPrefix(text, headerStart) {
		text = p.syntax.readHeader(text)
		p.line++
	}
	p.syntax.validate()
	p.tokens, p.lastNewlines = lex(text, &p.syntax, &p.line), countLastNewlines(text)
	if p.line = p.tokens[0].line; p.syntax.form < formExpression {
		p.template.body, _ = p.body()
	} else if p.template.expression = p.expression(); p.peek().kind != tokenEnd {
		p.unexpected("the end")
	}
}

func countLastNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }
