package files

import (
	"errors"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func iniFileModule() *module.Module {
	return &module.Module{Names: []string{"ini_file", "community.general.ini_file"}, Run: runIniFile, Params: owning([]module.Param{
		{Name: "path dest", Required: true}, {Name: "section"}, {Name: "option"}, {Name: "value"}, {Name: "values", Type: module.Strings},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		flag("backup", false), flag("exclusive", true), flag("no_extra_spaces", false), flag("ignore_spaces", false),
		flag("allow_no_value", false), flag("modify_inactive_option", true), flag("create", true),
	}...)}
}

func runIniFile(c *module.Call) (*value.Dict, error) {
	o := iniOption{c: c, name: c.String("option"), values: c.Strings("values")}
	if c.Args.Has("value") {
		o.values = []string{c.String("value")}
	}
	present := c.String("state") == "present"
	if err := exclusive(c, [2]string{"value", "values"}); err != nil {
		return nil, err
	} else if present && o.name != "" && len(o.values) == 0 && !c.Bool("allow_no_value") {
		return nil, errors.New("value or values is required with state=present, unless allow_no_value is true")
	}
	d, err := openDocument(c)
	if err != nil {
		return nil, err
	} else if d.target == nil && !c.Bool("create") {
		return d.missing("Destination")
	}
	o.ending = newline(d.text)
	lines := slices.Collect(strings.Lines(d.text))
	if last := len(lines) - 1; last >= 0 {
		lines[last] = terminate(lines[last], o.ending)
	}
	lines, msg := o.edit(lines, c.String("section"), present)
	result, err := d.save(strings.Join(lines, ""), msg)
	if err != nil {
		return nil, err
	}
	return result.Set("path", d.path), nil
}

func (o iniOption) edit(lines []string, section string, present bool) (_ []string, msg string) {
	start, end := iniSection(lines, section)
	switch {
	case start < 0 && present && o.name == "":
		return append(lines, "["+section+"]"+o.ending), "only section added"
	case start < 0 && present:
		return slices.Concat(lines, []string{"[" + section + "]" + o.ending}, o.put(nil)), "section and option added"
	case start < 0, o.name == "" && (present || section == ""):
		return lines, "OK"
	case o.name == "":
		return slices.Delete(lines, start-1, end), "section removed"
	}
	old, change := lines[start:end], o.drop
	if present {
		change = o.put
	}
	body := change(slices.Clone(old))
	if msg = "option changed"; slices.Equal(body, old) {
		msg = "OK"
	} else if len(body) > len(old) {
		msg = "option added"
	}
	return slices.Concat(lines[:start], body, lines[end:]), msg
}

// iniSection returns the bounds of a section's lines after its header, or -1. The one without a name is all before the first header.
func iniSection(lines []string, name string) (start, end int) {
	if start = -1; name == "" {
		start = 0
	}
	for i, line := range lines {
		rest, isHeader := strings.CutPrefix(strings.TrimSpace(line), "[")
		if isHeader && start >= 0 {
			return start, i
		}
		if rest, isNamed := strings.CutPrefix(strings.TrimSpace(rest), strings.TrimSpace(name)); isHeader && isNamed && strings.HasPrefix(strings.TrimSpace(rest), "]") {
			start = i + 1
		}
	}
	return start, len(lines)
}
