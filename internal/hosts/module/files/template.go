package files

import (
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func templateModule() *module.Module {
	return &module.Module{Names: []string{"template"}, Run: runTemplate, Params: delivering([]module.Param{
		{Name: "src", Required: true},
		{Name: "newline_sequence", Default: "\n", Choices: []string{"\n", "\r", "\r\n", `\n`, `\r`, `\r\n`}},
		{Name: "block_start_string"}, {Name: "block_end_string"}, {Name: "variable_start_string"}, {Name: "variable_end_string"},
		{Name: "comment_start_string"}, {Name: "comment_end_string"}, flag("trim_blocks", true), flag("lstrip_blocks", false),
	}...)}
}

func runTemplate(c *module.Call) (*value.Dict, error) {
	file, info, err := findLocal(c, "templates")
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, notRegular(file)
	}
	// Whatever secret the rendering opens may be in the content, in any encoding.
	env, isSecret := *c.Env, false
	env.SawSecret = func(text string) {
		if isSecret = true; c.Env.SawSecret != nil {
			c.Env.SawSecret(text)
		}
	}
	text, err := env.RenderFile(file, jinja.FileOptions{
		KeepBlockNewline: !c.Bool("trim_blocks"), LstripBlocks: c.Bool("lstrip_blocks"),
		Newline:    strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(c.String("newline_sequence")),
		BlockStart: c.String("block_start_string"), BlockEnd: c.String("block_end_string"),
		VariableStart: c.String("variable_start_string"), VariableEnd: c.String("variable_end_string"),
		CommentStart: c.String("comment_start_string"), CommentEnd: c.String("comment_end_string"),
		Variables: value.NewDict("template_destpath", c.String("dest")),
	})
	if err != nil {
		return nil, err
	}
	dest, err := c.Path("dest")
	if err != nil {
		return nil, err
	}
	src := memorySource([]byte(text))
	src.name, src.perm, src.isSecret = filepath.Base(file), permOf(info), isSecret
	return deliver(c, src, dest)
}
