package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func replaceModule() *module.Module {
	return &module.Module{Names: []string{"replace"}, Run: runReplace, Params: owning([]module.Param{
		{Name: "path dest destfile name", Required: true}, {Name: "regexp", Required: true},
		{Name: "replace"}, {Name: "after"}, {Name: "before"}, {Name: "validate"}, flag("backup", false),
	}...)}
}

func runReplace(c *module.Call) (*value.Dict, error) {
	re, err := compile("regexp", c.String("regexp"), pyregexp.Multiline)
	if err != nil {
		return nil, err
	}
	d, err := openDocument(c)
	if err != nil {
		return nil, err
	} else if d.target == nil {
		return d.missing("Path")
	}
	view := withoutCR(d.text)
	start, end, err := section(c, view)
	if err != nil {
		return nil, err
	} else if start < 0 {
		return value.NewDict("changed", false, "rc", 0, "msg", "Pattern for before/after params did not match the given file"), nil
	}
	matches, err := re.FindAll(view[start:end])
	if err != nil {
		return nil, err
	}
	text, err := splice(d.text, start, matches, c.String("replace"))
	if err != nil {
		return nil, err
	}
	msg := ""
	if text != d.text {
		msg = fmt.Sprintf("%d replacements made", len(matches))
	}
	result, err := d.save(text, msg)
	if err != nil {
		return nil, err
	}
	return result.Set("rc", 0), nil
}

// section returns the bounds of what lies between after and before, or -1 if they do not match.
func section(c *module.Call, text string) (start, end int, err error) {
	after, before := c.String("after"), c.String("before")
	if after+before == "" {
		return 0, len(text), nil
	}
	between := "(?P<subsection>.*)"
	if after != "" && before != "" {
		between = "(?P<subsection>.*?)"
	}
	// A match has no offsets for its groups, so the length of the remainder places the section.
	re, err := compile("after or before", after+between+"(?=(?P<remainder>.*))"+before, pyregexp.DotAll)
	if err != nil {
		return 0, 0, err
	}
	match, err := re.Search(text)
	if match == nil {
		return -1, -1, err
	}
	inside, matched := match.Group("subsection")
	remainder, _ := match.Group("remainder")
	if !matched {
		return -1, -1, nil
	}
	return len(text) - len(remainder) - len(inside), len(text) - len(remainder), nil
}

// splice replaces matches that were found from an offset of withoutCR(text), and leaves the other line endings as they are.
func splice(text string, offset int, matches []*pyregexp.Match, replacement string) (string, error) {
	var dropped []int
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '\r' && text[i+1] == '\n' {
			dropped = append(dropped, i-len(dropped))
		}
	}
	original := func(at int) int {
		count, _ := slices.BinarySearch(dropped, offset+at)
		return offset + at + count
	}
	var out strings.Builder
	done, isCRLF := 0, newline(text) == "\r\n"
	for _, match := range matches {
		expanded, err := match.Expand(replacement)
		if whole, _ := match.Group(0); err != nil {
			return "", err
		} else if expanded == whole {
			continue
		} else if isCRLF {
			expanded = strings.ReplaceAll(withoutCR(expanded), "\n", "\r\n")
		}
		out.WriteString(text[done:original(match.Start)] + expanded)
		done = original(match.End)
	}
	return out.String() + text[done:], nil
}
