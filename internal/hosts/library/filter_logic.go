package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func logicFilters() table {
	return withAliases(table{
		"default": open(define("default_value? boolean?", func(c *call) any {
			if isA[*value.Undefined](c.input) || (c.flag("boolean", false) && !truth(c.input)) {
				return c.or("default_value", "")
			}
			return c.input
		})),
		"mandatory": open(define("msg?", func(c *call) any {
			// The error does not wrap the undefined value, so that no default after it can hide it.
			if undefined, is := c.input.(*value.Undefined); is {
				fail("%s", c.text("msg", "Mandatory variable not defined: "+undefined.Reason))
			}
			return c.input
		})),
		"ternary": shallow(define("true_val false_val none_val?", func(c *call) any {
			if c.input == nil && c.get("none_val") != nil {
				return c.get("none_val")
			} else if truth(c.input) {
				return c.get("true_val")
			}
			return c.get("false_val")
		})),
		"bool": define("", func(c *call) any {
			// Unlike in keywords, y and t are false here.
			if text, isText := c.input.(string); isText {
				return slices.Contains([]string{"yes", "on", "true", "1"}, strings.ToLower(text))
			}
			return value.Equal(c.input, 1)
		}),
		"type_debug": open(define("", func(c *call) any {
			if isA[*value.Undefined](c.input) {
				return "UndefinedMarker"
			}
			return value.TypeName(c.input)
		})),
	}, []string{"default", "d"})
}
