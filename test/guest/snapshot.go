//go:build peers && linux

package guest

import (
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// snapshotScript leaves out what differs between any two guests: times, logs, caches, the test's key, and Ansible's own folders.
const snapshotScript = `
walk() {
	find /etc /home /opt /root /srv /usr/local /var/spool /var/www /var/lib/systemd/linger \
		\( -name .ansible -o -name .ansible_async -o -name __pycache__ -o -path /srv/packages -o -path '/etc/*-' \
		-o -path /etc/ld.so.cache -o -path /etc/.pwd.lock \) -prune -o "$@" 2>/dev/null
}
{
	walk -printf 'file %p %y %m %u:%g %l\n'
	walk -type f ! -name authorized_keys ! -path /etc/shadow -exec md5sum {} + | sed -E 's/^([^ ]*)  (.*)/file \2 content \1/'
	walk -type f -name authorized_keys -exec grep -Hv ' guest-key$' {} + | sed 's/^/key /'
	sed 's/^/user /' /etc/passwd
	cut -d: -f1,2,4- /etc/shadow | sed 's/^/shadow /'
	sed 's/^/group /' /etc/group
	dpkg-query -W -f 'package ${Package} ${Version} ${Status}\n'
	systemctl list-unit-files --no-legend --type=service,timer,socket | awk '{ print "unit", $1, $2 }'
	systemctl list-units --no-legend --plain --type=service --state=active,failed | awk '$1 !~ /^(user|systemd-(timedated|hostnamed))/ { print "service", $1, $3 }'
} | sort`

// Snapshot returns sorted lines that describe the files, users, packages and services. Twins that were treated alike have the same.
func (g *Guest) Snapshot() string {
	g.t.Helper()
	return g.Run(snapshotScript)
}

// Difference returns the lines that only one of two snapshots has, or nothing.
func Difference(a, b string) string {
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: strings.SplitAfter(a, "\n"), B: strings.SplitAfter(b, "\n")}) // A buffer takes every write.
	return diff
}
