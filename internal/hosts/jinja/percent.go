package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Percent is Python's format % args.
func Percent(format string, args any) (text string, err error) {
	err = catch(func() { text = new(run).percent(format, args) })
	return text, err
}

// scanner reads a format from its start.
type scanner struct{ rest string }

// span takes as many bytes of a set as there are, but no more than most.
func (s *scanner) span(set string, most int) string {
	n := min(most, len(s.rest)-len(strings.TrimLeft(s.rest, set)))
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *scanner) takes(one string) bool { return s.span(one, 1) != "" }

// number is 0 if there is none, and the largest integer if it is too large.
func (s *scanner) number() int {
	n, _ := strconv.Atoi(s.span("0123456789", len(s.rest)))
	return n
}

type percentFormat struct {
	scanner
	*run
	given  any
	unused []any
}

func (r *run) percent(format string, args any) string {
	p := percentFormat{run: r, given: args, unused: []any{args}}
	if tuple, isTuple := args.(value.Tuple); isTuple {
		p.unused = tuple
	}
	var out strings.Builder
	for p.rest = format; p.rest != ""; checkText(out.Len()) {
		text, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(text)
		if p.rest = rest; p.takes("%") {
			out.WriteByte('%')
		} else if found {
			out.WriteString(p.field())
		}
	}
	if kind := typeName(args); len(p.unused) > 0 && kind != "dict" && kind != "list" {
		fail("the format has fewer places than there are values")
	}
	return out.String()
}

func (p *percentFormat) next() any {
	if len(p.unused) == 0 {
		fail("the format has more places than there are values")
	}
	v := p.unused[0]
	p.unused = p.unused[1:]
	return defined(v)
}

func (p *percentFormat) count() int {
	if p.takes("*") {
		return max(-math.MaxInt, asInteger(p.next()))
	}
	return p.number()
}

func (p *percentFormat) field() string {
	if p.takes("(") {
		key, rest, _ := strings.Cut(p.rest, ")")
		entry, has := entryOf(p.given, key)
		if !has {
			fail("the format names a key, which needs a dict that has it")
		}
		p.rest, p.unused = rest, []any{entry}
	}
	flags := p.span("-+ #0", len(p.rest))
	s := specification{fill: " ", width: p.count(), precision: -1, isAlternate: strings.Contains(flags, "#")}
	if p.takes(".") {
		s.precision = max(0, p.count())
	}
	p.takes("hlL")
	kind := p.span("sracdiuoxXeEfFgG", 1)
	if kind == "" {
		fail("a %% in the format has no kind such as s or d after it; write %%%% for a percent sign")
	}
	if s.kind = kind[0]; s.width < 0 || strings.Contains(flags, "-") {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if strings.Contains(flags, "0") && !strings.ContainsAny(kind, "srac") {
		s.align, s.fill = '=', "0"
	}
	if strings.Contains(flags, "+") {
		s.sign = "+"
	} else if strings.Contains(flags, " ") {
		s.sign = " "
	}
	return p.write(s, kind, p.next())
}

func (p *percentFormat) write(s specification, kind string, v any) string {
	text, _ := v.(string)
	n, isInteger := integer(v)
	f, isNumber := value.Float(v)
	switch {
	case strings.ContainsAny(kind, "sra"):
		return s.text(p.convert(v, s.kind))
	case kind == "c" && utf8.RuneCountInString(text) == 1:
		return s.pad("", text)
	case isNumber && strings.ContainsAny(kind, "eEfFgG"):
		return s.float(f)
	case isInteger:
		return s.integer(n)
	case !isNumber || !strings.ContainsAny(kind, "diu"):
		fail("%%%s cannot write a value of the type %s", kind, typeName(v))
	case math.IsNaN(f) || math.Abs(f) >= math.MaxInt:
		overflow()
	}
	return s.integer(int(f))
}
