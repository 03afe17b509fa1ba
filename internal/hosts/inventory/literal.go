package inventory

import (
	"errors"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var (
	numberLiteral = lazyRegexp(`^([-+]?)\s*(?:((?:\d+(?:_\d+)*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?|\d+(?:_\d+)*[eE][-+]?\d+)|(0[xXoObB]\w+|0(?:_?0)*|[1-9][\d_]*))`)
	stringLiteral = lazyRegexp(`^(?i:([bu]?|b?r|rb))(?:'''((?:[^\\]|\\.)*?)'''|"""((?:[^\\]|\\.)*?)"""|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")`)
	escapeLiteral = lazyRegexp(`\\([0-7]{1,3}|x.{0,2}|u.{0,4}|U.{0,8}|.)`)
)

// literalParser reads Python's literals. Tuples and sets become lists.
type literalParser struct {
	rest   string
	failed bool
}

// parseLiteral gives the value of a literal, or else the text as it is. Each scalar in it but a key goes through leaf.
func parseLiteral(written string, leaf func(any) any) any {
	p := &literalParser{rest: written}
	v := p.sequence("", 0)
	if p.failed {
		v = written
	}
	return mapLeaves(v, leaf)
}

func mapLeaves(v any, leaf func(any) any) any {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = mapLeaves(item, leaf)
		}
		return v
	case *value.Dict:
		for key, item := range v.All() {
			v.Set(key, mapLeaves(item, leaf))
		}
		return v
	}
	return leaf(v)
}

// take passes a token if it comes next. The empty one stands for the end, which may be a comment.
func (p *literalParser) take(token string) (isThere bool) {
	if p.rest = strings.TrimLeft(p.rest, " \t"); token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	p.rest, isThere = strings.CutPrefix(p.rest, token)
	return isThere
}

// sequence reads the items up to closing. Outside of square brackets and braces, one without a comma stands for itself.
func (p *literalParser) sequence(closing string, depth int) any {
	list, dict, hasComma := &value.List{}, value.NewDict(), true
	for !p.failed && !p.take(closing) {
		if p.failed = !hasComma || depth > value.MaxDepth; p.failed {
			break
		}
		item := p.item(depth + 1)
		if kind := value.TypeName(item); closing == "}" && (kind == "list" || kind == "dict") {
			p.failed = true // So {{ 1 }} stays a template.
		} else if closing == "}" && p.take(":") {
			dict.Set(item, p.item(depth+1))
		} else {
			list.Items = append(list.Items, item)
		}
		hasComma = p.take(",")
	}
	switch count := len(list.Items); {
	case (closing == "" && count == 0) || (count > 0 && dict.Len() > 0):
		p.failed = true
	case closing == "}" && count == 0:
		return dict
	case (closing == "" || closing == ")") && count == 1 && !hasComma:
		return list.Items[0]
	}
	return list
}

func (p *literalParser) item(depth int) any {
	switch {
	case p.take("["):
		return p.sequence("]", depth)
	case p.take("("):
		return p.sequence(")", depth)
	case p.take("{"):
		return p.sequence("}", depth)
	case p.take("True"):
		return true
	case p.take("False"):
		return false
	case p.take("None"):
		return nil
	}
	if parts := numberLiteral().FindStringSubmatch(p.rest); parts != nil {
		p.rest = p.rest[len(parts[0]):]
		if parts[2] != "" {
			n, err := strconv.ParseFloat(parts[1]+parts[2], 64)
			p.failed = p.failed || errors.Is(err, strconv.ErrSyntax)
			return n
		}
		n, err := strconv.ParseInt(parts[1]+parts[3], 0, strconv.IntSize)
		p.failed = p.failed || err != nil
		return int(n)
	}
	return p.text()
}

// text reads strings that stand side by side.
func (p *literalParser) text() string {
	var pieces []string
	for parts := stringLiteral().FindStringSubmatch(p.rest); parts != nil; parts = stringLiteral().FindStringSubmatch(p.rest) {
		piece := strings.Join(parts[2:], "")
		if !strings.ContainsAny(parts[1], "rR") {
			piece = escapeLiteral().ReplaceAllStringFunc(piece, p.unescape)
		}
		pieces, p.rest = append(pieces, piece), strings.TrimLeft(p.rest[len(parts[0]):], " \t")
	}
	p.failed = p.failed || pieces == nil
	return strings.Join(pieces, "")
}

func (p *literalParser) unescape(written string) string {
	if code, err := strconv.ParseInt(written[1:], 8, 32); err == nil {
		return string(rune(code))
	} else if written[1] == '\'' || written[1] == '"' {
		return written[1:]
	} else if r, _, _, err := strconv.UnquoteChar(written, 0); err == nil {
		return string(r)
	}
	p.failed = p.failed || strings.ContainsAny(written[1:2], "xuUN")
	return written
}
