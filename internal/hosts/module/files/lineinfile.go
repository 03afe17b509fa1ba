package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func lineinfileModule() *module.Module {
	return &module.Module{Names: []string{"lineinfile"}, Run: runLineinfile, Params: owning([]module.Param{
		{Name: "path dest destfile name", Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "regexp regex"}, {Name: "search_string"}, {Name: "line value"}, {Name: "insertafter"}, {Name: "insertbefore"}, {Name: "validate"},
		flag("backrefs", false), flag("create", false), flag("backup", false), flag("firstmatch", false),
	}...)}
}

func runLineinfile(c *module.Call) (*value.Dict, error) {
	pattern, err := linePattern(c)
	if err != nil {
		return nil, err
	}
	d, err := openDocument(c)
	if err != nil {
		return nil, err
	}
	present := c.String("state") == "present"
	if d.target == nil && !present {
		return value.NewDict("changed", false, "msg", "file not present"), nil
	} else if d.target == nil && !c.Bool("create") {
		return d.missing("Destination")
	}
	before := slices.Collect(strings.Lines(d.text))
	var lines []string
	var msg string
	if present {
		lines, msg, err = putLine(c, pattern, before, newline(d.text))
	} else if lines, err = dropLines(c, pattern, before); len(lines) < len(before) {
		msg = fmt.Sprintf("%d line(s) removed", len(before)-len(lines))
	}
	if err != nil {
		return nil, err
	}
	result, err := d.save(strings.Join(lines, ""), msg)
	if err != nil {
		return nil, err
	} else if !present {
		result.Set("found", len(before)-len(lines))
	}
	backup, _ := result.Get("backup_file").(string)
	result.Delete("backup_file")
	return result.Set("backup", backup), nil
}

// linePattern checks the parameters, and returns what regexp or search_string looks for, or nil.
func linePattern(c *module.Call) (*pyregexp.Regexp, error) {
	has, present := c.Args.Has, c.String("state") == "present"
	switch err := exclusive(c, [2]string{"insertbefore", "insertafter"}, [2]string{"regexp", "search_string"}); {
	case err != nil:
		return nil, err
	case present && c.Bool("backrefs") && !has("regexp"):
		return nil, errors.New("regexp is required with backrefs=true")
	case present && !has("line"):
		return nil, errors.New("line is required with state=present")
	case !has("line") && !has("regexp") && !has("search_string"):
		return nil, errors.New("one of line, search_string, or regexp is required with state=absent")
	case !has("regexp") && !has("search_string"):
		return nil, nil
	}
	pattern := c.String("regexp") + pyregexp.Escape(c.String("search_string"))
	if pattern == "" {
		c.Warn("an empty regexp or search_string matches every line")
	}
	return compile("regexp", pattern, 0)
}

func dropLines(c *module.Call, pattern *pyregexp.Regexp, lines []string) (kept []string, err error) {
	for _, line := range lines {
		matches := chomp(line) == c.String("line")
		if pattern != nil {
			match, err := pattern.Search(withoutCR(line))
			if matches = match != nil; err != nil {
				return nil, err
			}
		}
		if !matches {
			kept = append(kept, line)
		}
	}
	return kept, nil
}

func putLine(c *module.Call, pattern *pyregexp.Regexp, lines []string, ending string) (_ []string, msg string, err error) {
	line, at := c.String("line"), -1
	var match *pyregexp.Match
	if pattern != nil {
		if at, match, err = searchLines(pattern, lines, c.Bool("firstmatch")); err != nil {
			return nil, "", err
		}
	}
	if match != nil && c.Bool("backrefs") {
		if line, err = match.Expand(line); err != nil {
			return nil, "", err
		}
	}
	for i := len(lines) - 1; at < 0 && i >= 0; i-- {
		if chomp(lines[i]) == chomp(line) {
			at = i
		}
	}
	if at >= 0 {
		if strings.HasSuffix(lines[at], "\n") {
			ending = newline(lines[at])
		}
		if line = terminate(line, ending); line != lines[at] {
			lines[at], msg = line, "line replaced"
		}
		return lines, msg, nil
	} else if c.Bool("backrefs") {
		return lines, "", nil
	}
	if at, err = insertionLine(c, lines, c.Bool("firstmatch")); err != nil {
		return nil, "", err
	} else if at > 0 {
		lines[at-1] = terminate(lines[at-1], ending)
	}
	return slices.Insert(lines, at, line+ending), "line added", nil
}

// anchor returns the pattern of insertafter or insertbefore. Without one, isBefore says that the place is the file's start.
func anchor(c *module.Call) (re *pyregexp.Regexp, isBefore bool, err error) {
	after, before := c.String("insertafter"), c.String("insertbefore")
	switch {
	case after == "BOF" || before == "BOF":
		return nil, true, nil
	case before != "":
		re, err = compile("insertbefore", before, 0)
	case after != "" && after != "EOF":
		re, err = compile("insertafter", after, 0)
	}
	return re, before != "", err
}

// insertionLine is the index that a new line gets. Where nothing matches, that is the end.
func insertionLine(c *module.Call, lines []string, first bool) (int, error) {
	re, isBefore, err := anchor(c)
	at := -1
	if re != nil {
		at, _, err = searchLines(re, lines, first)
	} else if isBefore {
		at = 0
	}
	if at < 0 {
		return len(lines), err
	} else if !isBefore {
		at++
	}
	return at, err
}
