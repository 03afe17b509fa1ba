package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func getentModule() *module.Module {
	return &module.Module{
		Names: []string{"getent"}, Run: runGetent,
		Params: []module.Param{{Name: "database", Required: true}, {Name: "key"}, {Name: "service"}, {Name: "split"}, {Name: "fail_key", Type: module.Bool, Default: true}},
	}
}

func runGetent(c *module.Call) (*value.Dict, error) {
	database, separator := c.String("database"), c.String("split")
	if err := plainNames(database, c.String("key")); err != nil {
		return nil, err
	} else if separator == "" && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, database) {
		separator = ":"
	}
	out, err := ask(c, slices.Concat([]string{"getent"}, valued(c, "service", "--service="), []string{database}, valued(c, "key", ""))...)
	entries := value.NewDict()
	result := value.NewDict("changed", false, "ansible_facts", value.NewDict("getent_"+database, entries))
	const missing = "One or more supplied key could not be found in the database."
	switch {
	case err != nil:
		return nil, err
	case out.Status == 2 && c.Bool("fail_key"):
		return nil, errors.New(missing) //nolint:staticcheck // Playbooks match on it.
	case out.Status == 2:
		entries.Set(c.String("key"), nil)
		return result.Set("msg", missing), nil
	case out.Status == 3:
		return nil, fmt.Errorf("the database %s cannot be listed, and needs a key", database)
	case out.Status != 0:
		return nil, complaint("getent", out)
	}
	// A key with several records has a list of them.
	records := map[string][]any{}
	for _, line := range lines(out.Stdout) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		if len(fields) == 0 {
			continue
		}
		key, record := fields[0], value.NewList(fields[1:]...)
		records[key] = append(records[key], record)
		if entries.Set(key, record); len(records[key]) > 1 {
			entries.Set(key, value.NewList(records[key]...))
		}
	}
	return result, nil
}
