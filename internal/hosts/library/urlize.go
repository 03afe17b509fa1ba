package library

import (
	"html"
	"slices"
	"strings"
)

var (
	openingMarks = pattern(`^(?:[(<]|&lt;)*`)
	closingMarks = pattern(`(?:[)>.,]|&gt;)*$`)
	webAddress   = pattern(`(?i)^(?:` +
		`(?:https?://|www\.)(?:[\pL\pN_%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})` +
		`|(?:[\pL\pN_%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)` +
		`|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:]*\])` +
		`)(?::\d{1,5})?(?:[/?#]\S*)?$`)
	mailAddress = pattern(`^\S+@[\pL\pN_][\pL\pN_.-]*\.[\pL\pN_]+$`)
)

func urlize(c *call) any {
	relations := append(strings.Fields(c.text("rel", "")), "noopener")
	if c.flag("nofollow", false) {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	attributes := ` rel="` + html.EscapeString(strings.Join(slices.Compact(relations), " ")) + `"`
	if target := c.text("target", ""); target != "" {
		attributes += ` target="` + html.EscapeString(target) + `"`
	}
	limit := c.integer("trim_url_limit", -1)
	return strings.Join(mapped(runs(html.EscapeString(c.str()), isSpace), func(word string) string {
		before, address, after := cutPunctuation(word)
		return before + link(address, attributes, limit) + after
	}), "")
}

// cutPunctuation leaves in the address those closing brackets that it opens.
func cutPunctuation(word string) (before, address, after string) {
	before = openingMarks().FindString(word)
	after = closingMarks().FindString(word[len(before):])
	address = word[len(before) : len(word)-len(after)]
	for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(address, pair[0])
		if opened <= strings.Count(address, pair[1]) {
			continue
		}
		for range min(opened, strings.Count(after, pair[1])) {
			end := strings.Index(after, pair[1]) + len(pair[1])
			address, after = address+after[:end], after[end:]
		}
	}
	return before, address, after
}

func link(address, attributes string, limit int) string {
	mailbox, hasMailto := strings.CutPrefix(address, "mailto:")
	looksBare := !strings.HasPrefix(address, "www.") && !strings.HasPrefix(address, "@") && !strings.Contains(address, ":")
	switch {
	case webAddress().MatchString(address):
		label := address
		if limit >= 0 && width(label) > limit {
			label = string([]rune(label)[:limit]) + "..."
		}
		if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
			address = "https://" + address
		}
		return `<a href="` + address + `"` + attributes + ">" + label + "</a>"
	case (hasMailto || looksBare) && mailAddress().MatchString(mailbox):
		return `<a href="mailto:` + mailbox + `">` + mailbox + "</a>"
	}
	return address
}
