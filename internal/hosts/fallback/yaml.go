package fallback

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// trusted is our own text, the only kind that Ansible may evaluate.
type trusted string

// toYAML marks as !unsafe each string that could be taken for a template.
func toYAML(v any) (string, error) {
	var text strings.Builder
	err := writeYAML(&text, v, 0)
	return text.String(), err
}

func writeYAML(to *strings.Builder, v any, depth int) error {
	if depth > value.MaxDepth {
		return fmt.Errorf("a value is nested more than %d deep", value.MaxDepth)
	}
	var err error
	add := func(v any, after string) {
		if err == nil {
			err = writeYAML(to, v, depth+1)
			to.WriteString(after)
		}
	}
	switch v := v.(type) {
	case nil:
		to.WriteString("null")
	case bool, int:
		fmt.Fprint(to, v)
	case float64:
		to.WriteString(floatText(v))
	case trusted:
		to.WriteString(strconv.QuoteToASCII(string(v)))
	case string:
		if !utf8.ValidString(v) {
			return errors.New("text that is not UTF-8 cannot be handed to Ansible")
		}
		// Ansible would read !unsafe "12" as a number. A template has a brace, or a header that changes the delimiters.
		if strings.Contains(v, "{") || strings.Contains(v, "#jinja2") {
			to.WriteString("!unsafe ")
		}
		to.WriteString(strconv.QuoteToASCII(v))
	case *value.List, value.Tuple:
		items, _ := value.Items(v)
		to.WriteString("[")
		for _, item := range items {
			add(item, ",\n")
		}
		to.WriteString("]")
	case *value.Dict:
		to.WriteString("{")
		for key, item := range v.All() {
			to.WriteString("? ")
			add(key, " : ")
			add(item, ",\n")
		}
		to.WriteString("}")
	case *value.Undefined:
		return v
	default:
		return fmt.Errorf("a value of the type %T cannot be handed to Ansible", v)
	}
	return err
}

// floatText keeps to YAML 1.1, which wants a point and a signed exponent.
func floatText(f float64) string {
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	return strconv.FormatFloat(f, 'e', 17, 64)
}
