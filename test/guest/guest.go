//go:build peers && linux

// Package guest gives tests hosts of their own: a disposable Debian with systemd, or accounts on a plain sshd.
//
// A guest has no network. It has Python, sudo, doas, cron, git, unzip, curl, tzdata, procps, iproute2 and busybox, and apt
// can install nginx, redis-server, ntpsec, fail2ban, python3-systemd, unattended-upgrades, and the tiny hello and tree.
package guest

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/cairn-iac/cairn/test/guest/sshd"
)

//go:embed boot.sh
var bootScript string

// dropped are the capabilities that would reach the machine itself.
const dropped = "-sys_module,-sys_time,-sys_rawio,-mknod,-syslog,-wake_alarm"

// Guest lets in root, and deploy, who may use sudo without a password. Its methods reach it as root.
type Guest struct {
	sshd.Account
	t   testing.TB
	pid int
	*relay
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start boots one, which lasts as long as the test. Two are the same in all but their ports and keys.
func Start(t testing.TB) *Guest {
	t.Helper()
	base := os.Getenv("CAIRN_GUEST")
	if os.Geteuid() != 0 {
		t.Skip("only root can boot a guest")
	} else if base == "" {
		t.Fatal(`CAIRN_GUEST is not set; run make test-all, or eval "$(scripts/tools guest)"`)
	}
	dir, err := os.MkdirTemp("", "guest")
	must(t, err)
	_, err = sshd.WriteKey(filepath.Join(dir, "key"))
	must(t, err)
	g := &Guest{t: t, pid: boot(t, base, dir)}
	g.relay = startRelay(t, g.pid)
	hostKey, err := os.ReadFile(filepath.Join(base, "etc/ssh/ssh_host_ed25519_key.pub"))
	must(t, err)
	g.Account, err = sshd.Configure(dir, g.port(), string(hostKey))
	must(t, err)
	g.User = "root"
	g.Run(`for _ in $(seq 1200); do
		case $(systemctl is-system-running --wait 2>&1) in running|degraded) exec systemctl is-active ssh ;; esac
		sleep 0.05
	done; exit 1`)
	return g
}

func boot(t testing.TB, base, dir string) (pid int) {
	var complaints bytes.Buffer
	keeper := exec.Command("bash", "-c", bootScript, "guest", base, dir)
	keeper.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DROPPED=" + dropped}
	keeper.Dir, keeper.Stderr, keeper.SysProcAttr = "/", &complaints, &syscall.SysProcAttr{Setsid: true}
	lifeline, err := keeper.StdinPipe()
	must(t, err)
	printed, err := keeper.StdoutPipe()
	must(t, err)
	must(t, keeper.Start())
	t.Cleanup(func() {
		lifeline.Close()
		if err := keeper.Wait(); err != nil || pid == 0 {
			t.Errorf("the guest: %v\n%s", err, &complaints)
		}
	})
	if _, err := fmt.Fscan(printed, &pid); err != nil {
		t.Fatal("the guest did not boot")
	}
	return pid
}

// Run returns what a script for sh prints, and ends the test if it fails. It runs as root, and needs no sshd.
func (g *Guest) Run(script string) string {
	g.t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command("nsenter", "--target", strconv.Itoa(g.pid), "--mount", "--pid", "--net", "--uts", "--ipc", "--cgroup",
		"setpriv", "--bounding-set", dropped, "sh", "-c", "umask 022\n"+script)
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin", "HOME=/root", "LC_ALL=C", "DEBIAN_FRONTEND=noninteractive"}, &complaints
	printed, err := cmd.Output()
	if err != nil {
		g.t.Fatalf("in the guest: %s\n%v\n%s%s", script, err, printed, &complaints)
	}
	return string(printed)
}

// As returns the way in for another user.
func (g *Guest) As(user string) sshd.Account {
	account := g.Account
	account.User = user
	return account
}

// RemovePython takes away the interpreter, but leaves its packages installed. Packages that need it then fail to install.
func (g *Guest) RemovePython() {
	g.t.Helper()
	g.Run("rm -f /usr/bin/python* && ! command -v python3")
}
