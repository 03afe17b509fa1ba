//go:build linux

package system

import (
	"errors"
	"os"
	"os/user"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// sysctlStandIn has one setting, which takes only digits.
const sysctlStandIn = `#!/bin/sh
[ "$1" = -e ] && shift
case "$1 $2" in
"-n a.b") cat ~/live ;;
-n*) echo 'No such file or directory' >&2; exit 255 ;;
"-w a.b="[0-9]*) echo "${2#*=}" >~/live ;;
-w*) echo 'sysctl: setting key "a.b": Invalid argument' >&2 ;;
-p*) sed -n 's/^a.b *= *//p' "$2" >~/live ;;
esac
`

func TestSysctl(t *testing.T) {
	l := newLocal(t)
	l.write("bin/sysctl", sysctlStandIn)
	l.write("live", "0\n")
	const before = "\ufeff# a.b=5\r\nother = 1\r\na.b = 2\r\n\r\na.b=3"
	l.write("conf", before)
	l.expect(`{sysctl: {name: a.b, value: true, sysctl_file: ~/conf}, check_mode: true}`, "changed", true)
	l.expect(`sysctl: {name: a.b, value: word, sysctl_set: true, sysctl_file: ~/conf}`, "msg", "Invalid argument")
	l.expect(`sysctl: {name: a.c, value: 1, sysctl_file: ~/conf}`, "msg", "No such file")
	l.holds("conf", before)
	l.holds("live", "0\n")
	for _, changed := range []bool{true, false} {
		l.expect(`sysctl: {name: a.b, value: true, sysctl_file: ~/conf}`, "changed", changed)
		l.expect(`sysctl: {name: a.c, value: 1 2, ignoreerrors: true, sysctl_file: ~/conf}`, "changed", changed)
		l.expect(`sysctl: {name: other, state: absent, sysctl_file: ~/conf}`, "changed", changed)
	}
	l.holds("conf", "# a.b=5\na.b=1\n\na.c=1 2\n")
	l.write("live", "0\n")
	l.expect(`sysctl: {name: a.b, value: 1, sysctl_set: true, reload: false, sysctl_file: ~/conf}`, "changed", true)
	l.holds("live", "1\n")
}

func TestCronLosesNoOtherEntry(t *testing.T) {
	l := newLocal(t)
	l.write("jobs", "#Ansible: emptied\n#Ansible: kept\n* * * * * root kept\n5 * * * * root bare")
	l.expect(`cron: {name: emptied, state: absent, cron_file: ~/jobs}`, "changed", true)
	l.expect(`cron: {name: adopted, minute: 5, job: bare, user: root, cron_file: ~/jobs}`, "changed", true)
	l.expect(`cron: {name: a, job: "b\nc", user: root, cron_file: ~/jobs}`, "msg", "line break")
	l.holds("jobs", "#Ansible: kept\n* * * * * root kept\n#Ansible: adopted\n5 * * * * root bare\n")
	l.write("bin/crontab", "#!/bin/sh\n[ \"$1\" = -l ] || exec touch ~/replaced\necho 'Input/output error' >&2; exit 1\n")
	l.expect(`cron: {name: a, job: b}`, "msg", "Input/output error")
}

func TestAuthorizedKey(t *testing.T) {
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	l := newLocal(t)
	task := func(args string) string {
		return "authorized_key: {user: " + me.Username + ", path: ~/ssh/keys, " + args + "}"
	}
	l.write("ssh/keys", "# ours\ncommand=\"a \\\" b\" ssh-rsa AAAA first\nssh-rsa BBBB second\nssh-rsa BBBB twice\nunknown line")
	l.expect("{check_mode: true, "+task("key: ssh-rsa CCCC")+"}", "changed", true)
	l.expect(task(`key: "-----BEGIN OPENSSH PRIVATE KEY-----", exclusive: true`), "msg", "line 1 of key is not a public key")
	for _, changed := range []bool{true, false} {
		l.expect(task(`key: ssh-rsa BBBB, key_options: 'no-pty, from="a,b"'`), "changed", changed)
		l.expect(task(`key: "\ufeffssh-ed25519 CCCC c\r\nssh-rsa DDDD d\r\n", comment: new`), "changed", changed)
		l.expect(task(`key: ssh-rsa AAAA, state: absent`), "changed", changed)
	}
	l.holds("ssh/keys", "# ours\nno-pty,from=\"a,b\" ssh-rsa BBBB second\nunknown line\nssh-ed25519 CCCC new\nssh-rsa DDDD new\n")
	l.expect(task(`key: ssh-rsa DDDD, exclusive: true`), "changed", true)
	l.holds("ssh/keys", "# ours\nssh-rsa DDDD new\n")
	l.expect(`shell: {cmd: stat -c %a ssh ssh/keys; ls -A ssh; mv ssh elsewhere}`, "stdout", "700\n600\nkeys")
	if err := os.Symlink("elsewhere", l.dir+"/ssh"); err != nil {
		t.Fatal(err)
	} else if _, err := l.try(task("key: ssh-rsa EEEE")); !errors.Is(err, module.ErrNotNative) {
		t.Errorf("through a link: %v", err)
	}
}
