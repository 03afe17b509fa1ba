package cli

import (
	"flag"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/run"
	"github.com/cairn-iac/cairn/internal/view/play"
)

// playFlags are ansible-playbook's, and Cairn's own. Those for a setting write to options, which has the settings first.
type playFlags struct {
	options                                 run.Options
	inventories, extraVars, vaults          []string
	tags, skipTags, sshArguments, libraries []string
	lists                                   play.Lists
	checksSyntax, reports, retries          bool
	asJSON, detailed                        bool
	// overrides wait until the settings have been read.
	overrides []func()
}

func (p *playFlags) declare(flags *flag.FlagSet) {
	each := func(names, usage string, declare func(name, usage string)) {
		for i, name := range strings.Fields(names) {
			if i > 0 {
				usage = "The same as -" + strings.Fields(names)[0] + "."
			}
			declare(name, usage)
		}
	}
	list := func(target *[]string, names, usage string) {
		each(names, usage, func(name, usage string) { repeated(flags, target, name, usage) })
	}
	toggle := func(target *bool, names, usage string) {
		each(names, usage, func(name, usage string) {
			flags.BoolFunc(name, usage, func(given string) error {
				on, err := strconv.ParseBool(given)
				p.overrides = append(p.overrides, func() { *target = on })
				return err
			})
		})
	}
	text := func(target *string, names, usage string) {
		each(names, usage, func(name, usage string) {
			flags.Func(name, usage, func(given string) error {
				p.overrides = append(p.overrides, func() { *target = given })
				return nil
			})
		})
	}
	number := func(set func(int), names, usage string) {
		each(names, usage, func(name, usage string) {
			flags.Func(name, usage, func(given string) error {
				n, err := strconv.ParseUint(given, 10, 20)
				if p.overrides = append(p.overrides, func() { set(int(n)) }); err != nil || n == 0 {
					return errPositive
				}
				return nil
			})
		})
	}
	o := &p.options
	list(&p.inventories, "inventory inventory-file i", "Take hosts from `SOURCE`: a file, a folder, a list with commas, or stack:DIR for a stack's output. Repeatable.")
	text(&o.Limit, "limit l", "Run only on the hosts of `PATTERN`.")
	list(&p.extraVars, "extra-vars e", "Set `VARIABLES`, as key=value, YAML or @file. Repeatable.")
	list(&p.tags, "tags t", "Run only the tasks with these `TAGS`.")
	list(&p.skipTags, "skip-tags", "Leave out the tasks with these `TAGS`.")
	text(&o.StartAt, "start-at-task", "Leave out the tasks before the one of this `NAME`.")
	toggle(&o.Check, "check C", "Change nothing, and say what would change.")
	toggle(&o.Diff, "diff D", "Show how files change.")
	toggle(&o.ForceHandlers, "force-handlers", "Run the handlers of hosts that have failed too.")
	toggle(new(bool), "flush-cache", "Accepted for compatibility: Cairn keeps no facts between runs.")
	number(func(n int) { o.Forks = n }, "forks f", "Work on `N` hosts at once, and not 5.")
	number(func(n int) { o.Timeout = time.Duration(n) * time.Second }, "timeout T", "Wait `SECONDS` for a connection, and not 10.")
	text(&o.Connection, "connection c", "Connect by `KIND`, which is ssh or local.")
	text(&o.User, "user u", "Log in as `USER`.")
	text(&o.KeyFile, "private-key key-file", "Log in with the key in `FILE`.")
	list(&p.sshArguments, "ssh-common-args ssh-extra-args", "Give ssh these `ARGUMENTS`.")
	list(new([]string), "scp-extra-args sftp-extra-args", "Accepted for compatibility: files pass through the shell, so these `ARGUMENTS` have no use.")
	toggle(&o.AskPass, "ask-pass k", "Ask for the password to log in with.")
	text(&o.ConnectionPasswordFile, "connection-password-file conn-pass-file", "Read the password to log in with from `FILE`.")
	toggle(&o.Become, "become b", "Run tasks as another user, who is root unless another is named.")
	text(&o.BecomeUser, "become-user", "Become `USER`.")
	text(&o.BecomeMethod, "become-method", "Become by `METHOD`: sudo, su or doas.")
	toggle(&o.AskBecomePass, "ask-become-pass K", "Ask for the password to become with.")
	text(&o.BecomePasswordFile, "become-password-file become-pass-file", "Read the password to become with from `FILE`.")
	list(&p.vaults, "vault-id vault-password-file vault-pass-file", "Read a vault's password from `SOURCE`: a file, a script or prompt, with LABEL@ before it or not. Repeatable.")
	toggle(&o.AskVaultPass, "ask-vault-password ask-vault-pass J", "Ask for the vault's password.")
	list(&p.libraries, "module-path M", "Have Ansible look for modules in `DIR` too.")
	each("verbose v", "Show each result. Repeat it for more.", func(name, usage string) {
		flags.BoolFunc(name, usage, func(string) error {
			p.overrides = append(p.overrides, func() { o.Verbosity++ })
			return nil
		})
	})
	toggle(&p.lists.Hosts, "list-hosts", "List each play's hosts, and run nothing.")
	toggle(&p.lists.Tasks, "list-tasks", "List each play's tasks, and run nothing.")
	toggle(&p.lists.Tags, "list-tags", "List each play's tags, and run nothing.")
	toggle(&p.checksSyntax, "syntax-check", "Read the playbooks, and run nothing.")
	toggle(&p.reports, "report", "List which tasks are native and which go to Ansible, and run nothing.")
	toggle(&p.retries, "retry-failed", "Run only on the hosts that failed in the last run of these playbooks.")
	toggle(&p.asJSON, "json", "Write JSON, one event a line.")
	toggle(&p.detailed, "detailed-exitcode", "Exit with 2 if a host has changed or, with -check, would. Any failure is then 1.")
}

// separateLetters writes -bvv as -b -v -v, and -f10 as -f 10.
func separateLetters(flags *flag.FlagSet, args []string) (separate []string) {
	takesValue := func(f *flag.Flag) bool {
		toggle, is := f.Value.(interface{ IsBoolFlag() bool })
		return !is || !toggle.IsBoolFlag()
	}
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		var letters []string
		last := flags.Lookup(name)
		if last == nil && len(name) > 1 && name != "help" && strings.HasPrefix(args[i], "-") && !strings.HasPrefix(args[i], "--") {
			for rest := args[i][1:]; rest != ""; rest = rest[1:] {
				if last = flags.Lookup(rest[:1]); last == nil {
					letters = nil
					break
				} else if letters, hasValue = append(letters, "-"+rest[:1]), len(rest) > 1; takesValue(last) && hasValue {
					letters = append(letters, rest[1:])
					break
				}
			}
		}
		if letters == nil {
			letters = args[i : i+1]
		}
		if separate = append(separate, letters...); strings.HasPrefix(args[i], "-") && last != nil && takesValue(last) && !hasValue && i+1 < len(args) {
			i++
			separate = append(separate, args[i])
		}
	}
	return separate
}
