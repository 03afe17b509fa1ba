package library

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func valueTests() table {
	return withAliases(table{
		"defined":   open(define("", func(c *call) any { return !isA[*value.Undefined](c.input) })),
		"undefined": open(define("", func(c *call) any { return isA[*value.Undefined](c.input) })),
		"none":      kindTest(func(v any) bool { return v == nil }),
		"true":      kindTest(func(v any) bool { return v == true }),
		"false":     kindTest(func(v any) bool { return v == false }),
		"boolean":   kindTest(isA[bool]),
		"integer":   kindTest(isA[int]),
		"float":     kindTest(isA[float64]),
		"number":    kindTest(func(v any) bool { _, isNumber := value.Float(v); return isNumber }),
		"nan":       kindTest(func(v any) bool { f, _ := value.Float(v); return math.IsNaN(f) }),
		"string":    kindTest(isA[string]),
		"mapping":   kindTest(isDict),
		"iterable":  kindTest(isIterable),
		"lower":     caseTest(unicode.IsLower, unicode.IsUpper),
		"upper":     caseTest(unicode.IsUpper, unicode.IsLower),
		"filter":    define("", func(c *call) any { return c.env.Library.Filters[shortName(c.str())].Run != nil }),
		"test":      define("", func(c *call) any { return c.env.Library.Tests[shortName(c.str())].Run != nil }),

		"even":        define("", func(c *call) any { return remainder(c.input, 2) == 0 }),
		"odd":         define("", func(c *call) any { return math.Abs(remainder(c.input, 2)) == 1 }),
		"divisibleby": define("num", func(c *call) any { return remainder(c.input, c.get("num")) == 0 }),

		"eq":     define("other", func(c *call) any { return value.Equal(c.input, c.get("other")) }),
		"ne":     define("other", func(c *call) any { return !value.Equal(c.input, c.get("other")) }),
		"lt":     orderTest("lt"),
		"le":     orderTest("le"),
		"gt":     orderTest("gt"),
		"ge":     orderTest("ge"),
		"sameas": define("other", func(c *call) any { return isSame(c.input, c.get("other")) }),

		"in":       shallow(define("seq", func(c *call) any { return isIn(settled(c.input), c.get("seq")) })),
		"contains": shallow(define("value", func(c *call) any { return isIn(settled(c.get("value")), c.input) })),
		"subset":   define("b", func(c *call) any { return isSubset(c.input, c.get("b")) }),
		"superset": define("b", func(c *call) any { return isSubset(c.get("b"), c.input) }),
		"any":      shallow(define("", func(c *call) any { return slices.ContainsFunc(c.items(), truth) })),
		"all":      shallow(define("", func(c *call) any { return !slices.ContainsFunc(c.items(), func(v any) bool { return !truth(v) }) })),
		"truthy":   shallow(define("convert_bool?", func(c *call) any { return isTruthy(c) })),
		"falsy":    shallow(define("convert_bool?", func(c *call) any { return !isTruthy(c) })),
	},
		[]string{"eq", "==", "equalto"}, []string{"ne", "!="}, []string{"lt", "<", "lessthan"}, []string{"le", "<="},
		[]string{"gt", ">", "greaterthan"}, []string{"ge", ">="}, []string{"iterable", "sequence"}, []string{"nan", "isnan"},
		[]string{"subset", "issubset"}, []string{"superset", "issuperset"},
	)
}

func kindTest(holds func(any) bool) jinja.Func {
	return shallow(define("", func(c *call) any { return holds(c.input) }))
}

func caseTest(isWanted, isOther func(rune) bool) jinja.Func {
	return define("", func(c *call) any {
		return strings.ContainsFunc(c.str(), isWanted) && !strings.ContainsFunc(c.str(), isOther) && !strings.ContainsFunc(c.str(), unicode.IsTitle)
	})
}

func remainder(a, b any) float64 {
	if asFloat(b, "the divisor") == 0 {
		fail("the divisor is zero")
	} else if isA[int](a) && isA[int](b) {
		return float64(a.(int) % b.(int))
	}
	return math.Mod(asFloat(a, "the input"), asFloat(b, ""))
}

func orderTest(operator string) jinja.Func {
	return define("other", func(c *call) any { return satisfies(must(value.Compare(c.input, c.get("other"))), operator) })
}

func satisfies(order int, operator string) bool {
	switch operator {
	case "==", "=", "eq":
		return order == 0
	case "!=", "<>", "ne":
		return order != 0
	case "<", "lt":
		return order < 0
	case "<=", "le":
		return order <= 0
	case ">", "gt":
		return order > 0
	case ">=", "ge":
		return order >= 0
	}
	fail("the operator must be one of ==, !=, <, <=, >, >=, eq, ne, lt, le, gt and ge")
	return false
}

func isSame(a, b any) bool {
	if isA[value.Tuple](a) {
		return value.Equal(a, b)
	}
	return a == b
}

func isIn(wanted, container any) bool {
	if whole, isText := container.(string); isText {
		return strings.Contains(whole, asText(wanted, "what is looked for in text"))
	} else if dict, is := container.(*value.Dict); is {
		return dict.Has(asKey(wanted))
	}
	return contains(iterate(container), wanted)
}

func isSubset(part, whole any) bool {
	members := setOf(mapped(iterate(whole), asKey))
	return !slices.ContainsFunc(mapped(iterate(part), asKey), func(item any) bool { return !members.has(item) })
}

func isTruthy(c *call) bool {
	if on, isFlag := value.Flag(c.input); isFlag && c.flag("convert_bool", false) {
		return on
	}
	return truth(c.input)
}
