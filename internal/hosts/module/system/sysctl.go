package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func sysctlModule() *module.Module {
	return &module.Module{
		Names: []string{"sysctl", "ansible.posix.sysctl"}, Run: runSysctl,
		Params: append(flags("sysctl_set", "ignoreerrors"), presence(), module.Param{Name: "name key", Required: true}, module.Param{Name: "value val"},
			module.Param{Name: "reload", Type: module.Bool, Default: true}, module.Param{Name: "sysctl_file", Default: "/etc/sysctl.conf"}),
	}
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// withSetting leaves one line for a name, or none for an empty text, and the others as they are.
func withSetting(all []string, name, text string) (kept []string) {
	needed := text != ""
	for _, line := range all {
		if key, old, _ := strings.Cut(line, "="); strings.TrimSpace(key) == name {
			if !needed {
				continue
			} else if needed = false; !sameWords(old, text) {
				line = name + "=" + text
			}
		}
		kept = append(kept, line)
	}
	if needed {
		kept = append(kept, name+"="+text)
	}
	return kept
}

func runSysctl(c *module.Call) (*value.Dict, error) {
	name, text := strings.TrimSpace(c.String("name")), strings.TrimSpace(c.String("value"))
	if on, isFlag := value.Flag(text); isFlag {
		text = map[bool]string{true: "1", false: "0"}[on]
	}
	if c.String("state") == "absent" {
		text = ""
	} else if text == "" || strings.ContainsAny(text, "\r\n") {
		return nil, errors.New("state=present needs a value of one line")
	}
	if name == "" || strings.ContainsAny(name, "= ") || plainNames(name) != nil {
		return nil, fmt.Errorf("%q is no name of a kernel setting", name)
	}
	file, err := c.Path("sysctl_file")
	if err != nil {
		return nil, err
	} else if !strings.HasPrefix(file, "/") {
		return nil, errors.New("sysctl_file must be an absolute path")
	}
	live, err := c.Try(prelude+`[ -d /proc/sys ] || exit 99; exec sysctl -n "$1"`, name)
	applies := c.Bool("reload") || c.Bool("sysctl_set")
	switch {
	case err != nil:
		return nil, err
	case live.Status == 99:
		return nil, notNative("sysctl on a host that is not Linux")
	case applies && (live.Status == 127 || text != "" && !c.Bool("ignoreerrors") && strings.Contains(live.Stderr, "No such file")):
		return nil, complaint("sysctl", live)
	}
	content, _, err := files.Read(c, file)
	if err != nil {
		return nil, err
	}
	before := fileLines(string(content))
	after := withSetting(before, name, text)
	edited, drifted := !slices.Equal(before, after), applies && text != "" && live.Status == 0 && !sameWords(live.Stdout, text)
	result := value.NewDict("changed", edited || drifted)
	if c.Diff && edited {
		result.Set("diff", files.Diff(file, content, []byte(joinLines(after))))
	}
	if c.Check {
		return result, nil
	}
	// The kernel comes first, so that a value which it refuses is not saved.
	if drifted && c.Bool("sysctl_set") {
		err = applySysctl(c, "-w", name+"="+text)
	}
	if err == nil && edited {
		err = files.Replace(c, file, []byte(joinLines(after)), files.Ownership{})
	}
	if err == nil && c.Bool("reload") && (edited || drifted) {
		err = applySysctl(c, "-p", file)
	}
	return result, err
}

// applySysctl reads the complaints too, since some versions of sysctl exit with 0 after one.
func applySysctl(c *module.Call, words ...string) error {
	out, err := ask(c, slices.Concat([]string{"sysctl"}, switches(c, "ignoreerrors", "-e"), words)...)
	if err == nil && (out.Status != 0 || strings.Contains(out.Stderr, "setting key") || strings.Contains(out.Stderr, "permission denied")) {
		err = complaint("sysctl", out)
	}
	return err
}
