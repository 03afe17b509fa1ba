package jinja

import (
	"maps"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// Check finds, without evaluating anything, a syntax error in the Templates of a value, or a filter, test or lookup that the library lacks.
// With bare, each is an expression without braces.
func (l *Library) Check(v any, bare bool) error { return catch(func() { l.check(v, bare) }) }

func (l *Library) check(v any, bare bool) {
	switch v := v.(type) {
	case value.Template:
		if trimmed := strings.TrimSpace(v.Text); bare && !isWrapped(trimmed) {
			l.checkUses(parse(trimmed, &conditionSyntax, v.At, false), v.At, false)
		} else if inline.marksUp(v.Text) {
			l.checkUses(parse(v.Text, &inline, v.At, false), v.At, false)
		}
	case *value.Dict:
		for _, entry := range v.All() {
			l.check(entry, bare)
		}
	}
	items, _ := value.Items(v)
	for _, item := range items {
		l.check(item, bare)
	}
}

// CheckFile is Check for the content of a template's file.
func (l *Library) CheckFile(path, content string, options FileOptions) error {
	return catch(func() {
		if s, at := options.syntax(), (value.Place{File: path}); s.marksUp(content) {
			l.checkUses(parse(content, &s, at, true), at, true)
		}
	})
}

func (l *Library) checkUses(t *template, at value.Place, isFile bool) {
	for _, u := range t.uses {
		if isFile {
			at.Line = u.line
		}
		if err := catch(func() { l.find(u.kind, u.name) }); err != nil {
			raise(&placedError{value.Error{At: at, Message: err.Error()}, err})
		}
	}
}

// MissingError is for a filter, a test or a lookup that the library lacks.
type MissingError struct{ Kind, Name, Suggestion string }

func (e *MissingError) Error() string {
	return "the " + e.Kind + " " + e.Name + " is not supported." + e.Suggestion
}

func (l *Library) find(kind, name string) Func {
	var functions map[string]Func
	switch {
	case l == nil:
	case kind == "filter":
		functions = l.Filters
	case kind == "test":
		functions = l.Tests
	default:
		functions = l.Lookups
	}
	f, has := functions[name]
	if !has {
		raise(&MissingError{kind, name, text.Suggest(name, maps.Keys(functions))})
	}
	return f
}
