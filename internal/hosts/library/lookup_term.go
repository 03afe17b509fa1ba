package library

import (
	"maps"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var optionStart = pattern(`(?:^|\s+)(\w+)=`)

// term cuts the options off a term such as "user section=my db", and returns the call with those too.
func (c *call) term(term any, options string) (rest string, withOptions *call) {
	written, given := asText(term, "each term"), value.NewDict()
	starts := optionStart().FindAllStringSubmatchIndex(written, -1)
	for i := len(starts) - 1; i >= 0; i-- {
		at := starts[i]
		setting := strings.TrimSpace(written[at[1]:])
		if last := len(setting) - 1; last > 0 && setting[0] == setting[last] && strings.ContainsAny(setting[:1], `"'`) {
			setting = setting[1:last]
		}
		given.Set(written[at[2]:at[3]], setting)
		written = written[:at[0]]
	}
	return strings.TrimSpace(written), c.with(given, options)
}

// with returns the call with more options, which must be among those named.
func (c *call) with(given *value.Dict, options string) *call {
	allowed := signature{names: strings.Fields(options)}
	more := *c
	more.named = maps.Clone(c.named)
	maps.Copy(more.named, allowed.bind(c.env, nil, given).named)
	return &more
}

// option reads one that is true or false, in any of Ansible's spellings.
func (c *call) option(name string, otherwise bool) bool {
	on, isFlag := value.Flag(defined(c.or(name, otherwise)))
	if !isFlag {
		fail("%s must be true or false", name)
	}
	return on
}

// eachTerm gives the terms as text.
func (c *call) eachTerm(find func(term string) []any) (found []any) {
	for _, term := range c.rest {
		found = append(found, find(asText(term, "each term"))...)
	}
	return found
}

func (c *call) sawSecret(text string) {
	if c.env.SawSecret != nil && text != "" {
		c.env.SawSecret(text)
	}
}
