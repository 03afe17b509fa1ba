package system

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func timezoneModule() *module.Module {
	return &module.Module{
		Names: []string{"timezone", "community.general.timezone", "community.general.system.timezone"}, Run: runTimezone,
		Params: []module.Param{{Name: "name", Required: true}},
	}
}

// zoneScript prints the host's zone. A copy has no name, so it is compared with the one that is wanted.
const zoneScript = `
[ -d /proc/sys ] || exit 99
[ -f "/usr/share/zoneinfo/$1" ] || exit 98
if [ -L /etc/localtime ]; then _zone=$(readlink /etc/localtime); printf %s "${_zone##*zoneinfo/}"
elif [ ! -e /etc/localtime ]; then printf UTC
elif cmp -s /etc/localtime "/usr/share/zoneinfo/$1"; then printf %s "$1"
else printf n/a; fi
`

const setZoneScript = prelude + `
if [ -d /run/systemd/system ] && timedatectl >/dev/null 2>&1; then
	timedatectl --no-ask-password set-timezone "$1" || exit
else
	ln -sf "/usr/share/zoneinfo/$1" /etc/localtime.$$ && mv -f /etc/localtime.$$ /etc/localtime || exit
fi
if [ -f /etc/timezone ] && [ "$(cat /etc/timezone)" != "$1" ]; then
	cp -p /etc/timezone /etc/timezone.$$ && printf '%s\n' "$1" >/etc/timezone.$$ && mv -f /etc/timezone.$$ /etc/timezone
fi
`

func runTimezone(c *module.Call) (*value.Dict, error) {
	name := c.String("name")
	if !fs.ValidPath(name) || plainNames(name) != nil || strings.Contains(name, ".") {
		return nil, fmt.Errorf("%q is no name of a time zone", name)
	}
	out, err := c.Try(zoneScript, name)
	switch {
	case err != nil:
		return nil, err
	case out.Status == 99:
		return nil, notNative("timezone on a host that is not Linux")
	case out.Status != 0:
		return nil, fmt.Errorf("the host has no time zone %s: check the name, and that tzdata is installed", name)
	}
	result := value.NewDict("changed", out.Stdout != name, "diff", value.NewDict("before", value.NewDict("name", out.Stdout), "after", value.NewDict("name", name)))
	if out.Stdout != name && !c.Check {
		if _, err := c.Must(setZoneScript, name); err != nil {
			return nil, err
		}
	}
	return result, nil
}
