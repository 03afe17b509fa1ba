package facts

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (s *survey) local() {
	local := value.NewDict()
	for _, section := range slices.Sorted(maps.Keys(s.sections)) {
		file, isLocal := strings.CutPrefix(section, "local ")
		if !isLocal {
			continue
		}
		fact, isRead := parseLocal(strings.TrimPrefix(s.sections[section], "\ufeff"))
		if _, failed := s.sections["failed "+file]; failed || !isRead {
			// The parsers' errors would quote the content, which may be secret.
			problem := "The local fact " + file + map[bool]string{true: " could not be read or run.", false: " is neither JSON nor INI."}[failed]
			s.warn(problem)
			fact = problem
		}
		local.Set(strings.TrimSuffix(file, ".fact"), fact)
	}
	s.set("local", local)
}

func parseLocal(content string) (fact any, isRead bool) {
	if fact, err := value.ParseJSON([]byte(content)); err == nil {
		return fact, true
	}
	file, err := ini.LoadSources(ini.LoadOptions{
		InsensitiveKeys: true, IgnoreInlineComment: true, IgnoreContinuation: true, PreserveSurroundedQuote: true, AllowPythonMultilineValues: true,
	}, []byte(content))
	if err != nil {
		return nil, false
	}
	sections := value.NewDict()
	for _, section := range file.Sections()[1:] {
		entries := value.NewDict()
		for _, key := range slices.Concat(file.Section(ini.DefaultSection).Keys(), section.Keys()) {
			entries.Set(key.Name(), key.Value())
		}
		sections.Set(section.Name(), entries)
	}
	return sections, sections.Len() > 0 || strings.TrimSpace(content) == ""
}
