package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/shlex"
)

// sshCommand returns the ssh that starts a shell on the host.
func sshCommand(ctx context.Context, t Target, o Options) (*exec.Cmd, error) {
	options, err := t.SSHOptions()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(t.Program, "ssh")
	program, isFound := o.FindProgram(name)
	if !isFound {
		return nil, &Unreachable{fmt.Sprintf("cannot connect to %s: %s is not on PATH. Install OpenSSH's client", t.Host, name)}
	}
	cmd := o.Command(context.WithoutCancel(ctx), program, slices.Concat(options, []string{"-T", "--", t.Host, "exec /bin/sh"})...)
	if t.Password == "" {
		// A jump host's ssh is not given our options.
		cmd.Env = append(cmd.Env, "SSH_ASKPASS_REQUIRE=never")
		return cmd, nil
	}
	askpass, err := askpassEnviron(ctx, t, o, program, options)
	cmd.Env = append(cmd.Env, askpass...)
	return cmd, err
}

// SSHOptions returns what ssh is given before the host's name, or why that must not be run. Of two settings, ssh takes the first.
func (t Target) SSHOptions() ([]string, error) {
	// ssh puts both names into a ProxyCommand, which a shell reads.
	const special = "'`\"$;&<>|(){}"
	if t.Host == "" || t.Host[0] == '-' || strings.ContainsAny(t.Host, special+` \,*?`) || strings.ContainsFunc(t.Host, unicode.IsControl) {
		return nil, &Unreachable{fmt.Sprintf("%q cannot be the name of a host", t.Host)}
	} else if strings.HasPrefix(t.User, "-") || strings.ContainsAny(t.User, special) || strings.ContainsFunc(t.User, unicode.IsControl) {
		return nil, &Unreachable{fmt.Sprintf("%q cannot be the name of a user", t.User)}
	}
	given, err := usableArguments(t.Arguments)
	if err != nil {
		return nil, &Unreachable{fmt.Sprintf("the arguments of ssh for %s cannot be used: %v", t.Host, err)}
	}
	// A master in the background would keep our streams, and outlive the run.
	options := settings("ControlMaster=no", "ControlPersist=no", "RemoteCommand=none", "LogLevel=INFO")
	if t.Password == "" {
		options = append(options, settings("BatchMode=yes")...)
	} else {
		options = append(options, settings("BatchMode=no", "NumberOfPasswordPrompts=1")...)
	}
	if t.Port != 0 {
		options = append(options, settings("Port="+strconv.Itoa(t.Port))...)
	}
	if t.User != "" {
		options = append(options, "-l", t.User)
	}
	if t.KeyFile != "" {
		options = append(options, "-i", t.KeyFile)
	}
	options = append(options, given...)
	if t.AcceptAnyHostKey {
		options = append(options, settings("StrictHostKeyChecking=no")...)
	}
	if t.Timeout > 0 {
		options = append(options, settings(fmt.Sprintf("ConnectTimeout=%.0f", math.Ceil(t.Timeout.Seconds())))...)
	}
	return append(options, settings("ServerAliveInterval=15", "ServerAliveCountMax=4")...), nil
}

func settings(all ...string) (options []string) {
	for _, setting := range all {
		options = append(options, "-o", setting)
	}
	return options
}

const (
	flagsWithValue = "BbcDEeFIiJLlmOoPpQRSWw"
	// flagsInTheWay would share connections, ask for a terminal, detach, or change what ssh says.
	flagsInTheWay = "MStvqyfnNE"
)

// usableArguments refuses a word that is no option, which ssh would take for the host.
func usableArguments(arguments string) (usable []string, err error) {
	words, err := shlex.Split(arguments)
	if err != nil {
		return nil, errors.New("a quote is not closed")
	}
	for i := 0; i < len(words); i++ {
		flags, isOption := strings.CutPrefix(words[i], "-")
		if !isOption || flags == "" || flags[0] == '-' {
			return nil, fmt.Errorf("word %d is not an option", i+1)
		}
		for flags != "" {
			flag, option := flags[:1], []string{"-" + flags[:1]}
			if flags = flags[1:]; strings.Contains(flagsWithValue, flag) {
				if flags == "" {
					if i++; i == len(words) {
						return nil, fmt.Errorf("-%s has no value", flag)
					}
					flags = words[i]
				}
				option, flags = append(option, flags), ""
			}
			isControl := flag == "o" && strings.HasPrefix(strings.ToLower(strings.TrimSpace(option[1])), "control")
			if !isControl && !strings.Contains(flagsInTheWay, flag) {
				usable = append(usable, option...)
			}
		}
	}
	return usable, nil
}

func (s *Shell) whyNotConnected(l *link, err error) *Unreachable {
	// A host that turns a user away after the login does so on stdout.
	said, reason := string(l.said), strings.TrimSpace(l.said.lastLines(3)+" "+l.printed.lastLines(1))
	switch {
	case strings.Contains(said, "REMOTE HOST IDENTIFICATION HAS CHANGED") && strings.Contains(said, "Host key verification failed"):
		reason = "its host key, or a jump host's, is not the one in known_hosts. If the host was rebuilt, remove the old key with ssh-keygen -R. If not, the connection may be intercepted"
	case strings.Contains(said, "Host key verification failed"):
		reason = "its host key, or a jump host's, is not known. Connect once with ssh to check and accept it, or set StrictHostKeyChecking to accept-new in ~/.ssh/config"
	case strings.Contains(said, "Permission denied (") && s.target.Password != "":
		reason = l.said.lastLines(1) + " The password was not accepted"
	case strings.Contains(said, "Permission denied ("):
		reason = l.said.lastLines(1) + " Check the user and the key. A key with a passphrase must be in ssh-agent"
	case errors.Is(err, errTimeout):
		reason = strings.TrimSpace(fmt.Sprintf("no shell answered in %s. %s", s.target.Timeout+loginTime, reason))
	case reason == "":
		reason = "the connection ended before a shell answered. The user may have no login shell"
	}
	return &Unreachable{"cannot connect to " + s.name() + ": " + Become{Password: s.target.Password}.hide(reason)}
}
