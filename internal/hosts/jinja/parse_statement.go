package jinja

import (
	"slices"
	"strings"
)

// statement reads a tag up to, but not past, the delimiter that ends it or its end tag.
func (p *parser) statement(ends []string) action {
	switch name := p.name(); name {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		return p.setStatement()
	case "with":
		return p.withStatement()
	case "print":
		return printStatement{p.expression()}
	case "filter":
		var input captureExpr
		filtered := p.filters(p.filter(&input))
		input, _ = p.inner("endfilter")
		return printStatement{filtered}
	case "macro":
		m := &macroExpr{name: p.name()}
		p.expect("(")
		p.parameters(m)
		return setStatement{variable{m.name}, p.macroBody(m, "endmacro")}
	case "call":
		return p.callStatement()
	case "include":
		return includeStatement{p.expression(), p.take("ignore", "missing"), p.context(true)}
	case "import":
		file := p.expression()
		p.expect("as")
		return setStatement{variable{p.name()}, importExpr{file, p.context(false)}}
	case "from":
		return p.fromStatement()
	case "extends":
		return extendsStatement{p.expression()}
	case "block":
		return p.blockStatement()
	case "autoescape":
		if !p.take("false") && !p.take("False") {
			fail("autoescape is not supported: use the filter escape")
		}
		body, _ := p.inner("endautoescape")
		return withStatement{body: body}
	default:
		if ends != nil {
			fail("the tag %s is unknown here, where %s may come", name, strings.Join(ends, " or "))
		}
		fail("the tag %s is unknown here", name)
		return nil
	}
}

func (p *parser) ifStatement() action {
	s, end := ifStatement{test: p.tuple(p.or)}, ""
	switch s.yes, end = p.inner("elif", "else", "endif"); end {
	case "elif":
		s.no = []statement{{line: p.line}}
		s.no[0].action = p.ifStatement()
	case "else":
		s.no, _ = p.inner("endif")
	}
	return s
}

func (p *parser) forStatement() action {
	s, end := &forStatement{target: p.target(false)}, ""
	p.expect("in")
	if s.items = p.tuple(p.or); p.take("if") {
		s.filter = p.expression()
	}
	s.isRecursive = p.take("recursive")
	if s.body, end = p.inner("else", "endfor"); end == "else" {
		s.otherwise, _ = p.inner("endfor")
	}
	return s
}

// target reads what can be assigned to.
func (p *parser) target(allowsNamespace bool) expr {
	defer p.restoreDepth(p.depth)
	p.deepen()
	return p.tuple(func() expr {
		if p.take("(") {
			inner := p.target(false)
			p.expect(")")
			return inner
		}
		name := p.name()
		if _, isConstant := constant(name); isConstant {
			fail("%s cannot be set", name)
		} else if allowsNamespace && p.take(".") {
			return attributeExpr{variable{name}, p.name()}
		}
		return variable{name}
	})
}

func (p *parser) setStatement() action {
	target := p.target(true)
	if p.take("=") {
		return setStatement{target, postponed{expr: p.tuple(p.expression)}}
	}
	var input captureExpr
	filtered := p.filters(&input)
	input, _ = p.inner("endset")
	return setStatement{target, filtered}
}

func (p *parser) withStatement() (s withStatement) {
	for p.peek().kind != tokenClose {
		if s.settings != nil {
			p.expect(",")
		}
		target := p.target(false)
		p.expect("=")
		s.settings = append(s.settings, setStatement{target, p.expression()})
	}
	s.body, _ = p.inner("endwith")
	return s
}

func (p *parser) parameters(m *macroExpr) {
	p.commas(")", func() {
		m.parameters, m.defaults = append(m.parameters, p.name()), append(m.defaults, nil)
		if last := len(m.defaults) - 1; p.take("=") {
			m.defaults[last] = p.expression()
		} else if last > 0 && m.defaults[last-1] != nil {
			fail("a parameter without a default follows one that has one")
		}
	})
}

func (p *parser) macroBody(m *macroExpr, end string) *macroExpr {
	p.macros = append(p.macros, m)
	m.body, _ = p.inner(end)
	p.macros = p.macros[:len(p.macros)-1]
	return m
}

func (p *parser) callStatement() action {
	caller := &macroExpr{name: "caller"}
	if p.take("(") {
		p.parameters(caller)
	}
	call, isCall := p.expression().(*callExpr)
	if !isCall {
		fail("the tag call needs a call of a macro")
	}
	call.names, call.named = append(call.names, "caller"), append(call.named, p.macroBody(caller, "endcall"))
	return printStatement{call}
}

func (p *parser) context(usually bool) bool {
	return p.take("with", "context") || (!p.take("without", "context") && usually)
}

func (p *parser) fromStatement() (s fromStatement) {
	s.file = p.expression()
	p.expect("import")
	for more := true; more && (!p.peek().is("with", "without") || !p.tokens[1].is("context")); more = p.take(",") {
		name := p.name()
		if s.names = append(s.names, name); name[0] == '_' {
			fail("a name that starts with _ cannot be imported")
		} else if p.take("as") {
			name = p.name()
		}
		s.aliases = append(s.aliases, name)
	}
	s.withContext = p.context(false)
	return s
}

func (p *parser) blockStatement() action {
	s := &blockStatement{name: p.name(), isScoped: p.take("scoped"), isRequired: p.take("required")}
	if p.blocks == nil {
		p.blocks = map[string]*blockStatement{}
	} else if p.blocks[s.name] != nil {
		fail("there are two blocks named %s", s.name)
	}
	p.blocks[s.name] = s
	s.body, _ = p.inner("endblock")
	if p.take(s.name); s.isRequired && slices.ContainsFunc(s.body, hasContent) {
		fail("the required block %s must be empty", s.name)
	}
	return s
}

func hasContent(s statement) bool {
	data, isData := s.action.(dataStatement)
	return !isData || strings.TrimSpace(data.text.(string)) != ""
}
