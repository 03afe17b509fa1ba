package jinja

import (
	"math"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// integer counts True and False, as Python does.
func integer(v any) (n int, isInteger bool) {
	if on, isBool := v.(bool); on {
		return 1, true
	} else if isBool {
		return 0, true
	}
	n, isInteger = v.(int)
	return n, isInteger
}

func (r *run) arithmetic(operator string, a, b any) any {
	m, isInteger := integer(a)
	n, secondIsInteger := integer(b)
	x, isNumber := value.Float(a)
	y, secondIsNumber := value.Float(b)
	text, isText := a.(string)
	items, isSequence := value.Items(a)
	switch sameType := typeName(a) == typeName(b); {
	case isNumber && secondIsNumber && y == 0 && (operator[0] == '/' || operator == "%"), isNumber && secondIsNumber && x == 0 && y < 0 && operator == "**":
		fail("division by zero")
	case isInteger && secondIsInteger && operator != "/" && (operator != "**" || n >= 0):
		return integerArithmetic(operator, m, n)
	case isNumber && secondIsNumber:
		return floatArithmetic(operator, x, y)
	case operator == "%" && isText:
		return r.percent(text, b)
	case operator == "+" && sameType && isText:
		return text + value.Str(b)
	case operator == "+" && sameType && isSequence:
		return sameKind(a, slices.Concat(items, iterate(b)))
	case operator == "*" && secondIsInteger && isText:
		checkText(len(text) * min(n, maxText+1))
		return strings.Repeat(text, max(n, 0))
	case operator == "*" && secondIsInteger && isSequence:
		checkItems(len(items) * min(n, maxItems+1))
		return sameKind(a, slices.Repeat(items, max(n, 0)))
	case operator == "*" && isInteger && !secondIsNumber:
		return r.arithmetic(operator, b, m)
	}
	fail("%s cannot be used between values of the types %s and %s", operator, typeName(a), typeName(b))
	return nil
}

func integerArithmetic(operator string, a, b int) (result int) {
	fits := true
	switch operator {
	case "+":
		result = a + b
		fits = (result > a) == (b > 0)
	case "-":
		result = a - b
		fits = (result < a) == (b > 0)
	case "*":
		result = a * b
		fits = a == 0 || (result/a == b && (a != -1 || b != math.MinInt))
	case "//":
		if result, fits = a/b, a != math.MinInt || b != -1; a%b != 0 && (a < 0) != (b < 0) {
			result--
		}
	case "%":
		if result = a % b; result != 0 && (a < 0) != (b < 0) {
			result += b
		}
	case "**":
		for result = 1; b > 0; b /= 2 {
			if b%2 == 1 {
				result = integerArithmetic("*", result, a)
			}
			if b > 1 {
				a = integerArithmetic("*", a, a)
			}
		}
	}
	if !fits {
		overflow()
	}
	return result
}

func floatArithmetic(operator string, a, b float64) float64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "**":
		result := math.Pow(a, b)
		if math.IsNaN(result) || math.IsInf(result, 0) {
			fail("the power is too large, or is a complex number")
		}
		return result
	}
	rest := math.Mod(a, b)
	if rest == 0 {
		rest = math.Copysign(0, b)
	} else if (rest < 0) != (b < 0) {
		rest += b
	}
	if operator == "%" {
		return rest
	}
	return math.Copysign(math.Round((a-rest)/b), a/b)
}
