package jinja

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// formatter is str.format.
type formatter struct {
	*invocation
	// counted is how many fields had no name, and isNumbered whether one had a number. A format cannot have both.
	counted    int
	isNumbered bool
}

func (c *invocation) format(format string) string {
	return (&formatter{invocation: c}).expand(format, 0)
}

func (f *formatter) expand(rest string, depth int) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(rest, "{}")
		if at < 0 {
			return out.String() + rest
		}
		out.WriteString(rest[:at])
		if rest = rest[at:]; len(rest) > 1 && rest[1] == rest[0] {
			out.WriteByte(rest[0])
			rest = rest[2:]
			continue
		}
		open := 0
		end := strings.IndexFunc(rest, func(r rune) bool {
			open += strings.Count(string(r), "{") - strings.Count(string(r), "}")
			return open <= 0
		})
		if end < 1 || depth > 1 {
			fail("the braces of the format do not match; write one twice to have it in the text")
		}
		out.WriteString(f.field(rest[1:end], depth))
		checkText(out.Len())
		rest = rest[end+1:]
	}
}

func (f *formatter) field(field string, depth int) string {
	field, layout, _ := strings.Cut(field, ":")
	path, conversion, converts := strings.Cut(field, "!")
	v := f.argument(path)
	if converts && (len(conversion) != 1 || !strings.ContainsAny(conversion, "sra")) {
		fail("in a format, s, r or a must follow a !")
	} else if converts {
		v = f.convert(v, conversion[0])
	}
	if layout = f.expand(layout, depth+1); layout == "" {
		return f.str(v)
	}
	return formatValue(v, layout)
}

func (f *formatter) argument(path string) any {
	steps := strings.Split(strings.ReplaceAll(path, "[", ".["), ".")
	index, err := strconv.Atoi(steps[0])
	if f.isNumbered = f.isNumbered || err == nil; steps[0] == "" {
		index, err = f.counted, nil
		f.counted++
	}
	v, has := f.named.Lookup(steps[0])
	if err == nil && index >= 0 {
		v, has = entryOf(value.Tuple(f.args), index)
	}
	if f.isNumbered && f.counted > 0 {
		fail("a format cannot have both {} and numbers such as {0}")
	} else if !has {
		fail("the format has a field for which there is no argument")
	}
	for _, step := range steps[1:] {
		var key any = strings.Trim(step, "[]")
		if n, err := strconv.ParseUint(key.(string), 10, 31); err == nil && step[0] == '[' {
			key = int(n)
		}
		v = item(force(v), key)
	}
	return defined(v)
}

func parseSpecification(layout string) (s specification, isValid bool) {
	in := scanner{layout}
	if _, size := utf8.DecodeRuneInString(layout); size < len(layout) && strings.IndexByte("<>=^", layout[size]) >= 0 {
		s.fill, in.rest = layout[:size], layout[size:]
	}
	s.align = (in.span("<>=^", 1) + "\x00")[0]
	s.sign, s.isAlternate = strings.TrimPrefix(in.span("+- ", 1), "-"), in.takes("#")
	s.fill = cmp.Or(s.fill, in.span("0", 1), " ")
	s.width, s.grouping, s.precision = in.number(), in.span(",_", 1), -1
	if in.takes(".") {
		s.precision = in.number()
	}
	s.kind = (in.span("sbcdnoxXeEfFgG%", 1) + "\x00")[0]
	return s, in.rest == ""
}

func formatValue(v any, layout string) string {
	s, isValid := parseSpecification(layout)
	text, isText := v.(string)
	n, isInteger := integer(v)
	f, isNumber := value.Float(v)
	if isText {
		s.align = cmp.Or(s.align, '<')
	} else if s.fill == "0" {
		s.align = cmp.Or(s.align, '=')
	}
	switch kindIn := func(kinds string) bool { return isValid && (s.kind == 0 || strings.IndexByte(kinds, s.kind) >= 0) }; {
	case isText && kindIn("s") && s.sign+s.grouping == "" && s.align != '=' && !s.isAlternate:
		return s.text(text)
	case isInteger && kindIn("bcdnoxX"):
		if s.precision < 0 {
			return s.integer(n)
		}
	case isNumber && kindIn("eEfFgGn%"):
		return s.float(f)
	}
	fail("a field of the format does not suit a value of the type %s", typeName(v))
	return ""
}
