package cli

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/engine/planner"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/text"
	"github.com/cairn-iac/cairn/internal/stack"
)

// negated declares a flag that is true by default, and sets target when it is false.
func negated(flags *flag.FlagSet, target *bool, name, usage string) {
	flags.BoolFunc(name, usage, func(value string) error {
		on, err := strconv.ParseBool(value)
		*target = !on
		return err
	})
	flags.Lookup(name).DefValue = "true"
}

func repeated(flags *flag.FlagSet, target *[]string, name, usage string) {
	flags.Func(name, usage, func(value string) error {
		*target = append(*target, value)
		return nil
	})
}

func (a *app) variableFlags(flags *flag.FlagSet) {
	add := func(isFile bool) func(string) error {
		return func(value string) error {
			a.settings.Variables = append(a.settings.Variables, stack.VariableArgument{Text: value, IsFile: isFile})
			return nil
		}
	}
	flags.Func("var", "Set a variable, as `NAME=VALUE`. Repeatable.", add(false))
	flags.Func("var-file", "Read variables from `FILE`. Repeatable.", add(true))
}

func (a *app) inputFlag(flags *flag.FlagSet) {
	flags.BoolVar(&a.input, "input", true, "Never ask a question; fail instead.")
}

func (a *app) lockFlags(flags *flag.FlagSet) {
	negated(flags, &a.settings.State.SkipLock, "lock", "Do not lock the state. Unsafe if another run may use it.")
	flags.DurationVar(&a.settings.State.LockTimeout, "lock-timeout", 0, "Wait up to `DURATION` for the state lock.")
	flags.Bool("ignore-remote-version", false, "Accepted for compatibility: no backend of Cairn's has a version to check.")
}

func (a *app) statePathFlag(flags *flag.FlagSet) {
	flags.StringVar(&a.settings.State.Path, "state", "", "Use the state in `FILE` and not the workspace's.")
}

// writeFlags say where a changed state and its backup go.
func (a *app) writeFlags(flags *flag.FlagSet) {
	flags.StringVar(&a.settings.State.Backup, "backup", "", "Back the state up to `FILE`, or not at all with -.")
	flags.StringVar(&a.settings.State.OutPath, "state-out", "", "Write to the state in `FILE`.")
}

// signingFlags are those of approve, and of each command that writes the state without a plan.
func (a *app) signingFlags(flags *flag.FlagSet) {
	flags.StringVar(&a.settings.Key, "key", "", "Sign with the SSH key in `FILE`. Without it, or with a public key, ssh-agent signs.")
	flags.Func("break-glass", "Override the rules as a signer whom they name for that, and give the `REASON`.", func(reason string) error {
		if a.settings.BreakGlass = strings.TrimSpace(reason); a.settings.BreakGlass == "" || reason == "true" || strings.HasPrefix(reason, "-") {
			return errors.New("it needs a reason")
		}
		return nil
	})
}

func (a *app) warningFlags(flags *flag.FlagSet) {
	flags.BoolVar(&a.display.CompactWarnings, "compact-warnings", false, "Show only the summaries of warnings.")
	negated(flags, &a.display.EveryWarning, "consolidate-warnings", "Show each of several like warnings.")
	flags.BoolVar(&a.display.MergeErrors, "consolidate-errors", false, "Show only the first of several like errors.")
	flags.Func("deprecation", "Warn of deprecated variables and outputs in `SCOPE`: module:all, module:local or module:none.", func(scope string) error {
		if a.deprecations = scope; !slices.Contains([]string{"module:all", "module:local", "module:none"}, scope) {
			return errors.New("it must be module:all, module:local or module:none")
		}
		return nil
	})
}

// isSilenced follows -deprecation.
func (a *app) isSilenced(d *hcl.Diagnostic) bool {
	use, isUse := d.Extra.(config.DeprecatedUse)
	return isUse && (a.deprecations == "module:none" || (a.deprecations == "module:local" && use.Remote))
}

func (a *app) parallelismFlag(flags *flag.FlagSet) {
	flags.Func("parallelism", "Make at most `N` provider calls at once. Without it writes are limited to 10, and reads find their own limit.", func(value string) (err error) {
		if a.settings.Parallelism, err = strconv.Atoi(value); err != nil || a.settings.Parallelism < 1 {
			return errPositive
		}
		return nil
	})
}

// providerFlags are those of every command that runs providers against the state.
func (a *app) providerFlags(flags *flag.FlagSet) {
	a.variableFlags(flags)
	a.inputFlag(flags)
	a.lockFlags(flags)
	a.statePathFlag(flags)
	a.warningFlags(flags)
	a.parallelismFlag(flags)
	a.timingFlag(flags)
}

