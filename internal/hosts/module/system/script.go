package system

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func scriptModule() *module.Module {
	return &module.Module{
		Names: []string{"script"}, FreeForm: "cmd", Run: runScript,
		Params: []module.Param{{Name: "cmd", Required: true}, {Name: "chdir"}, {Name: "creates"}, {Name: "removes"}, {Name: "executable"}},
	}
}

// scriptScript prefers the home folder, since /tmp often forbids running programs.
// The interpreter and the arguments are the playbook's own shell text, as they are in Ansible.
const scriptScript = `
_folder=$(mktemp -d "$HOME/.cairn-script.XXXXXX" 2>/dev/null || mktemp -d) || exit
trap 'rm -rf "$_folder"' EXIT
cat >"$_folder/$1" && chmod 700 "$_folder/$1" && cd "${2:-.}" || exit
/bin/sh -c "$3 \"\$0\" $4" "$_folder/$1" </dev/null
`

func runScript(c *module.Call) (*value.Dict, error) {
	for _, guard := range []string{"creates", "removes"} {
		if c.String(guard) == "" {
			continue
		}
		out, err := c.Try(module.ExpandFunction+`expand "$1"; [ -e "$_text" ]`, c.String(guard))
		if err != nil {
			return nil, err
		} else if exists := out.Status == 0; exists == (guard == "creates") {
			reason := map[bool]string{true: "exists", false: "does not exist"}[exists]
			return skipped(fmt.Sprintf("%s %s, matching %s option", c.String(guard), reason, guard)), nil
		}
	}
	if dir := c.String("chdir"); dir != "" && !strings.HasPrefix(dir, "/") {
		return nil, fmt.Errorf("chdir must be an absolute path, which %s is not", dir)
	}
	name, arguments, _, err := module.FirstWord(c.String("cmd"))
	if err != nil {
		return nil, err
	}
	path, found := c.Env.Find("files", name)
	if !found {
		return nil, fmt.Errorf("the script %s is not on the controller", name)
	}
	content, _, err := c.Env.ReadFile(path)
	switch {
	case err != nil:
		return nil, err
	case c.Check && cmp.Or(c.String("creates"), c.String("removes")) == "":
		return skipped("Check mode is not supported for this task."), nil
	case c.Check:
		return value.NewDict("changed", true), nil
	}
	if line, _, _ := strings.Cut(string(content), "\n"); c.String("executable") == "" &&
		(strings.HasPrefix(line, "\ufeff#!") || strings.HasPrefix(line, "#!") && strings.HasSuffix(line, "\r") || strings.HasPrefix(line, "\xff\xfe")) {
		return nil, fmt.Errorf("the script %s has a byte order mark or CRLF line ends, with which the host cannot start it", name)
	}
	out, err := feed(c, string(content), scriptScript, filepath.Base(path), c.String("chdir"), c.String("executable"), strings.TrimSpace(arguments))
	if err != nil {
		return nil, err
	}
	return finished(value.NewDict(), out)
}
