package system

import (
	"errors"
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func aptModule() *module.Module {
	return &module.Module{
		Names: []string{"apt"}, Run: runApt,
		Params: append(flags("update_cache update-cache", "purge", "force", "force_apt_get", "autoremove", "autoclean", "clean", "only_upgrade", "fail_on_autoremove",
			"install_recommends install-recommends", "allow_unauthenticated allow-unauthenticated", "allow_change_held_packages",
			"allow_downgrade allow-downgrade allow_downgrades allow-downgrades"),
			module.Param{Name: "name package pkg", Type: module.Strings},
			module.Param{Name: "state", Default: "present", Choices: []string{"absent", "build-dep", "fixed", "latest", "present"}},
			module.Param{Name: "upgrade", Default: "no", Choices: []string{"dist", "full", "no", "safe", "yes"}},
			module.Param{Name: "deb"}, module.Param{Name: "default_release default-release"},
			module.Param{Name: "dpkg_options", Default: "force-confdef,force-confold"},
			module.Param{Name: "cache_valid_time", Type: module.Int}, module.Param{Name: "policy_rc_d", Type: module.Int},
			module.Param{Name: "lock_timeout", Type: module.Int, Default: 60},
			module.Param{Name: "update_cache_retries", Type: module.Int, Default: 5},
			module.Param{Name: "update_cache_retry_max_delay", Type: module.Int, Default: 12}),
	}
}

// apt is one task, with what the host had installed before it.
type apt struct {
	*module.Call
	dpkgState
	result *value.Dict
}

func runApt(c *module.Call) (*value.Dict, error) {
	names, upgrade, deb := trimmed(c, "name"), c.String("upgrade"), c.String("deb")
	if len(names) > 0 && upgrade != "no" || deb != "" && (len(names) > 0 || upgrade != "no") {
		return nil, errors.New("parameters are mutually exclusive: deb|package|upgrade")
	} else if deb != "" && c.String("state") != "present" {
		return nil, errors.New("deb only supports state=present")
	} else if err := plainNames(names...); err != nil {
		return nil, err
	}
	if c.String("state") == "latest" && slices.Contains(names, "*") {
		if upgrade = "safe"; len(names) > 1 {
			return nil, errors.New(`the name "*" upgrades all packages, and cannot be given with others`)
		}
	}
	state, err := readDpkg(c)
	if err != nil {
		return nil, err
	}
	a := &apt{c, state, value.NewDict("changed", false)}
	if deb != "" {
		return a.result, a.installFile()
	}
	if c.Bool("clean") {
		if err := a.clean(); err != nil {
			return a.result, err
		}
	}
	updated, err := a.refresh()
	switch {
	case err != nil:
		return a.result, err
	case upgrade != "no":
		return a.result, a.upgrade(upgrade)
	case len(names) == 0 && c.Bool("autoclean"):
		return a.result, a.autoclean()
	case len(names) == 0 && c.Bool("autoremove"):
		return a.result, a.change(append(switches(c, "purge", "--purge"), "autoremove")...)
	case len(names) > 0 && c.String("state") == "absent":
		return a.result, a.remove(names)
	case len(names) > 0 || c.String("state") == "fixed":
		err = a.install(names)
	case updated:
		a.result.Set("changed", true)
	}
	a.result.Set("cache_updated", updated).Set("cache_update_time", a.cacheTime)
	return a.result, err
}

// installOptions are for every command that may install something.
func (a *apt) installOptions() []string {
	options := switches(a.Call, "only_upgrade", "--only-upgrade", "autoremove", "--auto-remove", "fail_on_autoremove", "--no-remove",
		"allow_unauthenticated", "--allow-unauthenticated", "allow_downgrade", "--allow-downgrades")
	if a.Args.Has("install_recommends") {
		options = append(options, map[bool]string{true: "--install-recommends", false: "--no-install-recommends"}[a.Bool("install_recommends")])
	}
	return append(options, a.releaseOption()...)
}

func (a *apt) releaseOption() []string {
	if release := a.String("default_release"); release != "" {
		return []string{"--target-release=" + release}
	}
	return nil
}

func (a *apt) upgrade(kind string) error {
	words := []string{"upgrade", "--with-new-pkgs"}
	if kind == "dist" || kind == "full" {
		words = []string{"dist-upgrade"}
	}
	err := a.change(append(a.installOptions(), words...)...)
	a.result.Set("msg", a.result.Get("stdout"))
	return err
}

func (a *apt) install(specs []string) error {
	if a.String("state") == "build-dep" {
		return a.change(slices.Concat(a.installOptions(), []string{"build-dep", "--"}, specs)...)
	}
	wishes, err := a.expand(specs)
	if err != nil {
		return err
	}
	needed, err := a.needed(wishes)
	options := a.installOptions()
	if a.String("state") == "fixed" {
		options = append(options, "--fix-broken")
	}
	if err == nil && (len(needed) > 0 || a.String("state") == "fixed") {
		err = a.change(slices.Concat(options, []string{"install", "--"}, needed)...)
	}
	// A package that a playbook names must survive autoremove, even if it came as a dependency.
	var automatic []string
	for _, w := range wishes {
		if a.find(w.name).automatic {
			automatic = append(automatic, w.name)
		}
	}
	if err == nil && automatic != nil && !a.Check {
		_, err = tool(a.Call, append([]string{"apt-mark", "manual", "--"}, automatic...)...)
	}
	return err
}

func (a *apt) remove(specs []string) error {
	wishes, err := a.expand(specs)
	if err != nil {
		return err
	}
	var doomed []string
	for _, w := range wishes {
		p := a.find(w.name)
		if fits, err := a.fits(w, p.version); err != nil {
			return err
		} else if fits && (p.status != "config-files" || a.Bool("purge")) {
			doomed = append(doomed, w.name)
		}
	}
	if doomed == nil {
		return nil
	}
	return a.change(slices.Concat(switches(a.Call, "purge", "--purge", "autoremove", "--auto-remove"), []string{"remove", "--"}, doomed)...)
}
