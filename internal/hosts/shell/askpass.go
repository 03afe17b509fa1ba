package shell

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	passwordVariable = "CAIRN_ASKPASS_PASSWORD"
	accountVariable  = "CAIRN_ASKPASS_ACCOUNT"
)

// askpassEnviron makes ssh ask this very executable for the password.
func askpassEnviron(ctx context.Context, t Target, o Options, program string, options []string) ([]string, error) {
	if strings.ContainsAny(t.Password, "\r\n\x00") {
		return nil, &Unreachable{"the password for " + t.Host + " has a line break in it"}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A prompt names the account as ssh's configuration has it.
	var complaint bytes.Buffer
	ask := o.Command(ctx, program, slices.Concat(options, []string{"-G", "--", t.Host})...)
	ask.Stderr = &complaint
	printed, err := ask.Output()
	if err != nil {
		return nil, &Unreachable{fmt.Sprintf("cannot connect to %s: %s", t.Host, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))}
	}
	config := map[string]string{}
	for line := range strings.Lines(string(printed)) {
		name, setting, _ := strings.Cut(strings.TrimSpace(line), " ")
		config[name] = setting
	}
	return []string{
		"SSH_ASKPASS=" + self, "SSH_ASKPASS_REQUIRE=force", passwordVariable + "=" + t.Password,
		accountVariable + "=" + config["user"] + "@" + cmp.Or(config["hostkeyalias"], config["hostname"]),
		// Before OpenSSH 8.4, only a display makes ssh ask.
		"DISPLAY=" + cmp.Or(getenv(o.Environ, "DISPLAY"), "none"),
	}, nil
}

// Askpass answers ssh, if that is who started this process. args are those after the program's name.
// It gives the password only to the host that it is for, and accepts no host key.
func Askpass(environ, args []string, out io.Writer) (handled bool) {
	password, account := getenv(environ, passwordVariable), getenv(environ, accountVariable)
	if password == "" || len(args) != 1 {
		return false
	}
	prompt := args[0]
	question, isOurs := strings.CutPrefix(prompt, "("+account+") ")
	switch {
	case strings.Contains(prompt, "(yes/no"):
		fmt.Fprintln(out, "no")
	case strings.HasPrefix(prompt, account+"'s password:"), isOurs && isPasswordQuestion(question), strings.TrimSpace(prompt) == "Password:":
		fmt.Fprintln(out, password)
	}
	return true
}

// isPasswordQuestion is false for a second factor, and for choosing a new password.
func isPasswordQuestion(question string) bool {
	question = strings.ToLower(question)
	return strings.Contains(question, "password") && !strings.Contains(question, "new password") && !strings.Contains(question, "one-time")
}
