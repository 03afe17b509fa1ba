package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// layoutMethods are those of str that split or pad it.
func layoutMethods() methods[string] {
	return methods[string]{
		"split": define("sep? maxsplit?", func(_ *invocation, s string, a []any) any { return value.NewList(split(s, a[0], a[1])...) }),
		"rsplit": define("sep? maxsplit?", func(_ *invocation, s string, a []any) any {
			if a[0] != nil {
				a[0] = reversed(asText(a[0], "the separator"))
			}
			parts := &value.List{}
			for _, part := range slices.Backward(split(reversed(s), a[0], a[1])) {
				parts.Items = append(parts.Items, reversed(part))
			}
			return parts
		}),
		"splitlines": define("keepends?", splitLines),
		"partition":  partition(false),
		"rpartition": partition(true),
		"ljust":      padding(func(int, int) int { return 0 }),
		"rjust":      padding(func(missing, _ int) int { return missing }),
		"center":     padding(func(missing, width int) int { return missing/2 + (missing & width & 1) }),
		"zfill": define("width", func(_ *invocation, s string, a []any) any {
			digits := withoutSign(s)
			return specification{fill: "0", align: '=', width: asInteger(a[0])}.pad(s[:len(s)-len(digits)], digits)
		}),
		"expandtabs": define("tabsize?", expandTabs),
	}
}

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func asSeparator(v any) string {
	separator := asText(v, "the separator")
	if separator == "" {
		fail("the separator is empty")
	}
	return separator
}

func split(s string, separator, limit any) (parts []string) {
	most := optionalInteger(limit, -1)
	if most < 0 || most > len(s) {
		most = len(s)
	}
	if separator != nil {
		return strings.SplitN(s, asSeparator(separator), most+1)
	}
	for s = strings.TrimLeftFunc(s, isSpace); s != ""; {
		end := strings.IndexFunc(s, isSpace)
		if end < 0 || len(parts) == most {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), strings.TrimLeftFunc(s[end:], isSpace)
	}
	return parts
}

func splitLines(_ *invocation, s string, a []any) any {
	lines := &value.List{}
	for s != "" {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			end = len(s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		if truth(a[0]) {
			end, size = end+size, 0
		}
		lines.Items, s = append(lines.Items, s[:end]), s[end+size:]
	}
	return lines
}

func partition(atLast bool) *method[string] {
	return define("sep", func(_ *invocation, s string, a []any) any {
		separator := asSeparator(a[0])
		at := strings.Index(s, separator)
		switch {
		case at < 0 && atLast:
			return value.Tuple{"", "", s}
		case at < 0:
			return value.Tuple{s, "", ""}
		case atLast:
			at = strings.LastIndex(s, separator)
		}
		return value.Tuple{s[:at], separator, s[at+len(separator):]}
	})
}

func padding(onLeft func(missing, width int) int) *method[string] {
	return define("width fillchar?", func(_ *invocation, s string, a []any) any {
		fill, width := " ", max(0, asInteger(a[0]))
		if a[1] != nil {
			fill = asText(a[1], "the filling")
		}
		if checkText(width); utf8.RuneCountInString(fill) != 1 {
			fail("the filling must be one character")
		}
		missing := max(0, width-utf8.RuneCountInString(s))
		left := onLeft(missing, width)
		return strings.Repeat(fill, left) + s + strings.Repeat(fill, missing-left)
	})
}

func expandTabs(_ *invocation, s string, a []any) any {
	var out strings.Builder
	size, column := optionalInteger(a[0], 8), 0
	checkText(size)
	for _, r := range s {
		if r != '\t' {
			out.WriteRune(r)
			column++
		} else if size > 0 {
			out.WriteString(strings.Repeat(" ", size-column%size))
		}
		if checkText(out.Len()); r == '\t' || r == '\n' || r == '\r' {
			column = 0
		}
	}
	return out.String()
}
