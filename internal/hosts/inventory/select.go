package inventory

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// Hosts gives those that a pattern, or a play's list of patterns, selects within the limit.
// It also gives the parts of the pattern and of the limit that name nothing.
func (inv *Inventory) Hosts(patterns ...string) (hosts []*Host, unmatched []string, err error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	s := selection{Inventory: inv}
	if hosts, err = s.byPatterns(patterns); err != nil || inv.limit == nil {
		return hosts, s.unmatched, err
	}
	allowed, err := s.byTerms(inv.limit)
	return keep(hosts, allowed, true), s.unmatched, err
}

// AllHosts is Hosts without the limit.
func (inv *Inventory) AllHosts(patterns ...string) (hosts []*Host, unmatched []string, err error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	s := selection{Inventory: inv}
	hosts, err = s.byPatterns(patterns)
	return hosts, s.unmatched, err
}

// Limit narrows what Hosts gives from now on. A part @FILE stands for that file's lines. The empty pattern lifts the limit.
func (inv *Inventory) Limit(pattern string) error {
	var parts []string
	written := splitPattern(pattern)
	if strings.HasPrefix(pattern, "@") && !strings.Contains(pattern, ",") && isFile(localpath.From(inv.options.Dir, pattern[1:])) {
		written = []string{pattern} // A path may have spaces, or a drive's colon.
	}
	for _, part := range written {
		if part[0] != '@' {
			parts = append(parts, part)
			continue
		}
		content, err := text.ReadFile(localpath.From(inv.options.Dir, part[1:]), yamlfile.MaxSize)
		if err != nil {
			return fmt.Errorf("cannot read the limit: %w", err)
		}
		for line := range strings.Lines(strings.ReplaceAll(string(content), "\r", "\n")) {
			if line = strings.TrimSpace(line); line != "" {
				parts = append(parts, line)
			}
		}
	}
	if pattern != "" && parts == nil {
		return fmt.Errorf("the limit %q names no host", pattern) // Ansible would run on all of them.
	}
	terms, err := parseTerms(parts)
	if err != nil {
		return err
	}
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	inv.limit = terms
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

type selection struct {
	*Inventory
	unmatched []string
}

func (s *selection) byPatterns(patterns []string) ([]*Host, error) {
	var parts []string
	for _, pattern := range patterns {
		parts = append(parts, splitPattern(pattern)...)
	}
	terms, err := parseTerms(parts)
	if err != nil || terms == nil {
		return nil, err
	}
	return s.byTerms(terms)
}

// byTerms joins the plain terms, or else starts from all. The others narrow that, wherever they stand.
func (s *selection) byTerms(terms []term) ([]*Host, error) {
	var joined, excluded []*Host
	var required [][]*Host
	if !slices.ContainsFunc(terms, func(t term) bool { return t.operator == "" }) {
		joined = slices.Clone(s.membersOf(s.all))
	}
	for _, t := range terms {
		switch hosts, err := s.byTerm(t); {
		case err != nil:
			return nil, err
		case t.operator == "&":
			required = append(required, hosts)
		case t.operator == "!":
			excluded = append(excluded, hosts...)
		default:
			joined = append(joined, hosts...)
		}
	}
	for _, hosts := range required {
		joined = keep(joined, hosts, true)
	}
	return distinct(keep(joined, excluded, false)), nil
}

func (s *selection) byTerm(t term) (hosts []*Host, err error) {
	if h := s.hostNamed[t.written]; h != nil {
		return []*Host{h}, nil
	}
	hosts, isKnown := s.byName(t.expression)
	if t.matches != nil {
		if hosts, isKnown, err = s.byMatch(t.matches); err != nil {
			return nil, fmt.Errorf("the host pattern %s: %w", t.written, err)
		}
	}
	if !isKnown {
		s.unmatched = append(s.unmatched, t.expression)
	}
	if t.subscript == nil || len(hosts) == 0 {
		return hosts, nil
	}
	chosen, isInRange := t.subscript.apply(hosts)
	if !isInRange {
		return nil, fmt.Errorf("the host pattern %s is out of range: %s has %d hosts", t.written, t.expression, len(hosts))
	}
	return chosen, nil
}

func (s *selection) byName(name string) (hosts []*Host, isKnown bool) {
	if g := s.groupNamed[name]; g != nil {
		hosts, isKnown = slices.Clip(s.membersOf(g)), true
	}
	if !isKnown || strings.Contains(name, ".") || (len(hosts) == 0 && isLocal(name)) {
		if h := s.findHost(name); h != nil {
			return append(hosts, h), true
		}
	}
	return hosts, isKnown
}

func (s *selection) byMatch(matches func(string) (bool, error)) (hosts []*Host, isKnown bool, err error) {
	for _, g := range s.groups {
		if isMatch, err := matches(g.name); err != nil {
			return nil, false, err
		} else if isMatch {
			hosts, isKnown = append(hosts, s.membersOf(g)...), true
		}
	}
	for _, h := range s.hosts {
		if isMatch, err := matches(h.Name); err != nil {
			return nil, false, err
		} else if isMatch {
			hosts, isKnown = append(hosts, h), true
		}
	}
	return hosts, isKnown, nil
}

// keep leaves in hosts those that are among others, or those that are not.
func keep(hosts, others []*Host, areAmong bool) []*Host {
	among := make(map[*Host]bool, len(others))
	for _, h := range others {
		among[h] = true
	}
	return slices.DeleteFunc(hosts, func(h *Host) bool { return among[h] != areAmong })
}

// distinct gives the first of each.
func distinct(hosts []*Host) (kept []*Host) {
	seen := make(map[*Host]bool, len(hosts))
	for _, h := range hosts {
		if !seen[h] {
			seen[h], kept = true, append(kept, h)
		}
	}
	return kept
}
