package yamlfile

import (
	"encoding/base64"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	integerForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	})
	floatForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	})
)

// Resolve gives what YAML 1.1 makes of a scalar without quotes or a tag. Dates stay text, and so do integers past 64 bits.
func Resolve(plain string) any {
	switch plain {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	}
	switch {
	case !strings.ContainsAny(plain[:1], "+-.0123456789"):
	case integerForm().MatchString(plain):
		if n, fits := parseInteger(plain); fits {
			return n
		}
	case floatForm().MatchString(plain):
		if n, isNumber := parseFloat(plain); isNumber {
			return n
		}
	}
	return plain
}

func parseInteger(written string) (int, bool) {
	parts := strings.Split(strings.ReplaceAll(written, "_", ""), ":")
	n, err := strconv.ParseInt(parts[0], 0, strconv.IntSize)
	for _, part := range parts[1:] {
		digit, digitErr := strconv.ParseInt(part, 10, 8)
		if digitErr != nil || n >= math.MaxInt/60 || n <= math.MinInt/60 {
			return 0, false
		} else if strings.HasPrefix(written, "-") {
			digit = -digit
		}
		n = n*60 + digit
	}
	return int(n), err == nil
}

func parseFloat(written string) (n float64, isNumber bool) {
	digits, isNegative := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(written, "_", "")), "-")
	for part := range strings.SplitSeq(strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(digits), ":") {
		digit, err := strconv.ParseFloat(part, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return 0, false
		}
		n = n*60 + digit
	}
	if isNegative {
		n = -n
	}
	return n, true
}

// resolveTagged reads a scalar as one of YAML's own tags says.
func resolveTagged(tag, written string) (v any, fits bool) {
	switch tag {
	case "!!str", "!!timestamp", "!!python/unicode":
		return written, true
	case "!!null":
		return nil, true
	case "!!bool":
		on, isBool := Resolve(strings.ToLower(written)).(bool)
		return on, isBool
	case "!!int":
		return parseInteger(written)
	case "!!float":
		return parseFloat(written)
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(written), ""))
		return string(data), err == nil
	}
	return nil, false
}
