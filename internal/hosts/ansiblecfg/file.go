package ansiblecfg

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

const (
	maxFileSize = 1 << 20
	// sharedSection gives its keys to each other section of the file.
	sharedSection = "DEFAULT"
)

// readFile reads INI as Python's configparser does. Only a semicolon after white space starts a comment within a line,
// and a line that is indented further than its key goes on with that key's value.
func (r *reader) readFile(path string) error {
	content, err := text.ReadFile(path, maxFileSize)
	if err != nil {
		return err
	}
	r.byName, r.sections = map[string]*setting{}, map[string]bool{}
	at, section := value.Place{File: path}, ""
	var last *setting
	var lastIndent int
	for written := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))) {
		at.Line++
		line, indent := withoutComment(written), len(written)-len(strings.TrimLeft(written, " \t"))
		equals := strings.IndexAny(line, "=:")
		switch {
		case strings.Contains(written, "\x00"):
			return value.Errorf(at, "this is not UTF-8 text. Save the file as UTF-8")
		case line == "":
		case last != nil && indent > lastIndent:
			last.text = strings.TrimSpace(last.text + "\n" + line)
		case line[0] == '[' && strings.Contains(line, "]"):
			section, last = line[1:strings.LastIndex(line, "]")], nil
			r.sections[section] = true
		case section == "":
			return value.Errorf(at, "a section such as [defaults] must come first")
		case equals < 1:
			return value.Errorf(at, "a line must be key = value, or a [section]")
		default:
			name := section + "." + strings.ToLower(strings.TrimSpace(line[:equals]))
			if earlier := r.byName[name]; earlier != nil {
				return value.Errorf(at, "%s is already set on line %d", earlier.title(), earlier.at.Line)
			}
			last, lastIndent = &setting{name: name, text: strings.TrimSpace(line[equals+1:]), at: at}, indent
			r.byName[name], r.inFile = last, append(r.inFile, last)
		}
	}
	return nil
}

func withoutComment(line string) string {
	for _, start := range []string{" ;", "\t;"} {
		line, _, _ = strings.Cut(line, start)
	}
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
		return ""
	}
	return line
}
