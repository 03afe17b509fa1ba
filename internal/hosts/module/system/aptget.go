package system

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// aptGetScript has policy-rc.d exit with $1, unless that is empty, for as long as apt-get runs.
const aptGetScript = prelude + `
export LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive DEBIAN_PRIORITY=critical
_policy=/usr/sbin/policy-rc.d _code=$1; shift
[ "$_code" ] || exec apt-get "$@"
_kept=$(mktemp -d $_policy.XXXXXX) || exit
if [ -e $_policy ] || [ -L $_policy ]; then mv $_policy "$_kept/own" || exit; fi
trap 'rm -f $_policy; if [ -e "$_kept/own" ] || [ -L "$_kept/own" ]; then mv "$_kept/own" $_policy; fi; rmdir "$_kept"' EXIT
trap 'exit 1' HUP INT TERM PIPE
printf '#!/bin/sh\nexit %s\n' "$_code" >$_policy && chmod 755 $_policy && apt-get "$@"
`

// aptGet waits for another's lock itself, since apt's own option does not cover the lists and the archives.
func (a *apt) aptGet(policy string, words ...string) (shell.Output, error) {
	deadline := time.Now().Add(time.Duration(a.Int("lock_timeout")) * time.Second)
	for {
		out, err := a.Try(aptGetScript, append([]string{policy}, words...)...)
		if err != nil || out.Status == 0 || !strings.Contains(out.Stderr, "Could not get lock") || time.Now().After(deadline) {
			return out, err
		} else if err := pause(a.Call, time.Second); err != nil {
			return out, err
		}
	}
}

// run puts what apt-get says into the result. In check mode, that only simulates.
func (a *apt) run(words ...string) (string, error) {
	options, policy := switches(a.Call, "force", "--force-yes", "allow_change_held_packages", "--allow-change-held-packages"), ""
	for _, option := range strings.FieldsFunc(a.String("dpkg_options"), func(r rune) bool { return r == ',' || r == ' ' }) {
		options = append(options, "-o", "Dpkg::Options::=--"+option)
	}
	if a.Check {
		options = append(options, "--simulate")
	} else if a.Args.Has("policy_rc_d") {
		policy = strconv.Itoa(a.Int("policy_rc_d"))
	}
	out, err := a.aptGet(policy, slices.Concat([]string{"-y"}, options, words)...)
	if a.result.Set("stdout", out.Stdout).Set("stderr", out.Stderr); err == nil && out.Status != 0 {
		a.result.Set("rc", out.Status)
		err = complaint("apt-get", out)
	}
	return out.Stdout, err
}

// change runs a command that ends its plan with a count of the packages.
func (a *apt) change(words ...string) error {
	output, err := a.run(words...)
	if err != nil {
		return err
	}
	all := lines(output)
	summary := slices.IndexFunc(all, func(line string) bool { return strings.Contains(line, " newly installed, ") })
	idle := summary >= 0 && strings.HasPrefix(all[summary], "0 upgraded, 0 newly installed, 0 to remove") && !strings.Contains(output, " not fully installed or removed")
	if !idle {
		a.result.Set("changed", true)
	}
	if a.Diff && !idle {
		start := slices.IndexFunc(all[:summary+1], func(line string) bool { return strings.HasPrefix(line, "Reading state information") })
		a.result.Set("diff", value.NewDict("prepared", strings.Join(all[start+1:summary+1], "\n")))
	}
	return nil
}

func (a *apt) autoclean() error {
	output, err := a.run("autoclean")
	if strings.Contains(output, "\nDel ") {
		a.result.Set("changed", true)
	}
	return err
}

// clean always counts as a change when it is all that is asked for.
func (a *apt) clean() error {
	_, err := a.run("clean")
	a.result.Set("changed", err == nil && len(trimmed(a.Call, "name")) == 0 && a.String("upgrade") == "no")
	return err
}

// refresh updates the lists, if that is asked for and they are too old.
func (a *apt) refresh() (updated bool, err error) {
	valid := a.Int("cache_valid_time")
	if !a.Bool("update_cache") && valid == 0 || valid > 0 && a.cacheTime+valid >= a.now {
		return false, nil
	} else if a.Check {
		return true, nil
	}
	for attempt := 0; ; attempt++ {
		// Without the option, a server that cannot be reached is only a warning.
		out, err := a.aptGet("", "-q", "-o", "APT::Update::Error-Mode=any", "update")
		if err != nil {
			return false, err
		} else if out.Status == 0 {
			break
		} else if attempt+1 >= a.Int("update_cache_retries") || strings.Contains(out.Stderr, " lock ") {
			return false, fmt.Errorf("Failed to update apt cache: %s", strings.TrimSpace(out.Stderr)) //nolint:staticcheck // Playbooks match on it.
		} else if err := pause(a.Call, time.Duration(min(1<<min(attempt, 20), a.Int("update_cache_retry_max_delay")))*time.Second); err != nil {
			return false, err
		}
	}
	output, err := a.Must(cacheTimeScript)
	earlier := a.cacheTime
	if err == nil {
		a.cacheTime, err = strconv.Atoi(strings.TrimSpace(output))
	}
	return a.cacheTime != earlier, err
}
