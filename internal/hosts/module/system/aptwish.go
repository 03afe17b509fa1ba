package system

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// wish is a package with a pattern of versions, or with the lowest.
type wish struct {
	name, version string
	orLater       bool
}

func globMatches(pattern, text string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), text) // A broken pattern matches nothing.
	return matches
}

// expand replaces each pattern of names, since apt-get would also try it as a regular expression.
func (a *apt) expand(specs []string) (wishes []wish, err error) {
	var known []string
	for _, spec := range specs {
		name, version, _ := strings.Cut(spec, "=")
		name, orLater := strings.CutSuffix(name, ">")
		if strings.Contains(version, "=") {
			return nil, fmt.Errorf("invalid package spec: %s", spec)
		}
		if !strings.ContainsAny(name, "*?[") {
			wishes = append(wishes, wish{name, version, orLater})
			continue
		} else if strings.Contains(name, ":") {
			return nil, fmt.Errorf("the pattern %s has an architecture, which only a whole name may have", name)
		}
		if known == nil {
			out, err := tool(a.Call, "apt-cache", "pkgnames")
			if err != nil {
				return nil, err
			}
			known = slices.Sorted(slices.Values(lines(out.Stdout)))
		}
		count := len(wishes)
		for _, candidate := range known {
			if globMatches(name, candidate) {
				wishes = append(wishes, wish{candidate, version, orLater})
			}
		}
		if len(wishes) == count {
			return nil, fmt.Errorf("No package(s) matching '%s' available", name) //nolint:staticcheck // Playbooks match on it.
		}
	}
	return wishes, nil
}

func (a *apt) fits(w wish, version string) (bool, error) {
	if version == "" || !w.orLater {
		return version != "" && (w.version == "" || globMatches(w.version, version)), nil
	}
	out, err := ask(a.Call, "dpkg", "--compare-versions", "--", version, "ge", w.version)
	if err == nil && out.Status > 1 {
		err = complaint("dpkg", out)
	}
	return out.Status == 0, err
}

// offer is what apt could install of a package. One without versions is virtual.
type offer struct {
	candidate string
	versions  []string
}

func (a *apt) offers(wishes []wish) (map[string]*offer, error) {
	words := slices.Concat([]string{"apt-cache"}, a.releaseOption(), []string{"policy", "--"})
	for _, w := range wishes {
		words = append(words, w.name)
	}
	out, err := tool(a.Call, words...)
	offers, current := map[string]*offer{}, &offer{}
	for _, line := range lines(out.Stdout) {
		switch fields := strings.Fields(strings.Replace(line, "***", "", 1)); {
		case line[0] != ' ':
			current = &offer{}
			offers[a.key(strings.TrimSuffix(line, ":"))] = current
		case len(fields) != 2:
		case fields[0] == "Candidate:" && fields[1] != "(none)":
			current.candidate = fields[1]
		case !strings.HasSuffix(fields[0], ":"):
			if _, err := strconv.Atoi(fields[1]); err == nil {
				current.versions = append(current.versions, fields[0])
			}
		}
	}
	return offers, err
}

// needed returns what apt-get must be given. It asks apt only about what dpkg's list leaves open, since loading apt's cache is slow.
func (a *apt) needed(wishes []wish) (specs []string, err error) {
	var open []wish
	for _, w := range wishes {
		p := a.find(w.name)
		if fits, err := a.fits(w, p.version); err != nil {
			return nil, err
		} else if p.installed() && (!fits || a.String("state") == "latest") || !p.installed() && !a.Bool("only_upgrade") {
			open = append(open, w)
		}
	}
	if open == nil {
		return nil, nil
	}
	offers, err := a.offers(open)
	if err != nil {
		return nil, err
	}
	for _, w := range open {
		o, p := offers[a.key(w.name)], a.find(w.name)
		switch {
		case o == nil || o.versions == nil && o.candidate == "" && w.version != "":
			return nil, fmt.Errorf("No package matching '%s' is available", w.name) //nolint:staticcheck // Playbooks match on it.
		case o.candidate == "" && a.provided[w.name] && a.String("state") != "latest":
		case w.version == "":
			if !p.installed() || p.version != o.candidate {
				specs = append(specs, w.name)
			}
		default:
			version, err := a.best(w, o)
			if err != nil {
				return nil, err
			} else if !p.installed() || p.version != version {
				specs = append(specs, w.name+"="+version)
			}
		}
	}
	return specs, nil
}

// best prefers the version that the host's pins do, and then the highest.
func (a *apt) best(w wish, o *offer) (string, error) {
	for _, version := range append([]string{o.candidate}, o.versions...) {
		if fits, err := a.fits(w, version); err != nil || fits {
			return version, err
		}
	}
	return "", fmt.Errorf("no available installation candidate for %s%s%s", w.name, map[bool]string{true: ">=", false: "="}[w.orLater], w.version)
}