func (a *app) timingFlag(flags *flag.FlagSet) {
	flags.BoolVar(&a.wantsTiming, "timing", false, "Say on standard error where the time went.")
}

// runFlags are those of every command that plans.
func (a *app) runFlags(flags *flag.FlagSet) {
	a.providerFlags(flags)
	a.streamFlag(flags)
	flags.BoolVar(&a.display.ShowSensitive, "show-sensitive", false, "Show sensitive values.")
	flags.Bool("concise", false, "Accepted for compatibility: Cairn never prints a line for each refresh.")
}

// planFlags says what to plan.
type planFlags struct {
	destroy, refreshOnly       bool
	refresh                    plan.Refresh
	replace, targets, excludes []string
	targetFiles, excludeFiles  []string
	allowDestroy               []string
}

func (f *planFlags) declare(flags *flag.FlagSet) {
	flags.BoolVar(&f.destroy, "destroy", false, "Plan to destroy every object.")
	flags.BoolVar(&f.refreshOnly, "refresh-only", false, "Plan only to bring the state up to date with the real objects.")
	flags.BoolFunc("refresh", "Trust the state, and do not read the real objects. With -refresh=changed, read only those whose configuration changed.", func(value string) error {
		if f.refresh = plan.RefreshChanged; value == string(plan.RefreshChanged) {
			return nil
		}
		all, err := strconv.ParseBool(value)
		if f.refresh = plan.RefreshNone; err != nil {
			return errors.New("it must be true, false or changed")
		} else if all {
			f.refresh = plan.RefreshAll
		}
		return nil
	})
	flags.Lookup("refresh").DefValue = "true"
	repeated(flags, &f.replace, "replace", "Replace the instance at `ADDRESS`. Repeatable.")
	repeated(flags, &f.allowDestroy, "allow-destroy", "Let this plan destroy or replace `ADDRESS` despite prevent_destroy. Repeatable.")
	f.declareSelection(flags)
}

func (f *planFlags) declareSelection(flags *flag.FlagSet) {
	repeated(flags, &f.targets, "target", "Plan only `ADDRESS` and what it needs. Repeatable.")
	repeated(flags, &f.excludes, "exclude", "Leave out `ADDRESS` and what needs it. Repeatable.")
	repeated(flags, &f.targetFiles, "target-file", "Read -target addresses from `FILE`, one a line.")
	repeated(flags, &f.excludeFiles, "exclude-file", "Read -exclude addresses from `FILE`, one a line.")
}

func (f *planFlags) options() (options planner.Options, err error) {
	options = planner.Options{Mode: plan.Normal, Refresh: f.refresh}
	switch {
	case f.destroy && f.refreshOnly:
		return options, errors.New("-destroy and -refresh-only cannot be used together")
	case f.refreshOnly && f.refresh != plan.RefreshAll:
		return options, errors.New("-refresh-only with -refresh=false or -refresh=changed would do nothing")
	case len(f.replace) > 0 && (f.destroy || f.refreshOnly):
		return options, errors.New("-replace works only in a normal plan")
	case len(f.targets)+len(f.targetFiles) > 0 && len(f.excludes)+len(f.excludeFiles) > 0:
		return options, errors.New("-target and -exclude cannot be used together")
	case f.destroy:
		options.Mode = plan.Destroy
	case f.refreshOnly:
		options.Mode = plan.RefreshOnly
	}
	for _, address := range f.replace {
		instance, err := addr.ParseInstance(address)
		if err == nil && instance.Mode != addr.Managed {
			err = fmt.Errorf("%s is not a managed resource, so it cannot be replaced", address)
		}
		if err != nil {
			return options, err
		}
		options.Replace = append(options.Replace, instance)
	}
	if options.AllowDestroy, err = parseTargets(f.allowDestroy, nil); err != nil {
		return options, err
	}
	if options.Selection.Targets, err = parseTargets(f.targets, f.targetFiles); err == nil {
		options.Selection.Excludes, err = parseTargets(f.excludes, f.excludeFiles)
	}
	if err == nil && len(f.targetFiles) > 0 && len(options.Selection.Targets) == 0 {
		err = errors.New("-target-file names no address, and planning everything is unlikely to be meant")
	}
	return options, err
}

func parseTargets(addresses, files []string) (targets []addr.Target, err error) {
	for _, file := range files {
		source, err := text.ReadFile(file, config.MaxFileSize)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(source)) {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
				addresses = append(addresses, line)
			}
		}
	}
	for _, address := range addresses {
		target, err := addr.ParseTarget(address)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}
