package library

import (
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func markupFilters() table {
	return withAliases(table{
		"escape":    ofStr(html.EscapeString),
		"safe":      ofStr(func(s string) string { return s }),
		"striptags": ofStr(stripTags),
		"xmlattr":   define("autospace?", xmlAttributes),
		"urlize":    define("trim_url_limit? nofollow? target? rel?", urlize),
	}, []string{"escape", "e", "forceescape"})
}

// pattern puts off compiling until the first use.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	htmlComment = pattern(`(?s)<!--.*?-->`)
	htmlTag     = pattern(`<[^>]*>`)
)

func stripTags(s string) string {
	s = htmlTag().ReplaceAllString(htmlComment().ReplaceAllString(s, ""), "")
	return html.UnescapeString(strings.Join(strings.FieldsFunc(s, isSpace), " "))
}

func xmlAttributes(c *call) any {
	var out strings.Builder
	for key, v := range asDict(c.input, "the input").All() {
		if v == nil {
			continue
		}
		name := asText(key, "an attribute's name")
		if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			fail("an attribute's name cannot have a space, /, > or =")
		}
		if out.Len() > 0 || c.flag("autospace", true) {
			out.WriteString(" ")
		}
		out.WriteString(html.EscapeString(name) + `="` + html.EscapeString(value.Str(v)) + `"`)
	}
	return out.String()
}
