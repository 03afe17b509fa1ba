package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const quoteTemplates = "A value that starts with {{ must be in quotes"

// The library refuses two things that Ansible reads: the escape \/, and a ? within a plain word in brackets.
// A source that fails is read again with stand-ins for them, which are as long, so that places stay right.
const (
	slashEscape, slashStandIn, slashDecoded = `\/`, `\P`, "\u2029"
	questionStandIn                         = "\ue03f"
)

var questionInWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s\[{,]\?+`) })

func (s *Source) yamlRoots() ([]*yaml.Node, error) {
	roots, err := decodeNodes(s.Text)
	if err == nil {
		return roots, nil
	}
	source := string(s.Text)
	hidesSlashes := !strings.Contains(source, slashStandIn) && !strings.Contains(source, slashDecoded) && !strings.Contains(source, `\u2029`)
	if hidesSlashes {
		source = strings.ReplaceAll(source, slashEscape, slashStandIn)
	}
	source = questionInWord().ReplaceAllStringFunc(source, func(match string) string { return match[:1] + strings.ReplaceAll(match[1:], "?", questionStandIn) })
	if source == string(s.Text) || bytes.Contains(s.Text, []byte(questionStandIn)) {
		return nil, s.syntaxError(err)
	}
	if roots, err = decodeNodes([]byte(source)); err != nil {
		return nil, s.syntaxError(err)
	}
	pairs := []string{questionStandIn, "?"}
	if hidesSlashes {
		pairs = append(pairs, slashStandIn, slashEscape, slashDecoded, "/")
	}
	restore(roots, strings.NewReplacer(pairs...))
	return roots, nil
}

func restore(nodes []*yaml.Node, originals *strings.Replacer) {
	for _, n := range nodes {
		n.Value = originals.Replace(n.Value)
		restore(n.Content, originals)
	}
}

func decodeNodes(source []byte) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// syntaxError never quotes the source, which may hold a password whether it was encrypted or not.
func (s *Source) syntaxError(err error) error {
	at, problem := value.Place{File: s.Name}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, hasLine := strings.CutPrefix(problem, "line "); hasLine {
		var line string
		line, problem, _ = strings.Cut(rest, ": ")
		at.Line, _ = strconv.Atoi(line)
	}
	switch {
	case strings.HasPrefix(problem, "unknown anchor"):
		if at.Line == 0 {
			before, _, _ := bytes.Cut(s.Text, []byte("*"+strings.Split(problem+"''", "'")[1]))
			at.Line = 1 + bytes.Count(before, []byte("\n"))
		}
		problem = "an alias has no anchor. A value that starts with * must be in quotes"
	case regexp.MustCompile(`^did not find expected (key|node content|'-'|',')`).MatchString(problem):
		at.Line++ // The library counts these from 0, and gives the start of what holds the mistake.
		problem += ", here or further down"
	case strings.Contains(problem, "cannot start any token") && regexp.MustCompile(`(?m)^ *\t`).Match(s.Text):
		problem += ". Indent with spaces, not tabs"
	}
	if at.Line == 0 && !strings.Contains(problem, "control characters") {
		at.Line = 1 // The library leaves the first line unnamed.
	}
	if regexp.MustCompile(`(?m)^\s*(- +|(- +)?\w+: +)\{\{.*\}\}.*\S`).Match(s.Text) {
		problem += ". " + quoteTemplates
	}
	return value.Errorf(at, "the YAML is not valid: %s", problem)
}
