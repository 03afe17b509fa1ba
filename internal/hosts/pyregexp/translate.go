package pyregexp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxNesting = 200

// translator writes a Python pattern in .NET's syntax. Named groups become plain ones, since .NET numbers them last.
type translator struct {
	rest   string
	out    []byte
	flags  Flags
	groups int
	names  map[string]int
	// atom is where in out the item starts that a quantifier would repeat, or -1.
	atom int
	mode
	open []openGroup
}

// mode has the flags that the translator applies itself.
type mode struct{ verbose, ascii bool }

type openGroup struct {
	start int
	outer mode
}

func (t *translator) take(prefix string) (has bool) {
	t.rest, has = strings.CutPrefix(t.rest, prefix)
	return has
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) write(text string) { t.out = append(t.out, text...) }

func (t *translator) run() (err error) {
	for t.rest != "" && err == nil {
		start := len(t.out)
		switch r := t.next(); {
		case t.verbose && strings.ContainsRune(" \t\n\r\f\v", r):
		case t.verbose && r == '#':
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case r == '(':
			err = t.group()
		case r == ')':
			if len(t.open) == 0 {
				return errors.New("a ) closes no group")
			}
			last := t.open[len(t.open)-1]
			t.open, t.atom, t.mode = t.open[:len(t.open)-1], last.start, last.outer
			t.write(")")
		case r == '*' || r == '+' || r == '?':
			err = t.repeat(string(r))
		case r == '{' && t.countFollows():
			count, rest, _ := strings.Cut(t.rest, "}")
			t.rest = rest
			err = t.repeat("{0" + count + "}")
		case r == '|' || r == '^' || r == '$':
			t.atom = -1
			t.write(string(r))
		case r == '[':
			t.atom, err = start, t.class()
		case r == '\\':
			t.atom, err = start, t.escape(false)
		case r == '.':
			t.atom = start
			t.write(".")
		default:
			t.atom = start
			t.literal(r)
		}
	}
	if err == nil && len(t.open) > 0 {
		return errors.New("a ( is not closed")
	}
	return err
}

func (t *translator) countFollows() bool {
	after := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(t.rest, digits), ","), digits)
	return strings.HasPrefix(after, "}") && after != t.rest
}

func (t *translator) repeat(quantifier string) error {
	if t.atom < 0 {
		return errors.New("a quantifier has nothing to repeat")
	}
	if t.write(quantifier); t.take("?") {
		t.write("?")
	} else if t.take("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
	t.atom = -1
	return nil
}

func (t *translator) group() error {
	switch {
	case t.take("?#"):
		_, err := t.until(")")
		return err
	case t.take("?P="):
		number, err := t.reference()
		t.atom = len(t.out)
		t.write(fmt.Sprintf(`\k<%d>`, number))
		return err
	case len(t.open) == maxNesting:
		return fmt.Errorf("groups are nested more than %d deep", maxNesting)
	}
	t.open, t.atom = append(t.open, openGroup{len(t.out), t.mode}), -1
	for _, kind := range []string{"?:", "?=", "?!", "?<=", "?<!", "?>"} {
		if t.take(kind) {
			t.write("(" + kind)
			return nil
		}
	}
	switch {
	case t.take("?("):
		number, err := t.reference()
		t.write(fmt.Sprintf("(?(%d)", number))
		return err
	case t.take("?P<"):
		name, err := t.until(">")
		if err != nil || name == "" || isDigit(name[0]) || t.names[name] > 0 || strings.ContainsAny(name, " -.()") {
			return errors.New("a group's name is not a name, or is used twice")
		}
		t.names[name] = t.groups + 1
	case t.take("?"):
		return t.inlineFlags()
	}
	t.groups++
	t.write("(")
	return nil
}

func (t *translator) until(end string) (string, error) {
	text, rest, found := strings.Cut(t.rest, end)
	if t.rest = rest; !found {
		return "", fmt.Errorf("a %s is missing", end)
	}
	return text, nil
}

func (t *translator) reference() (int, error) {
	name, err := t.until(")")
	number, has := t.names[name]
	if !has {
		number, _ = strconv.Atoi(name)
	}
	if err == nil && (number < 1 || number > t.groups) {
		err = errors.New("it refers to a group that it does not have")
	}
	return number, err
}

func (t *translator) inlineFlags() error {
	letters := t.rest[:leading(t.rest, "aimsux-", len(t.rest))]
	t.rest = t.rest[len(letters):]
	on, off, _ := strings.Cut(letters, "-")
	t.verbose = (t.verbose || strings.Contains(on, "x")) && !strings.Contains(off, "x")
	t.ascii = (t.ascii || strings.Contains(on, "a")) && !strings.Contains(on, "u")
	switch {
	case letters != "" && t.take(":"):
		t.write("(?" + strings.NewReplacer("a", "", "u", "", "x", "").Replace(letters) + ":")
	case on == "" || on != letters || !t.take(")"):
		return errors.New("what follows a (? is unknown; a named group is written (?P<name>...)")
	case len(t.out) > 0 || len(t.open) > 1:
		return errors.New("flags such as (?i) must be at the start")
	default:
		t.open = nil
		for _, letter := range on {
			t.flags |= map[rune]Flags{'i': IgnoreCase, 'm': Multiline, 's': DotAll}[letter]
		}
	}
	return nil
}
