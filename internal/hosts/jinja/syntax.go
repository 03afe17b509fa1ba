package jinja

import (
	"cmp"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// syntax has all that decides how a text is parsed. Its FileOptions have no Variables.
type syntax struct {
	FileOptions
	keepLastNewline bool
	// plainBackslashes is for strings in {{ }} in a playbook, whose escapes YAML has already read.
	plainBackslashes bool
	form             form
}

type form int

const (
	formTemplate form = iota
	formIncluded
	formExpression
	formCondition
)

const headerStart = "#jinja2:"

var inline = syntax{
	FileOptions:      FileOptions{Newline: "\n", BlockStart: "{%", BlockEnd: "%}", VariableStart: "{{", VariableEnd: "}}", CommentStart: "{#", CommentEnd: "#}"},
	plainBackslashes: true,
}

func (s *syntax) texts() map[string]*string {
	return map[string]*string{
		"block_start_string": &s.BlockStart, "block_end_string": &s.BlockEnd,
		"variable_start_string": &s.VariableStart, "variable_end_string": &s.VariableEnd,
		"comment_start_string": &s.CommentStart, "comment_end_string": &s.CommentEnd,
		"newline_sequence": &s.Newline,
	}
}

func (o FileOptions) syntax() syntax {
	s, defaults := syntax{FileOptions: o}, inline
	usual := defaults.texts()
	for name, field := range s.texts() {
		*field = cmp.Or(*field, *usual[name])
	}
	s.Variables = nil
	return s
}

func (s syntax) as(f form) syntax {
	s.form, s.plainBackslashes = f, false
	return s
}

func (s *syntax) marksUp(text string) bool {
	return strings.Contains(text, s.VariableStart) || strings.Contains(text, s.BlockStart) || strings.Contains(text, s.CommentStart) || strings.HasPrefix(text, headerStart)
}

// readHeader applies a first line such as "#jinja2: trim_blocks: False", and returns what follows it.
func (s *syntax) readHeader(text string) string {
	header, body, found := strings.Cut(strings.TrimPrefix(text, headerStart), "\n")
	if !found {
		fail("a line break must follow the %s line", headerStart)
	}
	for pair := range strings.SplitSeq(header, ",") {
		name, setting, _ := strings.Cut(pair, ":")
		s.set(strings.TrimSpace(name), strings.TrimSpace(setting))
	}
	return body
}

func (s *syntax) set(name, setting string) {
	if field := s.texts()[name]; field != nil {
		if setting == "" || quotedLength(setting) != len(setting) {
			fail("%s in the %s line must be text in quotes", name, headerStart)
		}
		*field = unescape(setting[1 : len(setting)-1])
		return
	}
	switch on := setting == "True"; name {
	case "trim_blocks":
		s.KeepBlockNewline = !on
	case "lstrip_blocks":
		s.LstripBlocks = on
	case "keep_trailing_newline":
		s.keepLastNewline = on
	default:
		fail("%s is not supported in the %s line", value.Repr(name), headerStart)
	}
	if setting != "True" && setting != "False" {
		fail("%s in the %s line must be True or False, without quotes", name, headerStart)
	}
}

func (s *syntax) validate() {
	switch {
	case s.BlockStart == "" || s.BlockEnd == "" || s.VariableStart == "" || s.VariableEnd == "" || s.CommentStart == "" || s.CommentEnd == "":
		fail("a delimiter is empty")
	case s.BlockStart == s.VariableStart || s.BlockStart == s.CommentStart || s.VariableStart == s.CommentStart:
		fail("blocks, variables and comments must start differently")
	case s.Newline != "\n" && s.Newline != "\r" && s.Newline != "\r\n":
		fail(`newline_sequence must be \n, \r or \r\n`)
	}
}
