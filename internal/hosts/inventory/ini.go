package inventory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

var (
	sectionLine = lazyRegexp(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childLine   = lazyRegexp(`^([^:\]\s]+?)(?:\s+#.*)?$`)
)

type iniLoader struct {
	loader
	at      value.Place
	current *group
	kind    string
	// awaited has the groups that were named before a section of their hosts or children, which must then follow.
	awaited map[string]*mention
}

type mention struct {
	at      value.Place
	parents []*group
}

func (l loader) loadINI(source *yamlfile.Source) error {
	ini := &iniLoader{loader: l, at: value.Place{File: source.Name, Column: 1}, current: l.ungrouped, kind: "hosts", awaited: map[string]*mention{}}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source.Text))) {
		ini.at.Line++
		if err := ini.line(strings.TrimSpace(line)); err != nil {
			return l.place(ini.at, err)
		}
	}
	first := ""
	for name, m := range ini.awaited {
		if first == "" || m.at.Line < ini.awaited[first].at.Line {
			first = name
		}
	}
	if first != "" {
		return l.place(ini.awaited[first].at, fmt.Errorf("the group %s has no section [%[1]s] or [%[1]s:children]", first))
	}
	return nil
}

func (l *iniLoader) line(line string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	} else if parts := sectionLine().FindStringSubmatch(line); parts != nil {
		return l.section(parts[1], parts[2])
	}
	switch {
	case line[0] == '[' && strings.HasSuffix(line, "]"):
		return errors.New("a section must be [GROUP], [GROUP:vars] or [GROUP:children], without spaces")
	case l.kind == "hosts":
		return l.host(line)
	case l.kind == "children":
		return l.child(line)
	}
	name, written, isPair := strings.Cut(line, "=")
	if !isPair {
		return errors.New("a group's variable must be name=value")
	}
	return l.current.set(strings.TrimSpace(name), l.value(strings.TrimSpace(written)))
}

func (l *iniLoader) section(name, kind string) (err error) {
	switch kind {
	case "":
		kind = "hosts"
	case "hosts", "children", "vars":
	default:
		return fmt.Errorf("a section may end in :vars or :children, but not in :%s", kind)
	}
	if kind == "vars" && l.groupNamed[name] == nil {
		l.await(name)
	}
	l.current, l.kind = l.group(name), kind
	if m := l.awaited[name]; m != nil && kind != "vars" {
		delete(l.awaited, name)
		for _, parent := range m.parents {
			err = errors.Join(err, l.adopt(parent, l.current))
		}
	}
	return err
}

func (l *iniLoader) await(name string) *mention {
	if l.awaited[name] == nil {
		l.awaited[name] = &mention{at: l.at}
	}
	return l.awaited[name]
}

func (l *iniLoader) child(line string) error {
	parts := childLine().FindStringSubmatch(line)
	if parts == nil {
		return errors.New("a line among children must be the name of one group")
	} else if child := l.groupNamed[parts[1]]; child != nil {
		return l.adopt(l.current, child)
	}
	m := l.await(parts[1])
	m.parents = append(m.parents, l.current)
	return nil
}

func (l *iniLoader) host(line string) error {
	words, err := shellWords(line)
	if err != nil {
		return err
	} else if _, _, isAddress := splitAddress(words[0]); words[0] == "---" || (!isAddress && strings.HasSuffix(words[0], ":")) {
		return errors.New("this looks like YAML, and a YAML inventory's name must end in .yml, .yaml or .json, in lower case")
	}
	vars := value.NewDict()
	for _, word := range words[1:] {
		name, written, isPair := strings.Cut(word, "=")
		if !isPair {
			return errors.New("each word after a host must be name=value. Put a value that has spaces in quotes")
		}
		vars.Set(name, l.value(written))
	}
	return l.addHosts(l.current, words[0], vars)
}

func (l *iniLoader) value(written string) any {
	return parseLiteral(written, func(scalar any) any {
		if text, isText := scalar.(string); isText {
			scalar = value.Template{Text: text, At: l.at}
		}
		if l.isSecret {
			return yamlfile.Hide(l.options.Vault, scalar)
		}
		return scalar
	})
}

// shellWords splits a line that starts with a word as Python's shlex does, where # starts a comment even within a word.
func shellWords(line string) (words []string, err error) {
	var word []byte
	var quote byte
	isInWord := false
	for i := 0; i < len(line) && (quote != 0 || line[i] != '#'); i++ {
		switch c := line[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if isInWord {
				words = append(words, string(word))
			}
			word, isInWord = nil, false
			continue
		case c == '\\' && i+1 == len(line):
			return nil, errors.New("a host's line cannot go on in the next")
		case c == '\\' && (quote == 0 || (quote == '"' && (line[i+1] == '"' || line[i+1] == '\\'))):
			i++
			word = append(word, line[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
		isInWord = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	} else if isInWord {
		words = append(words, string(word))
	}
	return words, nil
}
