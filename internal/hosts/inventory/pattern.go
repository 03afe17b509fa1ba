package inventory

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
)

// term is one part of a pattern, such as !web*[0:2].
type term struct {
	written string
	// operator is &, ! or empty.
	operator   string
	expression string
	// matches is nil for a plain name.
	matches   func(name string) (bool, error)
	subscript *subscript
}

// subscript takes both of its ends. A last of 0 means the first alone, and one of -1 all the rest.
type subscript struct{ first, last int }

var (
	termForm      = lazyRegexp(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	subscriptForm = lazyRegexp(`^(.+)\[(?:(-?\d{1,9})|(\d{1,9})[:-](\d{0,9}))\]$`)
	wildcardForm  = lazyRegexp(`(?s)\[!?\]?[^\]]*\]|.`)
)

// splitPattern cuts at commas. Only where there is none does it cut at colons and spaces.
func splitPattern(pattern string) (parts []string) {
	if _, _, isAddress := splitAddress(pattern); !isAddress && !strings.Contains(pattern, ",") {
		return termForm().FindAllString(pattern, -1)
	}
	for part := range strings.SplitSeq(pattern, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func parseTerms(parts []string) (terms []term, err error) {
	for _, part := range parts {
		t := term{written: part, expression: part}
		if part[0] == '&' || part[0] == '!' {
			t.operator, t.expression = part[:1], part[1:]
		}
		if expression, isRegexp := strings.CutPrefix(t.expression, "~"); isRegexp {
			t.matches, err = regexpMatcher(expression)
		} else if t.cutSubscript(); strings.ContainsAny(t.expression, "*?[") {
			t.matches, err = wildcardMatcher(t.expression)
		}
		if err != nil {
			return nil, fmt.Errorf("the host pattern %s is not valid: %w", part, err)
		}
		terms = append(terms, t)
	}
	return terms, nil
}

func (t *term) cutSubscript() {
	if parts := subscriptForm().FindStringSubmatch(t.expression); parts != nil {
		t.expression, t.subscript = parts[1], &subscript{}
		t.subscript.first, _ = strconv.Atoi(parts[2] + parts[3]) // The form allows only digits.
		if t.subscript.last, _ = strconv.Atoi(parts[4]); parts[3] != "" && parts[4] == "" {
			t.subscript.last = -1
		}
	}
}

func (s *subscript) apply(hosts []*Host) (chosen []*Host, isInRange bool) {
	switch first := s.first; {
	case s.last == -1:
		return hosts[min(first, len(hosts)):], true
	case s.last > 0:
		end := min(s.last+1, len(hosts))
		return hosts[min(first, end):end], true
	case first >= len(hosts) || -first > len(hosts):
		return nil, false
	}
	return []*Host{hosts[(s.first+len(hosts))%len(hosts)]}, true
}

// regexpMatcher matches at the start of a name.
func regexpMatcher(expression string) (func(string) (bool, error), error) {
	re, err := pyregexp.Compile(expression, 0)
	if err != nil {
		return nil, err
	}
	return func(name string) (bool, error) {
		match, err := re.Match(name)
		return match != nil, err
	}, nil
}

func wildcardMatcher(pattern string) (func(string) (bool, error), error) {
	re, err := regexp.Compile("(?s)^" + wildcardForm().ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case part[0] != '[' || len(part) < 3:
			return regexp.QuoteMeta(part)
		case part[1] == '!':
			return "[^" + regexp.QuoteMeta(part[2:len(part)-1]) + "]"
		}
		return "[" + regexp.QuoteMeta(part[1:len(part)-1]) + "]"
	}) + "$")
	return func(name string) (bool, error) { return re.MatchString(name), nil }, err
}
