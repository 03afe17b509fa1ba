package library

import (
	"math"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func dataFilters() table {
	const (
		// check_circular, preprocess_unsafe and vault_to_text have nothing to decide: a value is plain and finite by now.
		jsonOptions = " ensure_ascii? allow_nan? skipkeys? check_circular? preprocess_unsafe? vault_to_text?"
		yamlOptions = " width? sort_keys? default_flow_style? default_style? explicit_start? explicit_end? line_break?"
	)
	return table{
		"to_json":      define("| indent? sort_keys? separators?"+jsonOptions, func(c *call) any { return toJSON(c, nil, false) }),
		"to_nice_json": define("indent? sort_keys? |"+jsonOptions, func(c *call) any { return toJSON(c, 4, true) }),
		"tojson": define("indent?", func(c *call) any {
			encoded := must(value.JSON{Indent: jsonIndent(c.get("indent")), SortKeys: true, ASCII: true}.Encode(c.input))
			return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(encoded)
		}),
		"to_yaml":      define("| indent?"+yamlOptions, func(c *call) any { return toYAML(c, 2, nil) }),
		"to_nice_yaml": define("indent? |"+yamlOptions, func(c *call) any { return toYAML(c, 4, false) }),
		"from_json": define("", func(c *call) any {
			parsed, err := value.ParseJSON(must(text.Decode([]byte(c.inputText()))))
			if err != nil {
				fail("the text is not JSON: %w", err)
			}
			return parsed
		}),
		"from_yaml": define("", func(c *call) any {
			if !isA[string](c.input) {
				return c.input
			}
			return must(yamlfile.Parse("the text", []byte(c.str()), yamlfile.Options{}))
		}),
		"from_yaml_all": define("", func(c *call) any {
			if c.input == nil {
				return list(nil)
			} else if !isA[string](c.input) {
				return c.input
			}
			return list(must(yamlfile.ParseAll("the text", []byte(c.str()), yamlfile.Options{})))
		}),
	}
}

func jsonIndent(v any) *string {
	if margin, isText := v.(string); isText {
		return &margin
	} else if v == nil {
		return nil
	}
	return new(repeat(" ", asInteger(v, "indent")))
}

func toJSON(c *call, usualIndent any, isNice bool) string {
	format := value.JSON{Indent: jsonIndent(c.or("indent", usualIndent)), SortKeys: c.flag("sort_keys", isNice), ASCII: c.flag("ensure_ascii", true)}
	if isNice {
		format.Comma = ","
	} else if c.get("separators") != nil {
		separators := iterate(c.get("separators"))
		if len(separators) != 2 || contains(separators, "") {
			fail("separators must be two texts that are not empty")
		}
		format.Comma, format.Colon = asText(separators[0], "a separator"), asText(separators[1], "a separator")
	}
	return must(format.Encode(forJSON(c, c.input, 0)))
}

// forJSON makes text of keys before they are sorted, as Ansible does.
func forJSON(c *call, v any, depth int) any {
	checkDepth(depth)
	if items, isSequence := value.Items(v); isSequence {
		return list(mapped(items, func(item any) any { return forJSON(c, item, depth+1) }))
	} else if f, isFloat := v.(float64); isFloat && (math.IsNaN(f) || math.IsInf(f, 0)) && !c.flag("allow_nan", true) {
		fail("a number is not finite, and allow_nan is off")
	} else if !isDict(v) {
		return v
	}
	converted := value.NewDict()
	for key, entry := range asDict(v, "").All() {
		if isA[value.Tuple](key) {
			wrongType(key, "a key", "text or a number")
		} else if !isA[string](key) {
			key = must(value.JSON{}.Encode(key))
		}
		converted.Set(key, forJSON(c, entry, depth+1))
	}
	return converted
}
