package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// specification says how % or str.format writes one value.
type specification struct {
	fill, sign, grouping string
	align, kind          byte
	isAlternate          bool
	// precision is negative if none is given.
	width, precision int
}

// pad takes a number's sign and prefix apart, since = fills between them and the digits.
func (s specification) pad(prefix, text string) string {
	checkText(s.width)
	missing := max(0, max(s.width, 0)-len(prefix)-utf8.RuneCountInString(text))
	switch s.align {
	case '<':
		return prefix + text + strings.Repeat(s.fill, missing)
	case '^':
		return strings.Repeat(s.fill, missing/2) + prefix + text + strings.Repeat(s.fill, missing-missing/2)
	case '=':
		return prefix + strings.Repeat(s.fill, missing) + text
	}
	return strings.Repeat(s.fill, missing) + prefix + text
}

func (s specification) text(text string) string {
	if s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.precision])
	}
	return s.pad("", text)
}

func (s specification) integer(n int) string {
	base, prefix, group := 10, "", 3
	if s.kind == 'c' {
		if n < 0 || n > unicode.MaxRune {
			fail("there is no character with that number")
		}
		return s.pad("", string(rune(n)))
	} else if i := strings.IndexByte("boxX", s.kind); i >= 0 {
		if base, group = [...]int{2, 8, 16, 16}[i], 4; s.isAlternate {
			prefix = "0" + string(s.kind)
		}
	}
	digits := strings.TrimPrefix(strconv.FormatInt(int64(n), base), "-")
	checkText(s.precision)
	return s.number(n < 0, prefix, strings.Repeat("0", max(0, s.precision-len(digits)))+digits, "", group)
}

func (s specification) float(f float64) string {
	checkText(s.precision)
	size, precision, kind, suffix := math.Abs(f), s.precision, s.kind|0x20, ""
	if precision < 0 {
		precision = 6
	}
	if s.kind == '%' {
		size, kind, suffix = size*100, 'f', "%"
	}
	var text string
	switch {
	case math.IsNaN(size) || math.IsInf(size, 0) || (s.kind == 0 && s.precision < 0):
		text = value.Repr(size)
	case kind == 'f' || kind == 'e':
		text = strconv.FormatFloat(size, kind, precision, 64)
	default:
		text = s.general(size, max(precision, 1))
	}
	rest := strings.TrimLeft(text, "0123456789")
	whole := text[:len(text)-len(rest)]
	if s.isAlternate && whole != "" && !strings.HasPrefix(rest, ".") {
		rest = "." + rest
	}
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", whole, rest+suffix, 3)
}

// general is the kind g. Without a kind it is much the same, but a number keeps a digit after its point.
func (s specification) general(size float64, precision int) string {
	digits, power, _ := strings.Cut(strconv.FormatFloat(size, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	if power = "e" + power; exponent >= -4 && exponent < precision && (s.kind != 0 || exponent < precision-1) {
		digits, power = strconv.FormatFloat(size, 'f', precision-1-exponent, 64), ""
	}
	if !s.isAlternate && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if s.kind == 0 && power == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + power
}

func (s specification) number(isNegative bool, prefix, whole, rest string, group int) string {
	if isNegative {
		s.sign = "-"
	}
	if s.grouping != "" && whole != "" {
		// Zeros that fill are grouped too.
		if checkText(s.width); s.fill == "0" && s.align == '=' {
			room := s.width - len(s.sign+prefix+rest)
			whole = strings.Repeat("0", max(0, room-(room-1)/(group+1)-len(whole))) + whole
		}
		first := (len(whole)-1)%group + 1
		groups := []string{whole[:first]}
		for ; first < len(whole); first += group {
			groups = append(groups, whole[first:first+group])
		}
		whole = strings.Join(groups, s.grouping)
	}
	text := whole + rest
	if 'A' <= s.kind && s.kind <= 'Z' {
		text = strings.ToUpper(text)
	}
	return s.pad(s.sign+prefix, text)
}

// convert applies s, r or a: Python's str, repr or ascii.
func (r *run) convert(v any, conversion byte) string {
	text, isText := defined(v).(string)
	if !isText {
		text = r.str(v)
	} else if conversion != 's' {
		text = value.Repr(text)
	}
	if conversion != 'a' {
		return text
	}
	var out strings.Builder
	for _, c := range text {
		switch {
		case c <= unicode.MaxASCII:
			out.WriteRune(c)
		case c <= unicode.MaxLatin1:
			fmt.Fprintf(&out, `\x%02x`, c)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	return out.String()
}
