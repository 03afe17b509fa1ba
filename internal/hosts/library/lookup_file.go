package library

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func fileLookups() table {
	return table{
		"file": lookup("lstrip rstrip", func(c *call) []any {
			return c.eachTerm(func(name string) []any {
				content, isSecret := c.read(c.find("files", name))
				if c.option("lstrip", false) {
					content = strings.TrimLeftFunc(content, isSpace)
				}
				if c.option("rstrip", true) {
					content = strings.TrimRightFunc(content, isSpace)
				}
				return c.secretIf(isSecret, content)
			})
		}),
		"unvault": lookup("", func(c *call) []any {
			return c.eachTerm(func(name string) []any {
				content, isSecret := c.read(c.find("files", name))
				return c.secretIf(isSecret, content)
			})
		}),
		// convert_data and jinja2_native no longer do anything in Ansible either.
		"template":    lookup("template_vars trim_blocks variable_start_string variable_end_string comment_start_string comment_end_string convert_data jinja2_native", template),
		"fileglob":    lookup("", func(c *call) []any { return c.eachTerm(c.glob) }),
		"first_found": open(lookup(firstFoundOptions+" _subfolder", firstFound)),
	}
}

func (c *call) find(subfolder, name string) string {
	found, exists := c.env.Find(subfolder, name)
	if !exists {
		fail("there is no file %q in %s", name, strings.Join(c.env.SearchPath, ", "))
	}
	return found
}

func (c *call) read(file string) (content string, isSecret bool) {
	raw, isSecret, err := c.env.ReadFile(file)
	check(err)
	return string(must(text.Decode(raw))), isSecret
}

// secretIf also tells of each text without the white space around it, which templates often trim.
func (c *call) secretIf(isSecret bool, texts ...string) []any {
	for _, secret := range texts {
		if isSecret {
			c.sawSecret(strings.TrimSpace(secret))
		}
	}
	return anys(texts)
}

func template(c *call) []any {
	options := jinja.FileOptions{
		KeepBlockNewline: !c.option("trim_blocks", true),
		VariableStart:    c.text("variable_start_string", ""), VariableEnd: c.text("variable_end_string", ""),
		CommentStart: c.text("comment_start_string", ""), CommentEnd: c.text("comment_end_string", ""),
		Variables: asDict(c.or("template_vars", value.NewDict()), "template_vars"),
	}
	return c.eachTerm(func(name string) []any { return []any{must(c.env.ResolveFile(c.find("templates", name), options))} })
}

// glob gives the matches of the first folder that has any.
func (c *call) glob(term string) []any {
	var folders []string
	folder, wildcard := path.Split(filepath.ToSlash(term))
	if folder == "" {
		for _, base := range c.env.SearchPath {
			folders = append(folders, filepath.Join(base, "files"), base)
		}
	} else if found, exists := c.env.Find("files", folder); exists {
		folders = []string{found}
	}
	for _, folder := range folders {
		if names := globFiles(folder, wildcard); len(names) > 0 {
			return mapped(names, func(name string) any { return filepath.Join(folder, name) })
		}
	}
	return nil
}
