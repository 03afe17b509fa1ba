package jinja

import "slices"

func constant(name string) (v any, isConstant bool) {
	switch name {
	case "true", "True":
		return true, true
	case "false", "False":
		return false, true
	}
	return nil, name == "none" || name == "None"
}

func (p *parser) primary() expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		return p.variable(p.name())
	case t.kind == tokenNumber:
		return literal{parseNumber(p.next().text)}
	case t.kind == tokenString:
		text := ""
		for p.peek().kind == tokenString {
			text += p.next().text
		}
		if p.syntax.form == formCondition {
			return embed(literal{text})
		}
		return literal{text}
	case p.take("(", ")"):
		return tupleExpr{}
	case p.take("("):
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.take("["):
		var items listExpr
		p.commas("]", func() { items = append(items, p.expression()) })
		return items
	case p.take("{", "{"):
		fail("{{ }} cannot be used inside an expression: write the name without them")
	case p.take("{"):
		var pairs dictExpr
		p.commas("}", func() {
			key := p.expression()
			p.expect(":")
			pairs = append(pairs, key, p.expression())
		})
		return pairs
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) variable(name string) expr {
	if v, isConstant := constant(name); isConstant {
		return literal{v}
	}
	for _, m := range p.macros {
		m.usesVarargs = m.usesVarargs || name == "varargs"
		m.usesKwargs = m.usesKwargs || name == "kwargs"
		m.usesCaller = m.usesCaller || name == "caller"
	}
	return variable{name}
}

// embed has the Jinja in string literals evaluated, also in lists and dicts.
func embed(e expr) expr {
	switch e := e.(type) {
	case literal:
		if text, isText := e.v.(string); isText && inline.marksUp(text) {
			return embedded{text}
		}
	case listExpr:
		for i := range e {
			e[i] = embed(e[i])
		}
	case dictExpr:
		for i := 1; i < len(e); i += 2 {
			e[i] = embed(e[i])
		}
	case choiceExpr:
		return choiceExpr{e.test, embed(e.yes), embed(e.no)}
	}
	return e
}

func (p *parser) postfix(e expr) expr {
	defer p.restoreDepth(p.depth)
	for ; ; p.deepen() {
		switch {
		case p.peek().is(".") && p.tokens[1].kind == tokenNumber:
			p.next()
			e = itemExpr{e, p.primary()}
		case p.take("."):
			e = attributeExpr{e, p.name()}
		case p.take("["):
			e = p.subscript(e)
			p.expect("]")
		case p.take("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) subscript(of expr) expr {
	e := sliceExpr{of, [3]expr{literal{}, literal{}, literal{}}}
	if !p.peek().is(":") {
		if e.bounds[0] = p.tuple(p.expression); !p.peek().is(":") {
			return itemExpr{of, e.bounds[0]}
		}
	}
	for i := 1; i < 3 && p.take(":"); i++ {
		if !p.peek().is(":", "]") {
			e.bounds[i] = p.expression()
		}
	}
	return e
}

func (p *parser) call(callee expr) expr {
	e := &callExpr{callee: callee}
	p.arguments(&e.arguments)
	if name, _ := callee.(variable); len(e.positional) > 0 && slices.Contains([]string{"lookup", "query", "q"}, name.name) {
		first, _ := e.positional[0].(literal)
		if plugin, isText := first.v.(string); isText {
			p.note("lookup", plugin)
		}
		embed(listExpr(e.positional[1:]))
	}
	return e
}

func (p *parser) arguments(a *arguments) {
	p.commas(")", func() {
		switch {
		case a.spreadNamed != nil:
			fail("the argument with ** must be the last")
		case a.spread == nil && p.take("*"):
			a.spread = p.expression()
		case p.take("**"):
			a.spreadNamed = p.expression()
		case p.peek().kind == tokenName && p.tokens[1].is("="):
			name := p.name()
			p.next()
			a.names, a.named = append(a.names, name), append(a.named, p.expression())
		case a.names != nil || a.spread != nil:
			fail("an argument without a name follows one with a name or a *")
		default:
			a.positional = append(a.positional, p.expression())
		}
	})
}
