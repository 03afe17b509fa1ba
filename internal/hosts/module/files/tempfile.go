package files

import (
	"crypto/rand"
	"errors"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func tempfileModule() *module.Module {
	return &module.Module{Names: []string{"tempfile"}, Run: runTempfile, Params: []module.Param{
		{Name: "state", Default: "file", Choices: []string{"file", "directory"}}, {Name: "path"}, {Name: "prefix", Default: "ansible."}, {Name: "suffix"},
	}}
}

// tempfileScript does without mktemp, which takes no suffix under busybox and BSD.
const tempfileScript = `folder=${1:-${TMPDIR:-/tmp}}
case $folder in /*) ;; *) folder=$PWD/${folder#./} ;; esac
path=${folder%/}/$2
umask 077; set -C
if [ "$3" = directory ]; then mkdir "$path"; else true >"$path"; fi && printf '%s\0' "$path" && exec $_stat "$path"`

func runTempfile(c *module.Call) (*value.Dict, error) {
	name := c.String("prefix") + strings.ToLower(rand.Text()[:8]) + c.String("suffix")
	if strings.Contains(name, "/") {
		return nil, errors.New("prefix and suffix cannot hold a slash: name the directory with path")
	} else if c.Check {
		return value.NewDict("changed", false, "skipped", true, "msg", "tempfile makes nothing in check mode"), nil
	}
	folder, err := c.Path("path")
	if err != nil {
		return nil, err
	}
	out, err := must(c, tempfileScript, folder, name, c.String("state"))
	if err != nil {
		return nil, err
	}
	path, record, _ := strings.Cut(out, "\x00")
	made, err := parseEntry(record, path)
	return made.describe(value.NewDict("changed", true, "path", path)), err
}
