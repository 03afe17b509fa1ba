package system

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func groupModule() *module.Module {
	return &module.Module{
		Names: []string{"group"}, Run: runGroup,
		Params: append(flags("system", "non_unique", "force"), module.Param{Name: "name", Required: true}, presence(),
			module.Param{Name: "gid", Type: module.Int}, module.Param{Name: "gid_min", Type: module.Int}, module.Param{Name: "gid_max", Type: module.Int}),
	}
}

func presence() module.Param {
	return module.Param{Name: "state", Default: "present", Choices: []string{"absent", "present"}}
}

// shadowTools ends a script early on a host whose tools are not Linux's usual ones. The BSDs' have the same names and other options.
const shadowTools = prelude + `
command -v useradd >/dev/null && command -v chage >/dev/null && command -v getent >/dev/null || exit 0
`

// entry returns the fields of the line with a name, since getent also takes a name of digits for an ID.
func entry(text, name string, fields int) []string {
	for _, line := range lines(text) {
		if all := strings.Split(line, ":"); len(all) >= fields && all[0] == name {
			return all
		}
	}
	return nil
}

func readGroup(c *module.Call) (gid int, exists bool, err error) {
	output, err := c.Must(shadowTools+`echo; getent group "$1" || [ $? = 2 ]`, c.String("name"))
	if err == nil && output == "" {
		err = notNative("group on a host without groupadd")
	}
	if fields := entry(output, c.String("name"), 3); fields != nil {
		gid, err = strconv.Atoi(fields[2])
		return gid, true, err
	}
	return 0, false, err
}

func runGroup(c *module.Call) (*value.Dict, error) {
	name, present := c.String("name"), c.String("state") == "present"
	if err := plainNames(name); err != nil {
		return nil, err
	} else if c.Bool("non_unique") && !c.Args.Has("gid") {
		return nil, errors.New("non_unique needs a gid")
	}
	gid, exists, err := readGroup(c)
	if err != nil {
		return nil, err
	}
	var command []string
	switch id := append(valued(c, "gid", "--gid="), switches(c, "non_unique", "--non-unique")...); {
	case !present && exists:
		command = append([]string{"groupdel"}, switches(c, "force", "-f")...)
	case present && !exists:
		command = slices.Concat([]string{"groupadd"}, id, switches(c, "system", "--system"), valued(c, "gid_min", "--key=GID_MIN=", "gid_max", "--key=GID_MAX="))
	case present && c.Args.Has("gid") && c.Int("gid") != gid:
		command = append([]string{"groupmod"}, id...)
	}
	result := value.NewDict("changed", command != nil, "name", name, "state", c.String("state"))
	if command != nil && c.Check && exists != present {
		return value.NewDict("changed", true), nil
	} else if command != nil && !c.Check {
		if _, err := tool(c, append(command, "--", name)...); err != nil {
			return value.NewDict("changed", false, "name", name), err
		}
		gid, exists, err = readGroup(c)
	}
	if exists {
		result.Set("system", c.Bool("system")).Set("gid", gid)
	}
	return result, err
}
