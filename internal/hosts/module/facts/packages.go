package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func packagesModule() *module.Module {
	return &module.Module{
		Names: []string{"package_facts"}, Run: packages,
		Params: []module.Param{{Name: "manager", Type: module.Strings, Default: "auto"}, {Name: "strategy", Default: "first", Choices: []string{"first", "all"}}},
	}
}

const packagesScript = `
for _manager do
	case $_manager in
	apt)
		command -v dpkg-query >/dev/null || continue
		printf '\n\036apt\n'
		dpkg --print-architecture && dpkg-query -Wf '${Package}\t${Version}\t${Architecture}\t${Section}\t${Status}\n' || exit ;;
	rpm)
		command -v rpm >/dev/null || continue
		printf '\n\036rpm\n'
		LC_ALL=C rpm -qa --qf '%{NAME}\t%{VERSION}\t%{ARCH}\t%{RELEASE}\t%{EPOCH}\n' || exit ;;
	esac
done
`

func packages(c *module.Call) (*value.Dict, error) {
	var managers []string
	for _, manager := range c.Strings("manager") {
		switch strings.ToLower(manager) {
		case "auto":
			managers = append(managers, "apt", "rpm")
		case "apt":
			managers = append(managers, "apt")
		case "rpm", "dnf", "dnf5", "yum", "zypper":
			managers = append(managers, "rpm")
		default:
			return nil, fmt.Errorf("package_facts with the manager %s is %w", manager, module.ErrNotNative)
		}
	}
	output, err := c.Must(packagesScript, managers...)
	if err != nil {
		return nil, err
	}
	sections, all := parseSections(output), value.NewDict()
	for i, manager := range managers {
		if slices.Index(managers, manager) == i && (all.Len() == 0 || c.String("strategy") == "all") {
			addPackages(all, manager, lines(sections[manager]))
		}
	}
	if all.Len() == 0 {
		return nil, fmt.Errorf("package_facts on a host with no packages of %s is %w", strings.Join(managers, " or "), module.ErrNotNative)
	}
	return found(value.NewDict("packages", all)), nil
}

func addPackages(all *value.Dict, manager string, lines []string) {
	for _, line := range lines {
		fields := strings.Split(line, "\t")
		if len(fields) != 5 {
			continue
		}
		name := fields[0]
		entry := value.NewDict("name", name, "version", fields[1], "arch", fields[2], "source", manager)
		if manager == "rpm" {
			entry.Set("release", fields[3]).Set("epoch", nil)
			if fields[4] != "(none)" {
				entry.Set("epoch", number(fields[4]))
			}
			if fields[2] == "(none)" {
				entry.Set("arch", nil)
			}
		} else if containsAny(fields[4], "not-installed", "config-files") {
			continue
		} else if entry.Set("category", fields[3]); fields[2] != "all" && fields[2] != lines[0] {
			name += ":" + fields[2]
			entry.Set("name", name)
		}
		appendTo(all, name, entry)
	}
}
