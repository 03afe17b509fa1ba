package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func servicesModule() *module.Module {
	return &module.Module{Names: []string{"service_facts"}, Run: services}
}

const servicesScript = `
export LC_ALL=C PATH="$PATH:/sbin:/usr/sbin"
[ -d /run/systemd/system ] || exit 0
printf '\n\036units\n'; systemctl list-units --type service --all --plain --full --no-legend --no-pager || exit
printf '\n\036files\n'; systemctl list-unit-files --type service --all --full --no-legend --no-pager || exit
printf '\n\036scripts\n'; command -v chkconfig >/dev/null || service --status-all 2>/dev/null
exit 0
`

func services(c *module.Call) (*value.Dict, error) {
	output, err := c.Must(servicesScript)
	if err != nil {
		return nil, err
	} else if output == "" {
		return nil, fmt.Errorf("service_facts on a host without systemd is %w", module.ErrNotNative)
	}
	sections, all := parseSections(output), value.NewDict()
	state := map[bool]string{true: "running", false: "stopped"}
	for _, line := range lines(sections["scripts"]) {
		if words := strings.Fields(line); len(words) == 4 && words[0] == "[" {
			all.Set(words[3], value.NewDict("name", words[3], "state", state[words[1] == "+"], "source", "sysv"))
		}
	}
	add := func(name, state, status string) {
		all.Set(name, value.NewDict("name", name, "state", state, "status", status, "source", "systemd"))
	}
	var idle []string
	files := map[string]string{}
	for _, line := range lines(sections["files"]) {
		if words := strings.Fields(line); len(words) > 1 {
			files[words[0]], idle = words[1], append(idle, words[0])
		}
	}
	for _, line := range lines(sections["units"]) {
		if words := strings.Fields(line); len(words) > 3 {
			status := cmp.Or(files[words[0]], words[2])
			if i := slices.IndexFunc(words[1:4], func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }); i >= 0 {
				status = words[1+i]
			}
			add(words[0], state[words[3] == "running"], status)
		}
	}
	idle = slices.DeleteFunc(idle, func(name string) bool { return all.Has(name) })
	active, err := activeStates(c, idle)
	for _, name := range idle {
		add(name, cmp.Or(active[name], "unknown"), files[name])
	}
	return found(value.NewDict("services", all)), err
}

// activeStates asks about units that are not listed under their own names, such as aliases. A template has no state.
func activeStates(c *module.Call, units []string) (map[string]string, error) {
	units = slices.DeleteFunc(slices.Clone(units), func(name string) bool { return strings.HasSuffix(name, "@.service") })
	out, err := c.Try(`systemctl is-active -- "$@"`, units...)
	states := map[string]string{}
	if answers := lines(out.Stdout); len(answers) == len(units) {
		for i, unit := range units {
			states[unit] = answers[i]
		}
	}
	return states, err
}
