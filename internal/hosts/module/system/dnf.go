package system

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func dnfModule() *module.Module {
	return &module.Module{
		Names: []string{"dnf", "yum", "dnf5"}, Run: runDnf,
		Params: append(flags("update_cache expire-cache", "autoremove", "disable_gpg_check", "allow_downgrade", "allowerasing", "skip_broken", "update_only",
			"security", "bugfix", "best", "nobest", "install_weak_deps", "cacheonly"),
			module.Param{Name: "name pkg", Type: module.Strings},
			module.Param{Name: "state", Choices: []string{"absent", "present", "installed", "removed", "latest"}},
			module.Param{Name: "enablerepo", Type: module.Strings}, module.Param{Name: "disablerepo", Type: module.Strings},
			module.Param{Name: "exclude", Type: module.Strings}, module.Param{Name: "releasever"}, module.Param{Name: "conf_file"}),
	}
}

// rpmScript prints a line for each name, and then all that is installed.
const rpmScript = prelude + `
command -v dnf >/dev/null || exit 0
for _name do
	case $_name in
	*.rpm) echo unknown ;;
	*) if rpm -q --quiet -- "$_name" || rpm -q --quiet --whatprovides -- "$_name"; then echo installed; else echo unknown; fi ;;
	esac
done
printf '\036'; rpm -qa
`

func readRpm(c *module.Call, names ...string) (installed, others, all []string, err error) {
	output, err := c.Must(rpmScript, names...)
	if err == nil && output == "" {
		err = notNative("dnf on a host without that program")
	}
	part := parts(output, 2)
	for i, answer := range lines(part[0]) {
		if answer == "installed" {
			installed = append(installed, names[i])
		} else {
			others = append(others, names[i])
		}
	}
	return installed, others, slices.Sorted(slices.Values(lines(part[1]))), err
}

func runDnf(c *module.Call) (*value.Dict, error) {
	names := trimmed(c, "name")
	if err := plainNames(names...); err != nil {
		return nil, err
	}
	for _, name := range names {
		// A URL with a password or a token would be on dnf's command line.
		if strings.ContainsAny(name, "<>=") || strings.Contains(name, ":") && strings.ContainsAny(name, "@?") {
			return nil, notNative("dnf with a range of versions, a stream or a private URL")
		}
	}
	installed, others, before, err := readRpm(c, names...)
	if err != nil {
		return nil, err
	}
	commands, err := dnfCommands(c, installed, others)
	if err != nil {
		return nil, err
	}
	result := value.NewDict("changed", false, "rc", 0, "results", &value.List{}, "msg", "Nothing to do")
	for _, command := range commands {
		if err := dnfRun(c, result, command); err != nil {
			return result, err
		}
	}
	if c.Check || commands == nil {
		return result, nil
	}
	_, _, after, err := readRpm(c)
	if changes := append(labelled("Installed: ", after, before), labelled("Removed: ", before, after)...); err == nil && changes != nil {
		result.Set("changed", true).Set("results", value.NewList(changes...)).Set("msg", "")
	}
	return result, err
}

func labelled(label string, all, except []string) (changes []string) {
	for _, name := range all {
		if _, has := slices.BinarySearch(except, name); !has {
			changes = append(changes, label+name)
		}
	}
	return changes
}

func dnfCommands(c *module.Call, installed, others []string) (commands [][]string, err error) {
	add := func(names []string, words ...string) {
		if len(names) > 0 {
			commands = append(commands, append(words, names...))
		}
	}
	state := cmp.Or(c.String("state"), map[bool]string{true: "absent", false: "present"}[c.Bool("autoremove")])
	if state == "absent" || state == "removed" {
		// Only dnf knows what a pattern or a group stands for.
		add(append(installed, slices.DeleteFunc(others, func(name string) bool { return !strings.ContainsAny(name, "*?[@") })...),
			"remove", "--setopt=clean_requirements_on_remove="+value.Str(c.Bool("autoremove")))
		if c.Bool("autoremove") {
			commands = append(commands, []string{"autoremove"})
		}
		return commands, nil
	} else if c.Bool("autoremove") {
		return nil, errors.New("autoremove goes alone, or with state=absent")
	}
	if c.Bool("update_cache") && !c.Check {
		commands = append(commands, []string{"makecache", "--refresh"})
	}
	options := switches(c, "allowerasing", "--allowerasing", "skip_broken", "--skip-broken")
	upgrade := slices.Concat([]string{"upgrade"}, options, switches(c, "security", "--security", "bugfix", "--bugfix"))
	if state == "latest" && slices.Contains(others, "*") {
		return append(commands, upgrade), nil
	}
	if state != "latest" || !c.Bool("update_only") {
		add(others, append([]string{"install"}, options...)...)
	}
	if state == "latest" {
		add(installed, upgrade...)
		add(slices.DeleteFunc(slices.Clone(others), func(name string) bool { return !strings.ContainsAny(name, "*?[") }), slices.Clone(upgrade)...)
	}
	return commands, nil
}

func dnfOptions(c *module.Call) []string {
	options := slices.Concat([]string{"dnf"}, switches(c, "disable_gpg_check", "--nogpgcheck", "cacheonly", "--cacheonly"),
		valued(c, "releasever", "--releasever=", "conf_file", "--config=", "best", "--setopt=best=", "install_weak_deps", "--setopt=install_weak_deps="))
	if c.Args.Has("nobest") {
		options = append(options, "--setopt=best="+value.Str(!c.Bool("nobest")))
	}
	// By itself, dnf does not check the signature of a file or a URL.
	if !c.Bool("disable_gpg_check") {
		options = append(options, "--setopt=localpkg_gpgcheck=True")
	}
	for _, name := range []string{"disablerepo", "enablerepo", "exclude"} {
		for _, item := range trimmed(c, name) {
			options = append(options, "--"+name+"="+item)
		}
	}
	return options
}

// dnfRun first has dnf show its plan, where that is all that is wanted, or where it might go back to an older version unasked.
func dnfRun(c *module.Call, result *value.Dict, command []string) error {
	guarded := command[0] == "install" && !c.Bool("allow_downgrade") &&
		slices.ContainsFunc(command, func(word string) bool {
			return strings.ContainsAny(word, "0123456789") || strings.HasSuffix(word, ".rpm")
		})
	for _, answer := range []string{"--assumeno", "--assumeyes"} {
		planning := answer == "--assumeno"
		if planning && !c.Check && !guarded || !planning && c.Check {
			continue
		}
		out, err := ask(c, slices.Concat(dnfOptions(c), []string{answer}, command)...)
		switch declined := planning && strings.Contains(out.Stdout+out.Stderr, "Operation aborted"); {
		case err != nil:
			return err
		case declined && guarded && strings.Contains(out.Stdout, "\nDowngrading:"):
			return notNative("dnf with an older version than is installed, without allow_downgrade,")
		case declined && c.Check:
			result.Set("changed", true).Set("msg", "Check mode: No changes made, but would have if not in check mode")
		case !declined && out.Status != 0:
			result.Set("rc", out.Status).Set("failures", value.NewList(lines(out.Stderr)...))
			return complaint("dnf", out)
		}
	}
	return nil
}
