package jinja

// tuple reads items with commas between them. One without a comma is itself.
func (p *parser) tuple(item func() expr) expr {
	first := item()
	if !p.peek().is(",") {
		return first
	}
	items := tupleExpr{first}
	for p.take(",") && p.peek().kind != tokenClose && !p.peek().is(")", "in", "recursive", "=") {
		items = append(items, item())
	}
	return items
}

func (p *parser) expression() expr {
	defer p.restoreDepth(p.depth)
	p.deepen()
	e := p.or()
	for p.take("if") {
		p.deepen()
		choice := choiceExpr{p.or(), e, literal{blank{}}}
		if p.take("else") {
			choice.no = p.expression()
		}
		e = choice
	}
	return e
}

// binary groups to the left, which in Jinja even ** does.
func (p *parser) binary(operand func() expr, operators ...string) expr {
	defer p.restoreDepth(p.depth)
	e := operand()
	for p.peek().is(operators...) {
		p.deepen()
		e = binaryExpr{p.next().text, e, operand()}
	}
	return e
}

func (p *parser) or() expr      { return p.binary(p.and, "or") }
func (p *parser) and() expr     { return p.binary(p.not, "and") }
func (p *parser) sum() expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) product() expr { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() expr   { return p.binary(p.filtered, "**") }

func (p *parser) not() expr {
	if !p.take("not") {
		return p.comparison()
	}
	defer p.restoreDepth(p.depth)
	p.deepen()
	return unaryExpr{"not", p.not()}
}

func (p *parser) comparison() expr {
	e := compareExpr{operands: []expr{p.sum()}}
	for {
		switch {
		case p.peek().is("==", "!=", "<", "<=", ">", ">=", "in"):
			e.operators = append(e.operators, p.next().text)
		case p.take("not", "in"):
			e.operators = append(e.operators, "not in")
		case e.operators == nil:
			return e.operands[0]
		default:
			return e
		}
		e.operands = append(e.operands, p.sum())
	}
}

func (p *parser) concat() expr {
	parts := concatExpr{p.product()}
	for p.take("~") {
		parts = append(parts, p.product())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (p *parser) signed() expr {
	if !p.peek().is("-", "+") {
		return p.postfix(p.primary())
	}
	defer p.restoreDepth(p.depth)
	p.deepen()
	return unaryExpr{p.next().text, p.signed()}
}

func (p *parser) filtered() expr {
	defer p.restoreDepth(p.depth)
	for e := p.signed(); ; p.deepen() {
		switch {
		case p.take("|"):
			e = p.filter(e)
		case p.take("is"):
			e = p.test(e)
		case p.take("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) filters(e expr) expr {
	defer p.restoreDepth(p.depth)
	for ; p.take("|"); p.deepen() {
		e = p.filter(e)
	}
	return e
}

func (p *parser) dottedName() string {
	name := p.name()
	for p.take(".") {
		name += "." + p.name()
	}
	return name
}

func (p *parser) filter(input expr) expr {
	e := &applyExpr{p.note("filter", p.dottedName()), arguments{positional: []expr{input}}}
	if p.take("(") {
		p.arguments(&e.arguments)
	}
	for i, arg := range e.positional {
		if _, isLiteral := arg.(literal); !isLiteral && e.handsOn(i) {
			e.positional[i] = postponed{arg, true}
		}
	}
	return e
}

func (p *parser) test(input expr) expr {
	isNegated := p.take("not")
	e := &applyExpr{p.note("test", p.dottedName()), arguments{positional: []expr{input}}}
	switch t := p.peek(); {
	case p.take("("):
		p.arguments(&e.arguments)
	case t.is("is"):
		fail("a test cannot follow a test without brackets")
	case t.kind == tokenString || t.kind == tokenNumber || t.is("[", "{") || (t.kind == tokenName && !t.is("else", "or", "and")):
		e.positional = append(e.positional, p.postfix(p.primary()))
	}
	if isNegated {
		return unaryExpr{"not", e}
	}
	return e
}
