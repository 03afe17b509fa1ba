package library

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var (
	// otherType matches what YAML 1.1 would not read back as text.
	otherType = pattern(`^(?:|~|=|<<|[Nn]ull|NULL|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|false|False|FALSE|[Oo]n|ON|[Oo]ff|OFF` +
		`|[-+]?(?:0b[01_]+|0[0-7_]*|0x[[:xdigit:]_]+|[1-9][\d_]*(?::[0-5]?\d)*)` +
		`|(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)` +
		`|\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$`)
	neverPlain       = pattern("^(?:---|\\.\\.\\.|[ #,\\[\\]{}&*!|>'\"%@`]|[-?](?: |$))|:(?: |$)| #| $")
	spaceBesideBreak = pattern(`[\n\x{2028}\x{2029}] | [\n\x{2028}\x{2029}]`)
)

func isYAMLBreak(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }

func needsEscape(r rune) bool {
	if r <= unicode.MaxASCII {
		return r != '\n' && unicode.IsControl(r)
	}
	return r < 0xa0 || r == 0xfeff || r > 0xfffd
}

func yamlText(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool, int:
		return fmt.Sprint(v)
	case float64:
		written := strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(value.Repr(v))
		if !strings.Contains(written, ".") {
			return strings.Replace(written, "e", ".0e", 1)
		}
		return written
	}
	written := asText(v, "what is written as YAML")
	if !utf8.ValidString(written) {
		fail("text that is not UTF-8 cannot be written as YAML")
	}
	return written
}

func (w *yamlWriter) scalar(v any, at spot) {
	s, quote := yamlText(v), w.style
	if isA[string](v) {
		quote = w.quoteFor(s, at.inFlow)
	} else if quote != "" {
		w.word("!")
	}
	w.word(quote)
	w.folded([]rune(s), quote, max(at.margin, 0)+w.step, !at.isKey)
	w.write(quote)
}

func (w *yamlWriter) quoteFor(s string, inFlow bool) string {
	switch {
	case w.style == `"` || strings.ContainsFunc(s, needsEscape) || spaceBesideBreak().MatchString(s):
		return `"`
	case w.style == "'" || strings.ContainsFunc(s, isYAMLBreak) || (inFlow && strings.ContainsAny(s, ",?[]{}:")),
		neverPlain().MatchString(s) || otherType().MatchString(s):
		return "'"
	}
	return ""
}

func (w *yamlWriter) folded(s []rune, quote string, margin int, mayFold bool) {
	for i, r := range s {
		isInner := i > 0 && i < len(s)-1
		switch {
		case r == ' ' && mayFold && w.column > w.width && isInner && s[i-1] != ' ' && (quote == `"` || s[i+1] != ' '):
			if w.startLine(margin); s[i+1] == ' ' {
				w.write(`\`)
			}
		case quote == `"`:
			w.write(yamlEscaped(r))
		case isYAMLBreak(r):
			// A reader takes a lone line feed for a space.
			if r == '\n' && (i == 0 || !isYAMLBreak(s[i-1])) {
				w.endLine(w.newline)
			}
			if w.endLine(strings.ReplaceAll(string(r), "\n", w.newline)); i == len(s)-1 || !isYAMLBreak(s[i+1]) {
				w.startLine(margin)
			}
		case r == '\'' && quote != "":
			w.write("''")
		default:
			w.write(string(r))
		}
	}
}

func yamlEscaped(r rune) string {
	switch named := slices.Index([]rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029"), r); {
	case !needsEscape(r) && !isYAMLBreak(r) && r != '"' && r != '\\':
		return string(r)
	case named >= 0:
		return `\` + `0abtnvfre"\NLP`[named:named+1]
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}
