package system

import (
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

type dpkgPackage struct {
	version, status string
	automatic       bool
}

func (p dpkgPackage) installed() bool {
	return p.status == "installed" || strings.HasPrefix(p.status, "triggers-")
}

type dpkgState struct {
	architecture   string
	now, cacheTime int
	// packages are under name:architecture, with the host's own for those that fit all.
	packages map[string]dpkgPackage
	provided map[string]bool
}

const cacheTimeScript = `
_stamp=/var/lib/apt/periodic/update-success-stamp
[ -e $_stamp ] || _stamp=/var/lib/apt/lists
stat -c %Y $_stamp 2>/dev/null || echo 0
`

const dpkgScript = prelude + `
command -v apt-get >/dev/null || { echo 'the host has no apt-get' >&2; exit 1; }
dpkg --print-architecture; date +%s` + cacheTimeScript + `
printf '\036'; cat /var/lib/apt/extended_states 2>/dev/null
printf '\036'; exec dpkg-query -Wf '${Package}\t${Architecture}\t${Version}\t${db:Status-Status}\t${Provides}\n'
`

func readDpkg(c *module.Call) (dpkgState, error) {
	s := dpkgState{packages: map[string]dpkgPackage{}, provided: map[string]bool{}}
	output, err := c.Must(dpkgScript)
	if err != nil {
		return s, err
	}
	part := parts(output, 3)
	if _, err := fmt.Sscan(part[0], &s.architecture, &s.now, &s.cacheTime); err != nil {
		return s, fmt.Errorf("reading the state of dpkg: %w", err)
	}
	automatic := map[string]bool{}
	for stanza := range strings.SplitSeq(part[1], "\n\n") {
		if words := strings.Fields(stanza); len(words) >= 6 && words[5] == "1" {
			automatic[words[1]+":"+words[3]] = true
		}
	}
	for _, line := range lines(part[2]) {
		if fields := strings.Split(line, "\t"); len(fields) == 5 && fields[3] != "not-installed" {
			key := s.key(fields[0] + ":" + fields[1])
			s.packages[key] = dpkgPackage{fields[2], fields[3], automatic[key]}
			for provided := range strings.SplitSeq(fields[4], ", ") {
				name, _, _ := strings.Cut(provided, " ")
				s.provided[name] = s.provided[name] || s.packages[key].installed()
			}
		}
	}
	return s, nil
}

func (s dpkgState) key(name string) string {
	name, architecture, _ := strings.Cut(name, ":")
	if architecture == "" || architecture == "all" || architecture == "any" {
		architecture = s.architecture
	}
	return name + ":" + architecture
}

func (s dpkgState) find(name string) dpkgPackage { return s.packages[s.key(name)] }
