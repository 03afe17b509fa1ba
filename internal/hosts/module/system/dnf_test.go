//go:build unix

package system

import (
	"errors"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// The stand-ins keep an empty file for each package.
const (
	rpmStandIn = `#!/bin/sh
for last do :; done
if [ "$1" = -qa ]; then ls ~/installed; else [ -e ~/installed/"$last" ]; fi
`
	dnfStandIn = `#!/bin/sh
echo "$*" >~/words
for last do :; done
case $* in
*nope) echo 'Error: Unable to find a match: nope' >&2; exit 1 ;;
*upgrade*) echo 'Nothing to do.' ;;
*--assumeno*old-1) printf 'Dependencies resolved.\nDowngrading:\n'; echo 'Operation aborted.' >&2; exit 1 ;;
*--assumeno*) echo 'Operation aborted.' >&2; exit 1 ;;
*install*) touch ~/installed/"$last" ;;
*remove*) rm ~/installed/"$last" ;;
esac
`
)

func TestDnfAgainstAStandIn(t *testing.T) {
	l := newLocal(t)
	l.write("bin/rpm", rpmStandIn)
	l.write("bin/dnf", dnfStandIn)
	l.write("installed/base", "")
	l.expect(`{dnf: {name: tree}, check_mode: true}`, "changed", true)
	l.expect(`package: {use: dnf, name: [base, tree], enablerepo: epel, disablerepo: "*"}`, "changed", true, "results", value.NewList("Installed: tree"))
	l.holds("words", "--setopt=localpkg_gpgcheck=True --disablerepo=* --enablerepo=epel --assumeyes install tree\n")
	l.expect(`yum: {name: tree}`, "changed", false)
	l.expect(`dnf: {name: tree, state: latest}`, "changed", false)
	l.expect(`dnf: {name: nope}`, "msg", "Unable to find a match")
	l.expect(`dnf: {name: "nope,tree", state: absent}`, "results", value.NewList("Removed: tree"))
	l.holds("words", "--setopt=localpkg_gpgcheck=True --assumeyes remove --setopt=clean_requirements_on_remove=False tree\n")
	for _, task := range []string{"dnf: {name: old-1}", "package: {use: pacman, name: a}", "package: {use: dnf, name: a, purge: true}", "service: {use: openrc, name: a}"} {
		if _, err := l.try(task); !errors.Is(err, module.ErrNotNative) {
			t.Errorf("%s: %v", task, err)
		}
	}
}
