package files

import (
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const byteOrderMark = "\uFEFF"

// document is a host's file that a module edits as text.
type document struct {
	*sight
	c *module.Call
	// text is the content without its byte order mark, which is put back on saving.
	text, mark string
	// create has the file saved even if the text is empty.
	create bool
}

func openDocument(c *module.Call) (*document, error) {
	path, err := c.Path("path")
	if err != nil {
		return nil, err
	}
	s, err := read(c, path)
	if err != nil {
		return nil, err
	} else if strings.HasPrefix(s.extra, "\xff\xfe") || strings.HasPrefix(s.extra, "\xfe\xff") {
		return nil, fmt.Errorf("%s is in UTF-16: say so with encoding, or convert it to UTF-8", path)
	}
	text := strings.TrimPrefix(s.extra, byteOrderMark)
	return &document{sight: s, c: c, text: text, mark: s.extra[:len(s.extra)-len(text)]}, nil
}

func (d *document) missing(what string) (*value.Dict, error) {
	return value.NewDict("changed", false, "rc", 257), fmt.Errorf("%s %s does not exist !", what, d.path) //nolint:revive,staticcheck // Playbooks match on these words.
}

// save writes the text if it is new, settles the ownership, and returns changed, msg, diff and any backup_file.
func (d *document) save(text, msg string) (*value.Dict, error) {
	owner, err := newSettler(d.c, ownershipOf(d.c), d.umask)
	if err != nil {
		return nil, err
	}
	edited, attributes := text != d.text || d.create, newChange(d.path)
	if d.target != nil {
		if err := owner.noteOwnership(d.target, attributes); err != nil {
			return nil, err
		}
	}
	resettled := attributes.after.Len() > 1
	result := value.NewDict("changed", edited || resettled)
	switch {
	case d.c.Check:
	case edited:
		backup, err := d.write(owner, d.mark+text)
		if err != nil {
			return nil, err
		} else if backup != "" {
			result.Set("backup_file", backup)
		}
	case resettled:
		if _, err := owner.settle(d.target); err != nil {
			return nil, err
		}
	}
	if resettled {
		msg = strings.TrimPrefix(msg+" and ownership, perms or SE linux context changed", " and ")
	}
	diffs := &value.List{}
	if d.c.Diff && edited {
		diffs.Items = append(diffs.Items, Diff(d.path+" (content)", []byte(d.text), []byte(text)))
	}
	if resettled {
		header := d.path + " (file attributes)"
		attributes.before.Delete("path")
		attributes.after.Delete("path")
		diffs.Items = append(diffs.Items, attributes.dict().Set("before_header", header).Set("after_header", header))
	}
	return result.Set("msg", msg).Set("diff", diffs), nil
}

func (d *document) write(owner *settler, content string) (backup string, err error) {
	if missing := d.missingParents(); len(missing) > 0 {
		if err := owner.checkAccounts(); err != nil {
			return "", err
		} else if err := owner.with(Ownership{}).makeFolders(missing); err != nil {
			return "", err
		}
	}
	_, backup, err = owner.write(replacement{
		path: d.resolved, old: d.target, content: strings.NewReader(content), size: len(content),
		validate: d.c.String("validate"), backup: d.c.Bool("backup"),
	})
	return backup, err
}

// newline is the line ending that added lines get: that of the first line.
func newline(text string) string {
	if first, _, ends := strings.Cut(text, "\n"); ends && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// terminate ends a line that has no ending.
func terminate(line, ending string) string {
	if strings.HasSuffix(line, "\n") {
		return line
	}
	return line + ending
}

func withoutCR(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// compile names the parameter in an error, since the pattern may hold a secret.
func compile(name, pattern string, flags pyregexp.Flags) (*pyregexp.Regexp, error) {
	re, err := pyregexp.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid regular expression: %w", name, err)
	}
	return re, nil
}

// searchLines returns the last line that matches, or the first, or -1.
func searchLines(re *pyregexp.Regexp, lines []string, first bool) (index int, match *pyregexp.Match, err error) {
	for n := range lines {
		if index = len(lines) - 1 - n; first {
			index = n
		}
		if match, err = re.Search(withoutCR(lines[index])); match != nil || err != nil {
			return index, match, err
		}
	}
	return -1, nil, nil
}

// exclusive refuses a task that sets both parameters of any pair.
func exclusive(c *module.Call, pairs ...[2]string) error {
	for _, pair := range pairs {
		if c.Args.Has(pair[0]) && c.Args.Has(pair[1]) {
			return fmt.Errorf("parameters are mutually exclusive: %s|%s", pair[0], pair[1])
		}
	}
	return nil
}
