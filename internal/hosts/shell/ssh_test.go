package shell

import (
	"errors"
	"strings"
	"testing"
)

func TestUsableArguments(t *testing.T) {
	for given, want := range map[string]string{
		"-C -o ControlMaster=auto -o ControlPersist=60s -S /tmp/s": "-C",
		`-Attvi key -oProxyCommand="ssh -W %h:%p -q bastion"`:      "-A|-i|key|-o|ProxyCommand=ssh -W %h:%p -q bastion",
		"-J -t": "-J|-t",
	} {
		if got, err := usableArguments(given); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%s gave %q, %v", given, got, err)
		}
	}
}

func TestNothingIsTakenForAnOptionOrAnotherHost(t *testing.T) {
	for _, target := range []Target{
		{}, {Host: "-oProxyCommand=id"}, {Host: "a`id`"}, {Host: "a b"}, {Host: "a\n"}, {Host: "web", User: "-F"}, {Host: "web", User: "a;b"},
		{Host: "web", Arguments: "other"}, {Host: "web", Arguments: "-- other"}, {Host: "web", Arguments: "-o"}, {Host: "web", Arguments: "-o '"},
	} {
		if _, err := target.SSHOptions(); !errors.As(err, new(*Unreachable)) {
			t.Errorf("%+v gave %v", target, err)
		}
	}
	for _, target := range []Target{{Host: "fe80::1%eth0", User: `CORP\deploy`}, {Host: "web-1.example.test", User: "deploy@example.test"}} {
		if _, err := target.SSHOptions(); err != nil {
			t.Error(err)
		}
	}
}

func TestAskpassAnswersOnlyItsHost(t *testing.T) {
	environ := []string{passwordVariable + "=hunter2", accountVariable + "=deploy@web"}
	for prompt, want := range map[string]string{
		"deploy@web's password: ":                                               "hunter2\n",
		"(deploy@web) Password: ":                                               "hunter2\n",
		"deploy@bastion's password: ":                                           "",
		"(deploy@web2) Password: ":                                              "",
		"(deploy@web) Verification code: ":                                      "",
		"(deploy@web) New password: ":                                           "",
		"Enter passphrase for key 'id': ":                                       "",
		"Are you sure you want to continue connecting (yes/no/[fingerprint])? ": "no\n",
	} {
		var got strings.Builder
		if !Askpass(environ, []string{prompt}, &got) || got.String() != want {
			t.Errorf("%q was answered with %q", prompt, &got)
		}
	}
	if Askpass(nil, []string{"deploy@web's password: "}, nil) || Askpass(environ, []string{"secret", "get", "proxy"}, nil) {
		t.Error("an ordinary command was taken for ssh's question")
	}
}
