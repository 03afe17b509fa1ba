package files

import (
	"encoding/base64"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func slurpModule() *module.Module {
	return &module.Module{Names: []string{"slurp"}, Run: runSlurp, Params: []module.Param{{Name: "src path", Required: true}}}
}

func runSlurp(c *module.Call) (*value.Dict, error) {
	path, err := c.Path("src")
	if err != nil {
		return nil, err
	}
	content, exists, err := Read(c, path)
	if err != nil {
		return nil, err
	} else if !exists {
		return nil, fmt.Errorf("File not found: %s", path) //nolint:staticcheck // Playbooks match on these words.
	}
	return value.NewDict("changed", false, "content", base64.StdEncoding.EncodeToString(content), "source", path, "encoding", "base64"), nil
}
