package library

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// iniReader reads as Python's configparser does, in which quotes and a # after a value belong to the value.
type iniReader struct{ keepsCase, allowsBareKeys bool }

func (r iniReader) key(written string) string {
	if r.keepsCase {
		return strings.TrimSpace(written)
	}
	return lower(strings.TrimSpace(written))
}

// section returns the wanted one, with the entries of DEFAULT. What precedes any heading belongs to first, unless that is empty.
func (r iniReader) section(content, first, wanted string) *value.Dict {
	sections := map[string]*value.Dict{"DEFAULT": value.NewDict()}
	if first != "" {
		sections[first] = value.NewDict()
	}
	current, lastKey, lastMargin := sections[first], "", 0
	for i, line := range strings.Split(content, "\n") {
		trimmed, margin := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " \t"))
		separator, headingEnd := strings.IndexAny(trimmed, "=:"), strings.LastIndex(trimmed, "]")
		switch {
		case strings.IndexAny(trimmed, "#;") == 0, trimmed == "" && lastKey == "":
		case lastKey != "" && (trimmed == "" || margin > lastMargin):
			current.Set(lastKey, value.Str(current.Get(lastKey))+"\n"+trimmed)
		case trimmed[0] == '[' && headingEnd > 1:
			name := trimmed[1:headingEnd]
			if sections[name] == nil {
				sections[name] = value.NewDict()
			} else if name != "DEFAULT" {
				fail("line %d repeats a section", i+1)
			}
			current, lastKey = sections[name], ""
		case current == nil:
			fail("line %d is in no section", i+1)
		case separator < 0 && r.allowsBareKeys:
			current.Set(r.key(trimmed), nil)
			lastKey = ""
		case separator <= 0:
			fail("line %d is not key = value", i+1)
		case current.Has(r.key(trimmed[:separator])):
			fail("line %d repeats a key", i+1)
		default:
			lastKey, lastMargin = r.key(trimmed[:separator]), margin
			current.Set(lastKey, strings.TrimSpace(trimmed[separator+1:]))
		}
	}
	if sections[wanted] == nil {
		fail("there is no section %q", wanted)
	}
	return sections["DEFAULT"].Clone().Update(sections[wanted])
}

var iniReference = pattern(`%(?:%|\([^)]+\)s)?`)

func (r iniReader) interpolate(section *value.Dict, setting any, depth int) string {
	const maxReferences = 10
	filled := iniReference().ReplaceAllStringFunc(strings.TrimRightFunc(value.Str(setting), isSpace), func(reference string) string {
		if reference == "%%" {
			return "%"
		}
		other := section.Get(r.key(strings.TrimSuffix(strings.TrimPrefix(reference, "%("), ")s")))
		if reference == "%" || other == nil || depth == maxReferences {
			fail("the value has a %% that leads to no other: write %%%%, or set interpolation=false")
		}
		return r.interpolate(section, other, depth+1)
	})
	if depth > 0 {
		bounded(len(filled))
	}
	return filled
}
