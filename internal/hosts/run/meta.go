package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const metaActions = "clear_facts clear_host_errors end_batch end_host end_play end_role flush_handlers noop reset_connection"

func checkMeta(t *playbook.Task, action string) error {
	switch {
	case !slices.Contains(strings.Fields(metaActions), action):
		return fmt.Errorf("meta cannot do %q here. It does %s", action, strings.ReplaceAll(metaActions, " ", ", "))
	case (action == "end_role" && t.Role == nil) || (t.IsHandler && (action == "end_role" || action == "flush_handlers")):
		return fmt.Errorf("%s cannot be used in this place", action)
	}
	return nil
}

// meta counts for nothing in the recap.
func (b *batch) meta(t *playbook.Task, started *TaskStarted, hosts []*host, f frame) []*host {
	b.emit(started)
	var due []*host
	action := ""
	for i, h := range hosts {
		s := b.scopeOf(b, h, t)
		action = strings.TrimSpace(textOr(s.resolve("meta", t.FreeForm), ""))
		unmet, err := s.holds(conditions(t))
		if s.problem == nil && err == nil {
			err = checkMeta(t, action)
		}
		if s.problem == nil {
			s.problem = err
		}
		if b.stop(s.placedProblem()); s.problem != nil {
			return nil
		} else if unmet == nil {
			due = append(due, h)
		} else {
			b.emit(Result{Task: started, Host: h.name, Status: Skipped, Values: value.NewDict("changed", false)})
		}
		// The first host decides what concerns them all.
		if i == 0 && slices.Contains([]string{"end_play", "end_batch", "clear_host_errors", "clear_facts", "noop"}, action) {
			if unmet == nil {
				due = hosts
			}
			break
		}
	}
	if action == "flush_handlers" {
		ran, passed := setOf(due), setOf(b.flush(due, f))
		return those(hosts, func(h *host) bool { return passed[h] || !ran[h] })
	}
	for _, h := range due {
		b.metaOn(h, t, action)
	}
	return hosts
}

func (b *batch) metaOn(h *host, t *playbook.Task, action string) {
	switch action {
	case "reset_connection":
		b.disconnect(func(key connectionKey) bool { return key.host == h.name })
	case "clear_facts":
		h.learn(func(k *knowledge) { k.facts, k.injected, k.isGathered = nil, nil, false })
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch action {
	case "end_host":
		b.ended[h] = true
	case "end_role":
		b.roles[roleUse{h, t.Role}] = roleState{hasRun: true, isEnded: true}
	case "end_play", "end_batch":
		if b.isEnded = action == "end_play"; !b.ended[h] {
			for _, other := range b.hosts {
				b.ended[other] = true
			}
		}
	case "clear_host_errors":
		for _, other := range b.all {
			other.hasFailed, other.isUnreachable, other.tally.Task, other.tally.Why = false, false, "", ""
		}
	}
}
