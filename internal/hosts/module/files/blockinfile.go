package files

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func blockinfileModule() *module.Module {
	return &module.Module{Names: []string{"blockinfile"}, Run: runBlockinfile, Params: owning([]module.Param{
		{Name: "path dest destfile name", Required: true},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "marker", Default: "# {mark} ANSIBLE MANAGED BLOCK"}, {Name: "marker_begin", Default: "BEGIN"}, {Name: "marker_end", Default: "END"},
		{Name: "block content"}, {Name: "insertafter"}, {Name: "insertbefore"}, {Name: "validate"},
		flag("create", false), flag("backup", false), flag("append_newline", false), flag("prepend_newline", false),
	}...)}
}

func runBlockinfile(c *module.Call) (*value.Dict, error) {
	if err := exclusive(c, [2]string{"insertbefore", "insertafter"}); err != nil {
		return nil, err
	}
	d, err := openDocument(c)
	switch {
	case err != nil:
		return nil, err
	case d.target == nil && !c.Bool("create"):
		return d.missing("Path")
	case d.target == nil && c.String("state") == "absent":
		return value.NewDict("changed", false, "msg", "File "+d.path+" not present"), nil
	}
	text, err := putBlock(c, d.text)
	switch {
	case err != nil:
		return nil, err
	case d.target == nil:
		d.create = true
		return d.save(text, "File created")
	case text == d.text:
		return d.save(text, "")
	case c.String("state") == "absent" || c.String("block") == "":
		return d.save(text, "Block removed")
	}
	return d.save(text, "Block inserted")
}

func putBlock(c *module.Call, text string) (_ string, err error) {
	lines := slices.Collect(strings.Lines(text))
	marker := func(name string) (line string, at int) {
		line, at = strings.ReplaceAll(c.String("marker"), "{mark}", c.String(name))+"\n", -1
		for i := range lines {
			if chomp(lines[i]) == chomp(line) {
				at = i
			}
		}
		return line, at
	}
	begin, first := marker("marker_begin")
	end, last := marker("marker_end")
	at := min(first, last)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(first, last)+1)
	} else if at, err = blockPlace(c, text, lines); err != nil {
		return "", err
	}
	if at > 0 {
		lines[at-1] = terminate(lines[at-1], "\n")
	}
	if c.String("state") == "absent" {
		return strings.Join(lines, ""), nil
	}
	var block []string
	if c.Bool("prepend_newline") && at > 0 && chomp(lines[at-1]) != "" {
		block = append(block, "\n")
	}
	if c.String("block") != "" {
		block = append(block, begin, terminate(c.String("block"), "\n"), end)
	}
	if c.Bool("append_newline") && at < len(lines) && chomp(lines[at]) != "" {
		block = append(block, "\n")
	}
	return strings.Join(slices.Insert(lines, at, block...), ""), nil
}

// blockPlace is the index of a new block's first line. A pattern with the flag m is matched against the whole text.
func blockPlace(c *module.Call, text string, lines []string) (int, error) {
	pattern := c.String("insertafter") + c.String("insertbefore")
	flags, hasFlags := strings.CutPrefix(pattern, "(?")
	rest := strings.TrimLeft(flags, "aiLmsux")
	if !hasFlags || !strings.HasPrefix(rest, ")") || !strings.Contains(flags[:len(flags)-len(rest)], "m") {
		return insertionLine(c, lines, false)
	}
	re, isBefore, err := anchor(c)
	if err != nil {
		return 0, err
	}
	text = withoutCR(text)
	match, err := re.Search(text)
	if match == nil {
		return len(lines), err
	} else if isBefore {
		return strings.Count(text[:match.Start], "\n"), nil
	}
	return min(strings.Count(text[:match.End], "\n")+1, len(lines)), nil
}
