//go:build peers && linux

package system

import (
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/guest"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

func newGuest(t testing.TB) twin.Place {
	g := guest.Start(t)
	place := twin.Place{Dir: t.TempDir(), Target: g.Target(), Vars: map[string]any{}}
	for name, text := range g.InventoryVars() {
		place.Vars[name] = text
	}
	return place
}

// expect runs a task, and compares its summary, with any keys that it names.
func expect(t *testing.T, host *twin.Host, source, want string) {
	t.Helper()
	task := twin.Parse(t, "- "+source)[0]
	if result := host.Run(t, task); task.Summary(result) != want {
		t.Errorf("%s\ngave %s\nwant %s", source, value.Repr(result), want)
	}
}

// converge has a task foresee a change, make it, and then find nothing to do.
func converge(t *testing.T, host *twin.Host, source string) {
	t.Helper()
	expect(t, host, "{check_mode: true, "+source+"}", "changed=True failed=False")
	expect(t, host, source, "changed=True failed=False")
	expect(t, host, source, "changed=False failed=False")
}

func prints(t *testing.T, host *twin.Host, script, want string) {
	t.Helper()
	if got, err := host.Call.Must(script); err != nil || strings.TrimSpace(got) != want {
		t.Errorf("%s\nprinted %q (%v), want %q", script, got, err, want)
	}
}

// ansible-core has none of these modules, so the host's own tools are the judge.
func TestModulesOfCollections(t *testing.T) {
	host := twin.Open(t, newGuest(t), modules())
	converge(t, host, "timezone: {name: Asia/Tokyo}")
	prints(t, host, "date +%z; cat /etc/timezone; timedatectl show --value -p Timezone", "+0900\nAsia/Tokyo\nAsia/Tokyo")
	expect(t, host, "timezone: {name: Asia/Nowhere}", "changed=False failed=True")
	prints(t, host, "systemctl mask --quiet --now systemd-timedated", "")
	converge(t, host, "timezone: {name: Asia/Kolkata}")
	prints(t, host, "date +%z; cat /etc/timezone", "+0530\nAsia/Kolkata")

	prints(t, host, "useradd -m app; ssh-keygen -qt ed25519 -N '' -f /tmp/key", "")
	converge(t, host, `authorized_key: {user: app, key: "file:///tmp/key.pub", key_options: 'command="echo forced"'}`)
	prints(t, host, "ssh -i /tmp/key -o StrictHostKeyChecking=no app@127.0.0.1 true; stat -c '%a %U' ~app/.ssh ~app/.ssh/*", "forced\n700 app\n600 app")

	// The guest shares its kernel, whose settings it can only read.
	converge(t, host, "sysctl: {name: kernel.ostype, value: Linux, sysctl_set: true, reload: false, sysctl_file: /etc/sysctl.d/ours.conf}")
	prints(t, host, "cat /etc/sysctl.d/ours.conf", "kernel.ostype=Linux")
	expect(t, host, "sysctl: {name: no.such, value: 1}", "changed=False failed=True")
}

func TestPasswordsStayOffCommandLines(t *testing.T) {
	host := twin.Open(t, newGuest(t), modules())
	prints(t, host, `for name in useradd usermod chpasswd; do
	printf '#!/bin/sh\necho "$*" >>/tmp/words\nexec /usr/sbin/%s "$@"\n' $name >/usr/local/sbin/$name; chmod +x /usr/local/sbin/$name
done`, "")
	converge(t, host, "user: {name: app, password: '$6$secret$1', password_expire_account_disable: 5}")
	converge(t, host, "user: {name: app, password: '$6$secret$2', password_lock: true}")
	prints(t, host, "grep -c secret /tmp/words; grep -c encrypted /tmp/words; getent shadow app | cut -d: -f2,7", "0\n2\n!$6$secret$2:5")
}

func TestOtherShellsGiveTheSame(t *testing.T) {
	tasks := append(load(t, "commands"), twin.Parse(t, `- {setup: {filter: [dis*, pkg_mgr, service_mgr, fqdn, user*, lo, processor*, virt*, kernel*]}, compare: [ansible_facts]}`)...)
	place := newGuest(t)
	usual := twin.Native(t, place, modules(), tasks)
	for _, name := range []string{"bash", "busybox"} {
		prints(t, twin.Open(t, place, nil), "ln -sf "+name+" /bin/sh", "")
		t.Run(name, func(t *testing.T) { twin.Compare(t, tasks, usual, twin.Native(t, place, modules(), tasks)) })
	}
}

func TestAptWaitsForALockAndPutsThePolicyBack(t *testing.T) {
	host := twin.Open(t, newGuest(t), modules())
	prints(t, host, `echo own >/usr/sbin/policy-rc.d; mkfifo /tmp/locked
python3 -c 'import fcntl, time; f = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(f, fcntl.LOCK_EX); open("/tmp/locked", "w").close(); time.sleep(2)' >/dev/null 2>&1 &
cat /tmp/locked`, "")
	expect(t, host, "apt: {name: hello, policy_rc_d: 101}", "changed=True failed=False")
	prints(t, host, "hello; cat /usr/sbin/policy-rc.d*", "Hello, world!\nown")
}
