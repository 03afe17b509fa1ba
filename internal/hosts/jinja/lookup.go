package jinja

import (
	"errors"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// lookup is the globals lookup and query.
func lookup(c *invocation, wantsList bool) any {
	if len(c.args) == 0 {
		fail("a lookup needs a name")
	}
	u := use{kind: "lookup", name: shortName(asText(c.args[0], "the name of a lookup"))}
	function, policy := c.env.Library.find(u.kind, u.name), c.named.Get("errors")
	if wantsList = wantsList || truth(c.named.Get("wantlist")); policy != nil && !c.contains(value.Tuple{"strict", "warn", "ignore"}, policy) {
		fail("errors must be strict, warn or ignore")
	}
	c.args = c.args[1:]
	c.named.Delete("wantlist")
	c.named.Delete("errors")
	var result any
	if err := c.attempt(func() { result = c.apply(u, function) }); err != nil {
		_, isLimit := errors.AsType[limitError](err)
		if _, isUndefined := errors.AsType[*value.Undefined](err); isLimit || isUndefined || policy == nil || policy == "strict" {
			raise(err)
		} else if policy == "warn" && c.env.Warn != nil {
			c.env.Warn(err.Error())
		}
		if result = nil; wantsList {
			result = &value.List{}
		}
	}
	items, isList := value.Items(result)
	if !isList || wantsList || len(items) == 0 {
		return result
	} else if len(items) == 1 {
		return items[0]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var isText bool
		if texts[i], isText = item.(string); !isText {
			return result
		}
	}
	return strings.Join(texts, ",")
}
