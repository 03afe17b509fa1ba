package jinja

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// letterMethods are those of str that change or test the kinds of its characters.
func letterMethods() methods[string] {
	return methods[string]{
		"lower":    ofText(lower),
		"upper":    ofText(upper),
		"casefold": ofText(func(s string) string { return cases.Fold().String(s) }),
		"title":    ofText(title),
		"capitalize": ofText(func(s string) string {
			runes := []rune(s)
			first := min(1, len(runes))
			return title(string(runes[:first])) + lower(string(runes[first:]))
		}),
		"swapcase": ofText(func(s string) string {
			var out strings.Builder
			for _, r := range s {
				if unicode.IsUpper(r) {
					out.WriteString(lower(string(r)))
				} else {
					out.WriteString(upper(string(r)))
				}
			}
			return out.String()
		}),
		"islower":   ofText(func(s string) bool { return strings.ContainsFunc(s, isCased) && s == lower(s) }),
		"isupper":   ofText(func(s string) bool { return strings.ContainsFunc(s, isCased) && s == upper(s) }),
		"istitle":   ofText(func(s string) bool { return strings.ContainsFunc(s, isCased) && s == title(s) }),
		"isalpha":   consistsOf(unicode.IsLetter, false),
		"isalnum":   consistsOf(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }, false),
		"isdecimal": consistsOf(unicode.IsDigit, false),
		"isdigit": consistsOf(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		}, false),
		"isnumeric":   consistsOf(unicode.IsNumber, false),
		"isspace":     consistsOf(isSpace, false),
		"isascii":     consistsOf(func(r rune) bool { return r <= unicode.MaxASCII }, true),
		"isprintable": consistsOf(unicode.IsPrint, true),
		"isidentifier": ofText(func(s string) bool {
			return s != "" && strings.TrimFunc(s, isNamePart) == "" && strings.IndexFunc(s, unicode.IsDigit) != 0
		}),
	}
}

func ofText[T any](run func(string) T) *method[string] {
	return define("", func(_ *invocation, s string, _ []any) any { return run(s) })
}

func consistsOf(is func(rune) bool, mayBeEmpty bool) *method[string] {
	return ofText(func(s string) bool { return (mayBeEmpty || s != "") && strings.TrimLeftFunc(s, is) == "" })
}

func lower(s string) string { return cases.Lower(language.Und).String(s) }
func upper(s string) string { return cases.Upper(language.Und).String(s) }

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

// title starts a word after anything but a letter that has case, even an apostrophe.
func title(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		change := unicode.ToTitle
		if inWord {
			change = unicode.ToLower
		}
		inWord = isCased(r)
		return change(r)
	}, s)
}
