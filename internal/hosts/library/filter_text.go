package library

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func textFilters() table {
	return table{
		"string":     ofStr(func(s string) string { return s }),
		"upper":      ofStr(upper),
		"lower":      ofStr(lower),
		"capitalize": ofStr(func(s string) string { return raiseFirst(s, cases.Title(language.Und).String) }),
		"title":      ofStr(title),
		"wordcount": define("", func(c *call) any {
			return len(strings.FieldsFunc(c.str(), func(r rune) bool { return !isWord(r) }))
		}),
		"trim": define("chars?", func(c *call) any {
			if c.get("chars") == nil {
				return strings.TrimFunc(c.str(), isSpace)
			}
			return strings.Trim(c.str(), c.text("chars", ""))
		}),
		"replace": define("old new count?", func(c *call) any {
			return strings.Replace(c.str(), value.Str(c.get("old")), value.Str(c.get("new")), c.integer("count", -1))
		}),
		"format": define("* **", func(c *call) any {
			if c.extra.Len() == 0 {
				return must(jinja.Percent(c.str(), value.Tuple(c.rest)))
			} else if len(c.rest) > 0 {
				fail("arguments with and without names cannot be mixed")
			}
			return must(jinja.Percent(c.str(), c.extra))
		}),
		"split": define("sep? maxsplit?", split),
		"quote": define("", func(c *call) any {
			if c.input == nil {
				return shellQuote("")
			}
			return shellQuote(c.str())
		}),
	}
}

// ofStr makes a filter that takes any input as text.
func ofStr(convert func(string) string) jinja.Func {
	return define("", func(c *call) any { return convert(c.str()) })
}

func upper(s string) string { return cases.Upper(language.Und).String(s) }

func lower(s string) string { return cases.Lower(language.Und).String(s) }

func raiseFirst(s string, raise func(string) string) string {
	_, size := utf8.DecodeRuneInString(s)
	return raise(s[:size]) + lower(s[size:])
}

func title(s string) string {
	words := runs(s, func(r rune) bool { return isSpace(r) || strings.ContainsRune("-({[<", r) })
	return strings.Join(mapped(words, func(word string) string { return raiseFirst(word, upper) }), "")
}

// runs cuts s wherever the answer of isOfKind changes.
func runs(s string, isOfKind func(rune) bool) (parts []string) {
	start, wasOfKind := 0, false
	for i, r := range s {
		if i > 0 && isOfKind(r) != wasOfKind {
			parts, start = append(parts, s[start:i]), i
		}
		wasOfKind = isOfKind(r)
	}
	if s != "" {
		parts = append(parts, s[start:])
	}
	return parts
}

func split(c *call) any {
	s, limit := c.inputText(), c.integer("maxsplit", -1)
	if limit < 0 || limit > len(s) {
		limit = len(s)
	}
	if c.get("sep") != nil {
		if c.text("sep", "") == "" {
			fail("the separator is empty")
		}
		return value.NewList(strings.SplitN(s, c.text("sep", ""), limit+1)...)
	}
	var words []string
	for s = strings.TrimLeftFunc(s, isSpace); s != ""; s = strings.TrimLeftFunc(s, isSpace) {
		end := strings.IndexFunc(s, isSpace)
		if end < 0 || len(words) == limit {
			end = len(s)
		}
		words, s = append(words, s[:end]), s[end:]
	}
	return value.NewList(words...)
}

// splitLines knows all of Python's line ends.
func splitLines(s string, keepEnds bool) (lines []string) {
	for s != "" {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines
}

func shellQuote(s string) string {
	isSpecial := func(r rune) bool {
		return r > unicode.MaxASCII || (!isWord(r) && !strings.ContainsRune("@%+=:,./-", r))
	}
	if s != "" && !slices.ContainsFunc([]rune(s), isSpecial) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}
