//go:build unix

package system

import (
	"testing"
)

func TestCommandIsOneRoundTripAndNoShellText(t *testing.T) {
	l := newLocal(t)
	l.write("sub/there", "")
	l.expect(`command: {cmd: 'printf [%s] $HOME ~/x $NOPE "$(id)" * ";" $PS1', chdir: sub, removes: th*, creates: nope}`,
		"stdout", "[@DIR@][@DIR@/x][$NOPE][$(id)][*][;][$PS1]", "changed", true)
	if len(l.trips) != 1 {
		t.Errorf("it took %d round trips", len(l.trips))
	}
	l.write("bin/-l", "#!/bin/sh\necho \"$1\"\n")
	l.expect(`command: {cmd: -l word}`, "stdout", "word")
	l.expect(`command: {cmd: exit 0}`, "rc", 2, "msg", "No such file")
	l.expect(`command: {cmd: "echo 'a"}`, "msg", "not closed")
	l.expect(`{command: {cmd: touch made}, check_mode: true}`, "skipped", true)
	l.expect(`shell: {cmd: echo ran, removes: made}`, "changed", false)
}

func TestScriptAndRaw(t *testing.T) {
	l := newLocal(t)
	l.write("files/my script", "#!/bin/sh\necho \"$# $1 $(pwd)\"; exit $2\n")
	l.write("files/windows", "#!/bin/sh\r\necho\r\n")
	l.expect(`script: {cmd: "'my script' 'a b' 3", chdir: /}`, "stdout", "2 a b /\n", "rc", 3, "msg", "non-zero")
	l.expect(`script: {cmd: "'my script' x", chdir: /, executable: sh -e}`, "stdout", "1 x /\n")
	l.expect(`script: {cmd: "'my script'", creates: ~/files}`, "skipped", true)
	l.expect(`script: {cmd: windows}`, "msg", "CRLF")
	l.expect(`raw: {cmd: ls -A}`, "stdout", "files\n")
}

func TestNamesAreNeverOptions(t *testing.T) {
	l := newLocal(t)
	for _, task := range []string{
		"apt: {name: -y}", "dnf: {name: -y}", "user: {name: -r}", "user: {name: a, groups: -r}", "group: {name: -r}", "getent: {database: -s}",
		"cron: {name: a, job: b, user: -r}", "sysctl: {name: -a, value: 1}", "timezone: {name: -a}", "authorized_key: {user: -a, key: ''}",
		"git: {repo: --upload-pack=x, dest: x}", "wait_for: {host: -l, port: 1}",
	} {
		if _, err := l.try("{check_mode: true, " + task + "}"); err == nil || len(l.trips) > 0 {
			t.Errorf("%s reached the host: %v", task, err)
		}
	}
}
