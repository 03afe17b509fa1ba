package files

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// iniOption changes one option among the lines of a section.
type iniOption struct {
	c            *module.Call
	name, ending string
	values       []string
}

// iniLine is a line that sets the option, or would but for its comment sign.
type iniLine struct {
	value              string
	hasValue, isActive bool
}

func (o iniOption) parse(line string) (_ iniLine, isOption bool) {
	line = strings.TrimSpace(line)
	isActive := !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, ";")
	if !isActive {
		line = strings.TrimSpace(line[1:])
	}
	rest, isNamed := strings.CutPrefix(line, o.name)
	text, hasValue := strings.CutPrefix(strings.TrimSpace(rest), "=")
	return iniLine{strings.TrimSpace(text), hasValue, isActive}, isNamed && (hasValue || text == "") && (isActive || o.c.Bool("modify_inactive_option"))
}

// wanted has a line for each value, or one with the name alone.
func (o iniOption) wanted() (lines []string) {
	sign := " = "
	if o.c.Bool("no_extra_spaces") {
		sign = "="
	}
	for _, text := range o.values {
		if line := o.name + sign + text + o.ending; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return []string{o.name + o.ending}
	}
	return lines
}

// put leaves a value on the line that has it already, and gives the others the option's remaining lines, or new ones.
func (o iniOption) put(lines []string) []string {
	wanted := o.wanted()
	var spare []int
	// Active lines choose first, so that a commented example does not displace the real setting.
	for _, active := range []bool{true, false} {
		for i, line := range lines {
			has, isOption := o.parse(line)
			if !isOption || has.isActive != active {
				continue
			}
			at := slices.IndexFunc(wanted, func(line string) bool {
				want, _ := o.parse(line)
				return want.value == has.value && want.hasValue == has.hasValue
			})
			if at < 0 {
				spare = append(spare, i)
				continue
			} else if !active || !o.c.Bool("ignore_spaces") {
				lines[i] = wanted[at]
			}
			wanted = slices.Delete(wanted, at, at+1)
		}
	}
	if slices.Sort(spare); o.c.Bool("exclusive") {
		for _, i := range spare {
			if lines[i] = ""; len(wanted) > 0 {
				lines[i], wanted = wanted[0], wanted[1:]
			}
		}
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	}
	end := len(lines)
	for end > 0 && strings.IndexAny(strings.TrimSpace(lines[end-1])+"#", "#;") == 0 {
		end--
	}
	return slices.Insert(lines, end, wanted...)
}

func (o iniOption) drop(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool {
		has, isOption := o.parse(line)
		return isOption && has.isActive && (o.c.Bool("exclusive") || slices.Contains(o.values, has.value))
	})
}
