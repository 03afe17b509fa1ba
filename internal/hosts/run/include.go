package run

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// inclusion is what one item of an include asks for.
type inclusion struct {
	args, loopVariables *value.Dict
	label               string
	key                 string
	hosts               []*host
}

// include runs each file or role for the hosts that ask for it. Each host keeps its own order.
func (b *batch) include(t *playbook.Task, started *TaskStarted, hosts []*host, outcomes map[*host]*outcome, f frame) []*host {
	var groups []*inclusion
	byKey := map[string][]int{}
	// What is included once is for the first host alone.
	for _, h := range those(hosts, func(h *host) bool { return outcomes[h].Host == h.name }) {
		next := 0
		for _, asked := range outcomes[h].inclusions {
			i, _ := slices.BinarySearch(byKey[asked.key], next)
			if i == len(byKey[asked.key]) {
				byKey[asked.key], groups = append(byKey[asked.key], len(groups)), append(groups, &asked)
			}
			next = byKey[asked.key][i] + 1
			groups[next-1].hosts = append(groups[next-1].hosts, h)
		}
	}
	lost := map[*host]bool{}
	holders := make([]*playbook.Task, len(groups))
	for i, g := range groups {
		holder, name, err := b.loader.Include(t, g.args, g.loopVariables)
		if err == nil {
			holders[i] = holder
			b.emit(Included{Name: b.secrets.maskCopies(name), Item: g.label, IsItem: t.Loop != nil, Hosts: namesOf(g.hosts)})
			b.mu.Lock()
			for _, h := range g.hosts {
				h.tally.OK++
			}
			b.mu.Unlock()
			continue
		}
		failures := map[*host]*outcome{}
		for _, h := range g.hosts {
			j := &job{scope: b.scopeOf(b, h, t), started: started}
			o := j.judge(failure(err))
			o.IsIgnored = false
			failures[h], lost[h] = j.conclude(o), true
		}
		b.settle(b.scopeOf(b, g.hosts[0], t), g.hosts, failures, f)
	}
	for i, g := range groups {
		if due := those(g.hosts, func(h *host) bool { return !lost[h] }); holders[i] != nil {
			passed := setOf(b.list(holders[i:i+1], due, f))
			for _, h := range due {
				lost[h] = !passed[h]
			}
		}
	}
	return those(hosts, func(h *host) bool { return !lost[h] })
}
