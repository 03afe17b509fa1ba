package library

import (
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func regexFilters() table {
	return table{
		"regex_replace": define("pattern? replacement? ignorecase? multiline? count? mandatory_count?", func(c *call) any {
			replaced, count, err := c.regexp("pattern").Sub(asText(c.or("replacement", ""), "the replacement"), c.str(), c.integer("count", 0))
			check(err)
			if wanted := c.integer("mandatory_count", 0); wanted != 0 && count != wanted {
				fail("%d replacements were made, and mandatory_count is %d", count, wanted)
			}
			return replaced
		}),
		"regex_findall": define("regex multiline? ignorecase?", func(c *call) any {
			return list(mapped(must(c.regexp("regex").FindAll(c.str())), found))
		}),
		"regex_search": define("regex * ignorecase? multiline?", regexSearch),
		"regex_escape": define("re_type?", func(c *call) any {
			if c.choice("re_type", "python", "posix_basic") == "python" {
				return pyregexp.Escape(c.str())
			}
			return posixSpecial().ReplaceAllString(c.str(), `\$0`)
		}),
	}
}

func regexTests() table {
	const parameters = "pattern? ignorecase? multiline?"
	return table{
		"match":  regexTest(parameters, "match"),
		"search": regexTest(parameters, "search"),
		"regex":  regexTest(parameters+" match_type?", "search", "match", "fullmatch"),
	}
}

var (
	posixSpecial   = pattern(`[].[^$*\\]`)
	groupReference = pattern(`^\\(?:g<(\S+)>|(\d+))`)
)

func (c *call) regexp(name string) *pyregexp.Regexp {
	var flags pyregexp.Flags
	if c.flag("ignorecase", false) {
		flags |= pyregexp.IgnoreCase
	}
	if c.flag("multiline", false) {
		flags |= pyregexp.Multiline
	}
	return must(pyregexp.Compile(asText(c.or(name, ""), "the regular expression"), flags))
}

func regexTest(parameters string, ways ...string) jinja.Func {
	return define(parameters, func(c *call) any {
		r := c.regexp("pattern")
		find := map[string]func(string) (*pyregexp.Match, error){"search": r.Search, "match": r.Match, "fullmatch": r.FullMatch}
		return must(find[c.choice("match_type", ways...)](c.str())) != nil
	})
}

// found is the whole match, its one group, or a tuple of several.
func found(m *pyregexp.Match) any {
	groups := make(value.Tuple, m.Regexp.Groups+1)
	for i := range groups {
		groups[i], _ = m.Group(i)
	}
	if len(groups) > 2 {
		return groups[1:]
	}
	return groups[len(groups)-1]
}

func regexSearch(c *call) any {
	r := c.regexp("regex")
	wanted := mapped(c.rest, func(reference any) int {
		parts := groupReference().FindStringSubmatch(asText(reference, "a group"))
		if parts == nil {
			fail(`a group must be written as \1 or \g<name>`)
		}
		number, exists := r.Names[parts[1]]
		if !strings.HasPrefix(parts[0], `\g`) {
			number, _ = strconv.Atoi(parts[2]) // What is too large is the largest int.
			exists = number <= r.Groups
		}
		if !exists {
			return -1
		}
		return number
	})
	m := must(r.Search(c.str()))
	if m == nil {
		return nil
	} else if len(wanted) == 0 {
		return c.str()[m.Start:m.End]
	}
	return list(mapped(wanted, func(number int) any {
		if number < 0 {
			fail("the regular expression has no such group")
		} else if group, matched := m.Group(number); matched {
			return group
		}
		return nil
	}))
}
