package ansiblecfg

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// setting is a line of the file, named SECTION.KEY, or a variable, which has no place.
type setting struct {
	name, text string
	at         value.Place
}

func (s *setting) title() string {
	if section, key, isInFile := strings.Cut(s.name, "."); isInFile {
		return key + " in [" + section + "]"
	}
	return s.name
}

// reader looks settings up by their names, which are written in one string, the weakest first:
// a key of [defaults], SECTION.KEY, or in capitals a variable's name after ANSIBLE_.
type reader struct {
	dir             string
	environ         []string
	inFile          []*setting
	byName          map[string]*setting
	sections, asked map[string]bool
	warnings        []string
	errors          []error
}

// find gives nil for what is not set.
func (r *reader) find(names string) (found *setting) {
	for name := range strings.FieldsSeq(names) {
		if name == strings.ToUpper(name) {
			if text, isSet := localpath.Getenv(r.environ, "ANSIBLE_"+name); isSet {
				found = &setting{name: "ANSIBLE_" + name, text: text}
			}
			continue
		}
		if !strings.Contains(name, ".") {
			name = "defaults." + name
		}
		section, key, _ := strings.Cut(name, ".")
		for _, name := range []string{sharedSection + "." + key, name} {
			if s := r.byName[name]; s != nil && r.sections[section] {
				found, r.asked[name] = &setting{s.name, unquote(s.text), s.at}, true
			}
		}
	}
	return found
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && text[last] == text[0] {
		return text[1:last]
	}
	return text
}

func (r *reader) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *reader) warnOf(s *setting, remark string) {
	r.warn("%v", value.Errorf(s.at, "%s %s", s.title(), remark))
}

func (r *reader) refuse(s *setting, reason string) {
	r.errors = append(r.errors, value.Errorf(s.at, "%s %s", s.title(), reason))
}

func (r *reader) text(names, otherwise string) string {
	if s := r.find(names); s != nil && s.text != "" {
		return s.text
	}
	return otherwise
}

// choice gives the first of the choices by default.
func (r *reader) choice(names string, choices ...string) string {
	chosen := r.text(names, choices[0])
	if !slices.Contains(choices, chosen) {
		r.refuse(r.find(names), "must be one of "+strings.Join(choices, ", "))
	}
	return chosen
}

// flag refuses other words. Ansible takes them for false, so that a slip turns off the check of host keys.
func (r *reader) flag(names string, otherwise bool) bool {
	on, isFlag := value.Flag(r.text(names, strconv.FormatBool(otherwise)))
	if !isFlag {
		r.refuse(r.find(names), "must be true or false. A comment after a value starts with ;")
	}
	return on
}

func (r *reader) number(names string, otherwise, least, most int) int {
	written := r.text(names, "")
	if written == "" {
		return otherwise
	}
	n, err := strconv.Atoi(strings.TrimSpace(written))
	if err != nil || n < least || n > most {
		r.refuse(r.find(names), fmt.Sprintf("must be a whole number from %d to %d. A comment after a value starts with ;", least, most))
	}
	return n
}

func (r *reader) list(names string) []string {
	if s := r.find(names); s != nil && s.at.File != "" {
		return splitList(r.byName[s.name].text) // Each item has its own quotes.
	}
	return splitList(r.text(names, ""))
}

func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.Trim(item, " \t\n\"'"); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (r *reader) path(names string) string {
	return strings.Join(r.paths(names, func(text string) []string { return []string{text} }), "")
}

func (r *reader) paths(names string, split func(string) []string, otherwise ...string) (paths []string) {
	s, base := r.find(names), r.dir
	if s == nil || s.text == "" {
		return otherwise
	} else if s.at.File != "" {
		base = filepath.Dir(s.at.File)
	}
	for _, path := range split(s.text) {
		paths = append(paths, localpath.Resolve(strings.ReplaceAll(strings.TrimSpace(path), "{{CWD}}", r.dir), base, r.environ))
	}
	return paths
}
