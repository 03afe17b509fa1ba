//go:build peers && linux

package transport_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/fallback"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/guest"
)

const password = `hunter2 '"$x`

// accounts has no delay after a wrong password, and profiles that print.
const accounts = `
sed -i 's/pam_unix.so nullok/& nodelay/' /etc/pam.d/common-auth
for name in asked plain; do useradd -m -s /bin/bash $name; done
for home in /root /home/*; do echo 'printf Hello; printf "Note\n" >&2' | tee $home/.bashrc >$home/.profile; done
chpasswd -c SHA256 <<'END'
asked:` + password + `
root:` + password + `
END
echo 'asked ALL=(ALL:ALL) ALL' >/etc/sudoers.d/asked
printf 'permit nopass deploy\npermit asked\n' >/etc/doas.conf`

const noFiles = `for _ in $(seq 200); do ls -A /tmp | grep -q cairn || exit 0; sleep 0.05; done; ls -AR /tmp; exit 1`

func TestGuest(t *testing.T) {
	g := guest.Start(t)
	g.Run(accounts)
	asked := g.As("asked").Target()
	asked.Password = password
	whoAmI := func(b shell.Become) shell.Command { return shell.Command{Script: "id -un", Become: b} }

	t.Run("a wrong password for ssh", func(t *testing.T) {
		target := asked
		target.Password = "hunter3"
		_, err := shell.Open(t.Context(), target, options())
		wantError(t, err, "The password was not accepted")
		target.Password = ""
		_, err = shell.Open(t.Context(), target, options())
		wantError(t, err, "Permission denied")
	})
	t.Run("becoming", func(t *testing.T) {
		deploy, root, withPassword := open(t, g.As("deploy").Target()), open(t, g.Target()), open(t, asked)
		for s, all := range map[*shell.Shell][]shell.Become{
			deploy: {
				{Method: "sudo", User: "root"}, {Method: "sudo", User: "nobody"}, {Method: "sudo", User: "plain", Flags: "-i", Password: "unneeded"},
				{Method: "doas", User: "root"}, {Method: "doas", User: "plain"}, {Method: "su", User: "root", Password: password},
				{Method: "su", User: "plain", Program: "sudo su -"},
			},
			root:         {{Method: "su", User: "plain"}, {Method: "su", User: "nobody", Flags: "-s /bin/sh"}, {Method: "sudo", User: "root", Program: "missing"}},
			withPassword: {{Method: "sudo", User: "root", Password: password}, {Method: "sudo", User: "plain", Password: password, Flags: "-H -S -n"}},
		} {
			login, err := s.Run(t.Context(), shell.Command{Script: "id -un; echo $$"})
			must(t, err)
			for _, b := range all {
				want(t, s, whoAmI(b), b.User+"\n")
				first, err := s.Run(t.Context(), shell.Command{Script: "ls >/dev/null && echo $$", Become: b})
				must(t, err)
				large := fed("cat >/dev/stdout; echo $$", strings.Repeat("\x00exit\n", 1<<14))
				large.Become = b
				want(t, s, large, strings.Repeat("\x00exit\n", 1<<14)+first.Stdout)
			}
			want(t, s, shell.Command{Script: "id -un; echo $$"}, login.Stdout)
		}
	})
	t.Run("failing to become", func(t *testing.T) {
		s := open(t, asked)
		for b, reason := range map[shell.Become]string{
			{Method: "sudo", User: "root"}:                      "needs a password",
			{Method: "sudo", User: "root", Password: "hunter3"}: "the password is wrong",
			{Method: "su", User: "root"}:                        "needs a password",
			{Method: "su", User: "root", Password: "hunter3"}:   "the password is wrong",
			{Method: "doas", User: "root", Password: password}:  "only from a terminal",
			{Method: "sudo", User: "ghost"}:                     "unknown user",
			{Method: "su", User: "ghost"}:                       "does not exist",
			{Method: "sudo", User: "root", Program: "missing"}:  "missing is not installed",
			{Method: "pbrun", User: "root"}:                     "only sudo, su and doas",
		} {
			_, err := s.Run(t.Context(), whoAmI(b))
			if wantError(t, err, reason); errors.As(err, new(*shell.Unreachable)) {
				t.Errorf("%v is no reason to give up the host", err)
			}
		}
		want(t, s, whoAmI(shell.Become{}), "asked\n")
		_, err := open(t, g.Target()).Run(t.Context(), whoAmI(shell.Become{Method: "su", User: "nobody"}))
		wantError(t, err, "account is currently not available")
	})
	t.Run("nothing on a command line", func(t *testing.T) {
		c := fed(`cat /proc/[0-9]*/cmdline 2>/dev/null | grep -a -c 'hunte[r]'; true`, "hunter4")
		c.Args, c.Environ, c.Become = []string{"hunter5"}, []string{"V=hunter6"}, shell.Become{Method: "sudo", User: "root", Password: password}
		want(t, open(t, asked), c, "0\n")
	})
	t.Run("the fallback with passwords and an environment", func(t *testing.T) {
		result, err := findAnsible(t).Run(t.Context(), fallback.Task{
			Module: "shell", FreeForm: `id -un; echo "$V"; cat /proc/[0-9]*/cmdline 2>/dev/null | grep -a -c 'hunte[r]'; true`, Host: "web",
			Target: asked, Become: shell.Become{Method: "sudo", User: "plain", Password: password}, Environ: []string{"V={{ hunter7 }}'"},
			Vars: value.NewDict("ansible_python_interpreter", "/usr/bin/python3"),
		})
		if err != nil || result.Get("stdout") != "plain\n{{ hunter7 }}'\n0" {
			t.Errorf("got %s, %v", value.Repr(result), err)
		}
	})
	t.Run("a cut", func(t *testing.T) {
		s := open(t, g.As("deploy").Target())
		c := fed("touch /tmp/ran", strings.Repeat("touch /tmp/ran\n", 1<<19))
		c.Become = shell.Become{Method: "sudo", User: "root"}
		g.CutAfter(1 << 20)
		if _, err := s.Run(t.Context(), c); !errors.As(err, new(*shell.Unreachable)) {
			t.Errorf("got %v", err)
		}
		g.Run(noFiles)
		want(t, s, shell.Command{Script: "[ ! -e /tmp/ran ]"}, "")
		// Between tasks a cut does no harm.
		g.Cut()
		time.Sleep(time.Second)
		want(t, s, whoAmI(c.Become), "root\n")
		c = shell.Command{Script: "pkill -f '^sshd: deploy'; while echo; do sleep 0.1; done", Become: c.Become}
		if _, err := s.Run(t.Context(), c); !errors.As(err, new(*shell.Unreachable)) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("only busybox", func(t *testing.T) {
		g.RemovePython()
		g.Run("ln -sf busybox /bin/sh")
		want(t, open(t, g.Target()), fed("cat", "\x00a"), "\x00a")
	})
	g.Run(noFiles)
}
