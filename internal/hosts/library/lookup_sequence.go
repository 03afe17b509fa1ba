package library

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// shortSequence is [start-]end[/stride][:format].
var shortSequence = pattern(`^(?:(\d+)-)?(\d+)(?:/(\d+))?(?::(.+))?$`)

func sequence(c *call) (items []any) {
	const options = "start end count stride format"
	if len(c.rest) == 0 {
		return countOut(c)
	}
	for _, term := range c.rest {
		if parts := shortSequence().FindStringSubmatch(value.Str(term)); parts != nil {
			given := value.NewDict()
			for i, name := range []string{"start", "end", "stride", "format"} {
				if parts[i+1] != "" {
					given.Set(name, parts[i+1])
				}
			}
			items = append(items, countOut(c.with(given, options))...)
		} else if rest, withOptions := c.term(term, options); rest == "" {
			items = append(items, countOut(withOptions)...)
		} else {
			fail("a term must be such as 1-9/2, or start=1 end=9 stride=2")
		}
	}
	return items
}

func countOut(c *call) []any {
	number := func(name string) int {
		n, isNumber := toInteger(c.or(name, 1), 10)
		if !isNumber || n != int(int32(n)) {
			fail("%s must be a whole number that fits in 32 bits", name)
		}
		return n
	}
	start, stride, count, format := number("start"), number("stride"), number("count"), c.text("format", "%d")
	switch {
	case c.has("count") == c.has("end"):
		fail("it needs either count or end")
	case strings.Count(format, "%") != 1:
		fail("the format must have one %%")
	case stride == 0:
		return nil
	case c.has("end") && (number("end")-start)*stride >= 0:
		count = (number("end")-start)/stride + 1
	case c.has("end") || count < 0:
		fail("the stride leads away from the end")
	}
	items := make([]any, bounded(count))
	for i := range items {
		items[i] = must(jinja.Percent(format, start+i*stride))
	}
	return items
}
