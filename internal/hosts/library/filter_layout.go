package library

import (
	"strings"
	"unicode/utf8"
)

func layoutFilters() table {
	return table{
		"indent":   define("width? first? blank?", indent),
		"center":   define("width?", center),
		"truncate": define("length? killwords? end? leeway?", truncate),
		"wordwrap": define("width? break_long_words? wrapstring? break_on_hyphens?", wordwrap),
		"comment":  define("style? | decoration? beginning? end? newline? prefix? prefix_count? postfix? postfix_count?", comment),
		"pprint":   define("", pretty),
	}
}

func width(s string) int { return utf8.RuneCountInString(s) }

func indent(c *call) any {
	margin, isText := c.get("width").(string)
	if !isText {
		margin = repeat(" ", c.integer("width", 4))
	}
	lines := splitLines(c.inputText()+"\n", false)
	for i, line := range lines {
		if (i == 0 && c.flag("first", false)) || (i > 0 && (line != "" || c.flag("blank", false))) {
			lines[i] = margin + line
		}
	}
	return strings.Join(lines, "\n")
}

func center(c *call) any {
	total := bounded(c.integer("width", 80))
	spare := max(total-width(c.str()), 0)
	left := spare/2 + spare&total&1
	return repeat(" ", left) + c.str() + repeat(" ", spare-left)
}

func truncate(c *call) any {
	s, length, end, leeway := c.inputText(), c.integer("length", 255), c.text("end", "..."), c.integer("leeway", 5)
	if length < width(end) || leeway < 0 {
		fail("the length must have room for the end, and the leeway cannot be negative")
	}
	if width(s)-leeway <= length {
		return s
	}
	kept := string([]rune(s)[:length-width(end)])
	if space := strings.LastIndex(kept, " "); space >= 0 && !c.flag("killwords", false) {
		kept = kept[:space]
	}
	return kept + end
}

func comment(c *call) any {
	style := map[string]struct{ beginning, decoration, end string }{
		"plain": {"", "# ", ""}, "erlang": {"", "% ", ""}, "c": {"", "// ", ""},
		"cblock": {"/*", " * ", " */"}, "xml": {"<!--", " - ", "-->"},
	}[c.choice("style", "plain", "erlang", "c", "cblock", "xml")]
	newline, decoration := c.text("newline", "\n"), c.text("decoration", style.decoration)
	bare := strings.TrimRightFunc(decoration, isSpace)

	var out strings.Builder
	if beginning := c.text("beginning", style.beginning); beginning != "" {
		out.WriteString(beginning + newline)
	}
	prefix := c.text("prefix", bare)
	if prefix != "" && prefix != newline {
		prefix += newline
	}
	out.WriteString(repeat(prefix, c.count("prefix_count", 1)))
	body := decoration + strings.ReplaceAll(c.inputText(), newline, newline+decoration)
	out.WriteString(strings.ReplaceAll(body, decoration+newline, bare+newline))
	out.WriteString(repeat(newline+c.text("postfix", bare), c.integer("postfix_count", 1)))
	if end := c.text("end", style.end); end != "" {
		out.WriteString(newline + end)
	}
	return out.String()
}
