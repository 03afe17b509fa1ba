package library

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func finite(f float64) float64 {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		fail("there is no such number")
	}
	return f
}

func fitting(n *big.Int) int {
	if !n.IsInt64() {
		fail("whole numbers are limited to 64 bits")
	}
	return int(n.Int64())
}

func whole(f float64) int {
	n, _ := big.NewFloat(finite(f)).Int(nil)
	return fitting(n)
}

var (
	integerForm = pattern(`^([-+]?)(0[box]_?)?([0-9a-z]+(?:_[0-9a-z]+)*)$`)
	floatForm   = pattern(`^[-+]?(?:inf|infinity|nan|(?:\d(?:_?\d)*\.?(?:\d(?:_?\d)*)?|\.\d(?:_?\d)*)(?:e[-+]?\d(?:_?\d)*)?)$`)
)

// toInteger is Python's int.
func toInteger(v any, base int) (n int, isNumber bool) {
	switch v := v.(type) {
	case int, bool:
		return asInteger(v, ""), true
	case float64:
		if !math.IsNaN(v) {
			return whole(v), true
		}
	case string:
		parts := integerForm().FindStringSubmatch(strings.ToLower(strings.TrimFunc(v, isSpace)))
		if parts == nil {
			break
		}
		sign, prefix, digits := parts[1], parts[2], parts[3]
		if named := map[string]int{"": 10, "0b": 2, "0o": 8, "0x": 16}[strings.TrimSuffix(prefix, "_")]; base == 0 || base == named {
			base, prefix = named, ""
		}
		n, err := strconv.ParseInt(sign+strings.ReplaceAll(prefix+digits, "_", ""), base, 64)
		if errors.Is(err, strconv.ErrRange) {
			if exact, isNumber := new(big.Int).SetString(strings.ReplaceAll(prefix+digits, "_", ""), base); isNumber {
				fitting(exact)
			}
		}
		return int(n), err == nil
	}
	return 0, false
}

// toFloat is Python's float.
func toFloat(v any) (f float64, isNumber bool) {
	text, isText := v.(string)
	if !isText {
		return value.Float(v)
	}
	if text = strings.ToLower(strings.TrimFunc(text, isSpace)); !floatForm().MatchString(text) {
		return 0, false
	} else if strings.HasSuffix(text, "nan") {
		return math.NaN(), true
	}
	f, _ = strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // What is out of range is infinite.
	return f, true
}

// count reads an argument that may also be written as text.
func (c *call) count(name string, otherwise int) int {
	n, isNumber := toInteger(defined(c.get(name)), 10)
	if c.get(name) == nil {
		return otherwise
	} else if !isNumber {
		wrongType(c.get(name), name, "a whole number")
	}
	return n
}
