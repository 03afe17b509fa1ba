package run

import (
	"path"
	"slices"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// frame says where in the play some tasks are.
type frame struct {
	// canRescue is set inside a block that has a rescue, and isCleaning where tasks run though the play is aborted.
	canRescue, isCleaning bool
	isFree, isImplied     bool
}

type roleUse struct {
	host *host
	// role is a role's key, or the one use of it.
	role any
}

type roleState struct{ hasRun, isEnded, isDone bool }

// list runs tasks in step, and returns the hosts that have come through them all.
func (b *batch) list(tasks []*playbook.Task, hosts []*host, f frame) []*host {
	for _, t := range tasks {
		b.mu.Lock()
		isOver := b.isAborted && !f.isCleaning
		due := those(hosts, func(h *host) bool { return !b.ended[h] && !b.roles[roleUse{h, t.Role}].isEnded })
		if b.mu.Unlock(); isOver || b.stopped() != nil {
			return nil
		} else if len(due) == 0 {
			continue
		}
		ran, passed := setOf(due), setOf(b.one(t, due, f))
		hosts = those(hosts, func(h *host) bool { return passed[h] || !ran[h] })
	}
	return b.present(hosts)
}

func (b *batch) one(t *playbook.Task, hosts []*host, f frame) []*host {
	switch {
	case t.Role != nil && t.Role.Holder == t:
		return b.role(t, hosts, f)
	case t.Action == "":
		return b.block(t, hosts, f)
	}
	first := b.scopeOf(b, hosts[0], t)
	if !first.isSelected() || (!f.isImplied && !b.hasStarted(first)) {
		return hosts
	}
	started := &TaskStarted{Name: first.title(), Action: t.Action, At: t.At, IsHandler: t.IsHandler, IsFree: f.isFree, IsCheck: first.flag("check_mode", b.Check)}
	if t.Action == "meta" {
		return b.meta(t, started, hosts, f)
	}
	b.emit(started)
	outcomes := b.onEach(first, started, hosts, f)
	passed := b.settle(first, hosts, outcomes, f)
	if t.IsInclude() {
		return b.include(t, started, passed, outcomes, f)
	}
	return passed
}

// hasStarted follows --start-at-task.
func (b *batch) hasStarted(s *scope) bool {
	names := []string{s.title(), textOr(s.task.Keys.Get("name"), "")}
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.ContainsFunc(names, func(name string) bool { return isNamed(name, b.StartAt) }) {
		b.StartAt = ""
	}
	return b.StartAt == ""
}

func isNamed(name, pattern string) bool {
	isMatch, _ := path.Match(pattern, name) // A name need not be a valid pattern.
	return isMatch || name == pattern
}

func (b *batch) block(t *playbook.Task, hosts []*host, f frame) []*host {
	// A rescue that the tags leave empty rescues nothing.
	rescues := false
	playbook.Walk(t.Rescue, func(t *playbook.Task) { rescues = rescues || b.scopeOf(b, hosts[0], t).isSelected() })
	inner := f
	inner.canRescue = f.canRescue || rescues
	passed := setOf(b.list(t.Block, hosts, inner))
	if rescues {
		for _, h := range b.list(t.Rescue, those(hosts, func(h *host) bool { return !passed[h] }), f) {
			passed[h] = true
		}
	}
	f.isCleaning = true
	return those(b.list(t.Always, hosts, f), func(h *host) bool { return passed[h] })
}

// role runs one's own tasks where they have not run in this play.
func (b *batch) role(t *playbook.Task, hosts []*host, f frame) []*host {
	b.mu.Lock()
	due := those(hosts, func(h *host) bool { return t.Role.Key == "" || !b.roles[roleUse{h, t.Role.Key}].isDone })
	b.mu.Unlock()
	ran, passed := setOf(due), setOf(b.list(t.Block, due, f))
	b.mu.Lock()
	defer b.mu.Unlock()
	for h := range passed {
		b.roles[roleUse{h, t.Role.Key}] = roleState{isDone: b.roles[roleUse{h, t.Role}].hasRun}
		delete(b.roles, roleUse{h, t.Role})
	}
	return those(hosts, func(h *host) bool { return passed[h] || !ran[h] })
}

// onEach runs a task on the hosts, or on the first for them all.
func (b *batch) onEach(first *scope, started *TaskStarted, hosts []*host, f frame) map[*host]*outcome {
	doers, isOnce := hosts, first.flag("run_once", false) || first.task.Action == "add_host" || first.task.Action == "pause"
	if isOnce && f.isFree && first.task.Action != "add_host" {
		b.stop(value.Errorf(first.task.At, "a task can run once for all hosts only under the strategy linear"))
		return nil
	} else if isOnce {
		doers = hosts[:1]
	}
	throttle := len(doers)
	if n := int(first.number("throttle", 0)); n > 0 {
		throttle = n
	}
	var running sync.WaitGroup
	all, turns := make([]*outcome, len(doers)), make(chan struct{}, throttle)
	for i, h := range doers {
		turns <- struct{}{}
		b.forks <- struct{}{}
		job := &job{scope: first, started: started, learners: []*host{h}, leaveFork: sync.OnceFunc(func() { <-b.forks })}
		if isOnce {
			job.learners = hosts
		}
		running.Go(func() {
			defer func() { <-turns }()
			defer job.leaveFork()
			if i > 0 {
				job.scope = b.scopeOf(b, h, first.task)
			}
			if b.stopped() == nil {
				all[i] = job.run()
			}
		})
	}
	running.Wait()
	outcomes := map[*host]*outcome{}
	for i, h := range hosts {
		outcomes[h] = all[min(i, len(all)-1)]
	}
	return outcomes
}

// settle counts the outcomes, and returns the hosts that go on.
func (b *batch) settle(first *scope, hosts []*host, outcomes map[*host]*outcome, f frame) []*host {
	isFatal, anyLost := first.flag("any_errors_fatal", b.AnyErrorsFatal) && !f.isFree, false
	var passed []*host
	for _, h := range hosts {
		o := outcomes[h]
		if o == nil {
			continue
		}
		if o.Status == Failed && !o.IsIgnored && f.canRescue {
			h.remember("ansible_failed_result", o.whole)
			h.remember("ansible_failed_task", value.NewDict("name", textOr(first.task.Keys.Get("name"), ""), "action", first.task.Written))
		}
		if b.count(h, first.task, o, f) {
			passed = append(passed, h)
		} else {
			anyLost = true
		}
		if o.Status == Changed && o.Host == h.name {
			b.stop(b.notify(h, first.task, o.notify))
		}
	}
	if !anyLost {
		return passed
	} else if isFatal && f.canRescue {
		return nil
	}
	b.mu.Lock()
	failed := len(those(b.hosts, func(h *host) bool { return h.hasFailed }))
	aborts := !b.isAborted && (isFatal || float64(failed*100) > b.tolerated*float64(len(b.hosts)))
	b.isAborted = b.isAborted || aborts
	if b.mu.Unlock(); aborts {
		b.emit(Aborted{})
	}
	return passed
}

func (b *batch) count(h *host, t *playbook.Task, o *outcome, f frame) (goesOn bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tally := &h.tally
	// What ran once counts for the host that ran it.
	if o.Host != h.name {
		tally = &Tally{}
	}
	if state := b.roles[roleUse{h, t.Role}]; t.Role != nil && o.Status != Skipped && o.Host == h.name {
		state.hasRun = true
		b.roles[roleUse{h, t.Role}] = state
	}
	switch {
	case o.Status == Skipped:
		tally.Skipped++
		return true
	case o.IsIgnored:
		tally.Ignored++
	case o.Status == Unreachable:
		tally.Unreachable++
		if o.Host == h.name {
			h.isUnreachable, b.ended[h], h.tally.Task, h.tally.Why = true, true, o.Task.Name, o.why
		}
		return o.Host != h.name
	case o.Status == Failed && f.canRescue:
		tally.Rescued++
		return false
	case o.Status == Failed:
		tally.Failed++
		h.hasFailed, h.tally.IsUnfinished, tally.Task, tally.Why = true, o.Host != h.name, o.Task.Name, o.why
		return false
	case t.IsInclude():
		return true
	}
	if tally.OK++; o.HasChanged {
		tally.Changed++
	}
	return true
}
