package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Resolve evaluates every Template in a value, and opens every Secret. The result is the caller's own, and holds nothing unresolved.
// An error for something undefined wraps its *value.Undefined.
func (e *Env) Resolve(v any) (any, error) { return e.resolve(v, false) }

// ResolveLeniently is Resolve that leaves an *value.Undefined in the place of what is undefined, as with_first_found and debug need.
func (e *Env) ResolveLeniently(v any) (any, error) { return e.resolve(v, true) }

func (e *Env) resolve(v any, isLenient bool) (any, error) {
	if t, isTemplate := v.(value.Template); isTemplate && !inline.marksUp(t.Text) {
		return t.Text, nil
	} else if isPlain(v) {
		return v, nil
	}
	return start(e, func(e *Env) any { return exporter{run: e.run, isLenient: isLenient}.raw(e, v, "the value", 0) })
}

var (
	expressionSyntax = inline.as(formExpression)
	conditionSyntax  = inline.as(formCondition)
)

// Evaluate is ResolveLeniently for an expression without braces.
func (e *Env) Evaluate(expression string) (any, error) {
	return start(e, func(e *Env) any {
		t := parse(expression, &expressionSyntax, e.run.at, false)
		result := e.run.leniently(func() any { return e.render(t, expression, "") })
		return exporter{run: e.run, isLenient: true}.value(result, 0)
	})
}

// Condition decides one entry of when, until, changed_when, failed_when or that, as it is written.
func (e *Env) Condition(v any) (bool, error) {
	if decided, isBool := v.(bool); isBool {
		return decided, nil
	}
	return start(e, func(e *Env) bool { return e.condition(v) })
}

func (e *Env) condition(v any) bool {
	if secret, isSecret := v.(value.Secret); isSecret {
		v = must(secret.Open())
		e.SawSecret(value.Str(v))
	}
	source, isTemplate := v.(value.Template)
	if source.At.File != "" {
		e.run.at = source.At
	}
	switch text := strings.TrimSpace(source.Text); {
	case v == nil || v == "" || (isTemplate && text == ""):
		fail("the condition is empty")
	case isTemplate && isWrapped(text):
		e.run.enter()
		return e.condition(e.unwrap(text))
	case isTemplate:
		v = defined(e.render(parse(text, &conditionSyntax, e.run.at, false), text, ""))
	case value.TypeName(v) == "str":
		fail("the condition is a text that a template made or a host sent, which is never evaluated. Write the expression without {{ }}")
	}
	decided, isBool := v.(bool)
	if !isBool {
		fail("Conditionals must have a boolean result, and this one has the type %s. Compare it with something, or use the filter bool", typeName(v))
	}
	return decided
}

func isWrapped(text string) bool {
	return (strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%")) && (strings.HasSuffix(text, "}}") || strings.HasSuffix(text, "%}"))
}

// unwrap evaluates a condition that is all in braces. If it only names a variable that is written as text, that text is the condition.
func (e *Env) unwrap(text string) any {
	t := parse(text, &inline, e.run.at, false)
	if len(t.body) == 1 {
		if lone, isPrint := t.body[0].action.(printStatement); isPrint {
			if written, isTemplate := e.written(lone.expr).(value.Template); isTemplate && (!inline.marksUp(written.Text) || isWrapped(written.Text)) {
				return written
			}
		}
	}
	return defined(e.render(t, text, ""))
}

// written returns what a path such as a.b[0] leads to, without evaluating anything.
func (e *Env) written(path expr) (v any) {
	switch path := path.(type) {
	case variable:
		v, _ = e.lookupVariable(path.name)
	case attributeExpr:
		v, _ = entryOf(e.written(path.of), path.name)
	case itemExpr:
		if key, isLiteral := path.key.(literal); isLiteral {
			v, _ = entryOf(e.written(path.of), key.v)
		}
	}
	return v
}

func (e *Env) lookupVariable(name string) (any, bool) {
	if e.Scope == nil {
		return nil, false
	}
	return e.Scope.Lookup(name)
}
