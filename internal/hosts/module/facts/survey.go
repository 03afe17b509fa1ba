package facts

import (
	_ "embed" // For the script.
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

//go:embed survey.sh
var surveyScript string

// survey is what the script printed, and the facts that have been made of it so far.
type survey struct {
	sections map[string]string
	files    map[string][]string
	facts    *value.Dict
	warn     func(string)

	system, node, kernel, kernelVersion, machine string
}

func parseSections(output string) map[string]string {
	sections := map[string]string{}
	for _, part := range strings.Split(output, "\n\x1e")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		sections[name] = text
	}
	return sections
}

func parseSurvey(output string, warn func(string)) *survey {
	s := &survey{sections: parseSections(output), files: map[string][]string{}, facts: value.NewDict(), warn: warn}
	for _, line := range lines(s.sections["files"]) {
		path, text, _ := strings.Cut(line, ":")
		s.files[path] = append(s.files[path], strings.TrimSpace(text))
	}
	if words := strings.Split(strings.TrimSpace(s.sections["uname"]), " "); len(words) >= 5 {
		last := len(words) - 1
		s.system, s.node, s.kernel, s.kernelVersion, s.machine = words[0], words[1], words[2], strings.Join(words[3:last], " "), words[last]
	}
	return s
}

// set takes names, without their prefix, and values in turn.
func (s *survey) set(pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		s.facts.Set("ansible_"+pair[0].(string), pair[1])
	}
}

// setKnown is set for text that is empty when it is not known.
func (s *survey) setKnown(name, text string) {
	if text != "" {
		s.set(name, text)
	}
}

func (s *survey) file(path string) string { return strings.Join(s.files[path], "\n") }

func (s *survey) has(name string) bool { return slices.Contains(lines(s.sections["present"]), name) }

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// settings reads lines of a name, a separator and a value, which may be quoted.
func settings(lines []string, separator string) map[string]string {
	all := map[string]string{}
	for _, line := range lines {
		if name, text, found := strings.Cut(line, separator); found {
			all[strings.TrimSpace(name)] = strings.Trim(strings.TrimSpace(text), `"'`)
		}
	}
	return all
}

// number reads the digits that a text starts with.
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "-0123456789"))) // Zero without any.
	return n
}

func before(text, separator string) string {
	text, _, _ = strings.Cut(text, separator)
	return text
}

// after returns the word that follows another.
func after(words []string, word string) string {
	if i := slices.Index(words, word); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}
