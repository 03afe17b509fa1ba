package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"
)

// switchTo leaves the nested shell unless it is the one that is wanted, and then starts that.
func (s *Shell) switchTo(ctx context.Context, b Become) error {
	if b != (Become{}) {
		b.Method, b.User = cmp.Or(b.Method, "sudo"), cmp.Or(b.User, "root")
	}
	if b.User == s.loginUser {
		b = Become{}
	}
	if b == s.become {
		return nil
	}
	if s.nested != nil {
		s.link.send("_c_stop; exit 0\n")
		if _, err := s.link.await(ctx, markLeft, 1, nil); err != nil {
			return err
		}
		s.nested, s.become = nil, Become{}
		// Whatever a logout says must not pass for a script's output.
		s.link.send("_c_sync\n")
		if _, err := s.link.await(ctx, markSync, 2, nil); err != nil {
			return err
		}
	}
	if b == (Become{}) {
		return nil
	}
	err := s.nest(ctx, b)
	if err != nil && !errors.Is(err, errEnded) {
		return fmt.Errorf("cannot become %s with %s: %w", b.User, b.Method, err)
	}
	return err
}

func (s *Shell) nest(ctx context.Context, b Become) error {
	l := s.link
	words, err := b.words(l.token)
	if err != nil {
		return err
	}
	// As in Ansible, nobody needs sudo to be who they are.
	// After a failure the outer shell ends too, so that a password which was not read is never taken for a command.
	l.said, l.printed = nil, nil
	l.send(fmt.Sprintf(`if [ "$(id -un)" = %s ]; then _c_mark U; elif %s 2>&5 5>&- 6>&-; then _c_mark L; else _c_mark F >&5; _c_fail F; fi`+"\n", Quote(b.User), Quote(words...)))
	timeout := time.After(s.target.Timeout + loginTime)
	for hasAnswered := false; ; {
		p, err := l.next(ctx, timeout)
		switch {
		case p.mark == markFailed && !p.isStderr:
			// The reason comes by the other stream, which may be behind.
		case p.mark == markFailed || p.mark == markLeft:
			return b.refusal(cmp.Or(l.said.lastLines(3), l.printed.lastLines(1)), hasAnswered)
		case errors.Is(err, errTimeout):
			return fmt.Errorf("it seems to wait for an answer: %s", b.hide(l.said.lastLines(1)))
		case err != nil:
			return err
		case p.mark == markSameUser:
			s.loginUser = b.User
			return nil
		case p.mark == markBecame:
			s.become = b
			if s.nested, err = startLevel(ctx, l, s.target.Timeout+loginTime); errors.Is(err, errNestedEnded) {
				return errors.New("its shell ended at once")
			}
			return err
		case !p.isStderr || !b.isPrompt(string(l.said), l.token):
		case b.Password == "":
			return errMissingPassword
		case hasAnswered:
			return errWrongPassword
		default:
			hasAnswered, l.said = true, nil
			l.send(b.Password + "\n")
		}
	}
}

var (
	errMissingPassword = errors.New("it needs a password. Give one with --ask-become-pass or ansible_become_password")
	errWrongPassword   = errors.New("the password is wrong")
)

// words returns the command that starts a nested shell. It has no $, which sudo -i would expand.
func (b Become) words(token string) ([]string, error) {
	program, err := shlex.Split(cmp.Or(strings.TrimSpace(b.Program), b.Method))
	flags, flagsErr := shlex.Split(b.Flags)
	switch {
	case err != nil || flagsErr != nil:
		return nil, errors.New("a quote in become_exe or become_flags is not closed")
	case strings.HasPrefix(b.User, "-") || strings.Contains(b.User+b.Program+b.Flags, "\x00"):
		return nil, errors.New("that is no user's name")
	case strings.ContainsAny(b.Password, "\r\n\x00"):
		return nil, errors.New("the password has a line break in it")
	}
	shell := []string{"/bin/sh", "-c", `printf "\036%s" ` + token + `B000; exec /bin/sh`}
	switch b.Method {
	case "sudo":
		return slices.Concat(program, b.sudoFlags(flags, token), []string{"-u", b.User}, shell), nil
	case "su":
		return slices.Concat(program, flags, []string{b.User, "-c", Quote(shell...)}), nil
	case "doas":
		return slices.Concat(program, flags, []string{"-n", "-u", b.User}, shell), nil
	}
	return nil, errors.New("only sudo, su and doas are supported")
}

func (b Become) sudoFlags(given []string, token string) []string {
	if len(given) == 0 {
		given = []string{"-H"}
	}
	if b.Password == "" {
		return append(given, "-n")
	}
	var flags []string
	for _, flag := range given {
		// The usual flags forbid asking for a password.
		if strings.HasPrefix(flag, "-") && strings.Trim(flag[1:], "EHPSikns") == "" {
			flag = strings.ReplaceAll(flag, "n", "")
		}
		if flag != "-" && flag != "--non-interactive" {
			flags = append(flags, flag)
		}
	}
	return append(flags, "-S", "-p", sudoPrompt(token))
}

func sudoPrompt(token string) string { return "password-" + token + ":" }

// isPrompt knows su's, which is in the host's language, by its being an unfinished line that ends in a colon.
func (b Become) isPrompt(said, token string) bool {
	line := strings.TrimRight(said[strings.LastIndexByte(said, '\n')+1:], " \u00a0")
	if b.Method != "su" {
		return strings.Contains(said, sudoPrompt(token))
	}
	isComplaint := strings.HasPrefix(line, "su:") || strings.HasPrefix(line, "sudo:") || strings.Contains(line, "sh:")
	return !isComplaint && (strings.HasSuffix(line, ":") || strings.HasSuffix(line, "："))
}

func (b Become) refusal(said string, hasAnswered bool) error {
	switch {
	case b.Method == "doas" && (strings.Contains(said, "Authentication required") || strings.Contains(said, "Authorization required")):
		return errors.New("it wants a password, which it reads only from a terminal. Permit the user with nopass, or use sudo or su")
	case b.Password == "" && (strings.Contains(said, "password is required") || strings.Contains(said, "authentication is required")):
		return errMissingPassword
	case hasAnswered && (strings.Contains(said, "Authentication failure") || strings.Contains(said, "incorrect password")):
		return errWrongPassword
	case strings.HasSuffix(said, "not found"):
		return fmt.Errorf("%s is not installed on the host", cmp.Or(b.Program, b.Method))
	}
	return errors.New(cmp.Or(b.hide(said), "it ended without a word"))
}

func (b Become) hide(text string) string {
	if b.Password == "" {
		return text
	}
	return strings.ReplaceAll(text, b.Password, "********")
}
