package run

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// batch is a play on the hosts that go through it together.
type batch struct {
	*Run
	play *playbook.Play
	name string
	// all are in the inventory's order, and hosts in the play's.
	all, hosts []*host
	prompted   *value.Dict
	// tolerated is max_fail_percentage.
	tolerated float64

	// These are under the run's mutex. A host has ended if it cannot be reached, or by meta.
	ended              map[*host]bool
	isAborted, isEnded bool
	notified           map[notice]bool
	roles              map[roleUse]roleState
}

func (b *batch) answers() *value.Dict {
	if b == nil {
		return nil
	}
	return b.prompted
}

func (b *batch) present(hosts []*host) []*host {
	b.mu.Lock()
	defer b.mu.Unlock()
	return those(hosts, func(h *host) bool { return !b.ended[h] })
}

// hostsOf returns a play's, and its pattern.
func (s *scope) hostsOf() (hosts []*host, pattern string, unmatched []string) {
	var parts []string
	for _, part := range playbook.Listed(s.resolve("hosts", s.task.Keys.Get("hosts"))) {
		parts = append(parts, value.Str(part))
	}
	if pattern = strings.Join(parts, ","); s.problem != nil {
		return nil, pattern, nil
	}
	listed, unmatched, err := s.Hosts.Hosts(parts...)
	s.problem = err
	for _, h := range listed {
		if s.Only == nil || slices.Contains(s.Only, h.Name) {
			hosts = append(hosts, s.Run.host(h.Name))
		}
	}
	return hosts, pattern, unmatched
}

func (s *scope) inOrder(hosts []*host) []*host {
	hosts = slices.Clone(hosts)
	order, isReversed := strings.CutPrefix(textOr(s.keyword("order"), "inventory"), "reverse_")
	switch order {
	case "inventory":
	case "sorted":
		slices.SortFunc(hosts, func(a, b *host) int { return cmp.Compare(a.name, b.name) })
	case "shuffle":
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		s.problem = fmt.Errorf("there is no order %q", order)
	}
	if isReversed {
		slices.Reverse(hosts)
	}
	return hosts
}

// batchesOf follows serial, whose last size holds for the rest.
func (s *scope) batchesOf(hosts []*host) (batches [][]*host) {
	hosts = s.inOrder(hosts)
	sizes, total := playbook.Listed(s.keyword("serial")), len(hosts)
	for i := 0; len(hosts) > 0; i++ {
		size := 0
		if len(sizes) > 0 {
			text, isShare := strings.CutSuffix(value.Str(sizes[min(i, len(sizes)-1)]), "%")
			n, err := strconv.ParseFloat(text, 64)
			if size = int(n); err != nil {
				s.problem = fmt.Errorf("serial must be a number or a percentage, and not %q", text)
			} else if isShare {
				size = max(int(n*float64(total)/100), 1)
			}
		}
		if size <= 0 || size > len(hosts) {
			size = len(hosts)
		}
		batches, hosts = append(batches, hosts[:size]), hosts[size:]
	}
	return batches
}

func (s *scope) playName(pattern string) string {
	if s.task.Keys.Get("name") == nil {
		return s.secrets.maskCopies(pattern)
	}
	return s.title()
}

// play reports whether the next one may run.
func (r *Run) play(p *playbook.Play) bool {
	if err := r.Hosts.AddVarsFolder(p.Dir, true); err != nil {
		r.stop(err)
		return false
	}
	prompted := r.prompt(p)
	s := r.scopeOf(nil, nil, p.Root)
	s.layers = slices.Insert(s.layers, min(r.Extra.Len(), 1), prompted)
	all, pattern, unmatched := s.hostsOf()
	batches, tolerated, strategy := s.batchesOf(all), s.number("max_fail_percentage", 100), s.strategy()
	// A file of variables that cannot be read stops the play before it begins.
	for _, h := range all {
		s.problem = cmp.Or(s.problem, r.scopeOf(nil, h, nil).problem)
	}
	if r.stop(s.placedProblem()); r.stopped() != nil {
		r.leave(all)
		return false
	}
	for _, part := range unmatched {
		r.warn("Could not match supplied host pattern, ignoring: %s", part)
	}
	name := s.playName(pattern)
	if len(all) == 0 {
		r.emit(PlayStarted{Name: name})
	}
	for i, hosts := range batches {
		b := &batch{
			Run: r, play: p, name: name, all: all, hosts: hosts, prompted: prompted, tolerated: tolerated,
			ended: map[*host]bool{}, notified: map[notice]bool{}, roles: map[roleUse]roleState{},
		}
		before := r.standing(hosts)
		r.emit(PlayStarted{Name: name, Hosts: namesOf(hosts), IsCheck: r.Check})
		b.run(before, strategy != "linear")
		// A whole batch that fails is a reason not to touch the next.
		if b.isAborted || r.stopped() != nil || (len(before) == len(hosts) && len(r.standing(hosts)) == 0) {
			r.leave(slices.Concat(batches[i:]...))
			return false
		} else if b.isEnded {
			break
		}
	}
	return true
}

func (s *scope) placedProblem() error {
	if _, isPlaced := s.problem.(*value.Error); isPlaced || s.problem == nil { //nolint:errorlint // One that is wrapped needs the task's place too.
		return s.problem
	}
	return value.Errorf(s.task.At, "%s", s.problem)
}

func (s *scope) strategy() string {
	strategy := playbook.ShortName(textOr(s.keyword("strategy"), "linear"))
	if strategy != "linear" && strategy != "free" && strategy != "host_pinned" {
		s.problem = cmp.Or(s.problem, fmt.Errorf("Cairn has the strategies linear and free, and not %s", strategy)) //nolint:staticcheck // It is a name.
	} else if strategy != "linear" && (s.task.Keys.Has("max_fail_percentage") || s.flag("any_errors_fatal", false)) {
		s.problem = cmp.Or(s.problem, fmt.Errorf("hosts do not keep step under the strategy %s, so one's failure cannot stop the others. Use linear", strategy))
	}
	return strategy
}

func (b *batch) run(hosts []*host, isFree bool) {
	if !isFree {
		b.stages(hosts, frame{})
		return
	}
	var running sync.WaitGroup
	for _, h := range hosts {
		running.Go(func() { b.stages([]*host{h}, frame{isFree: true}) })
	}
	running.Wait()
}

func (b *batch) stages(hosts []*host, f frame) {
	alive := b.gather(hosts, f)
	forced := f
	forced.isCleaning = b.scopeOf(nil, nil, b.play.Root).flag("force_handlers", b.ForceHandlers)
	for _, stage := range b.play.Stages {
		if alive = b.list(stage, alive, f); forced.isCleaning {
			b.flush(b.present(hosts), forced)
			alive = b.standing(alive)
		} else {
			alive = b.flush(alive, f)
		}
	}
}

func (b *batch) gather(hosts []*host, f frame) []*host {
	root := b.play.Root
	s := b.scopeOf(b, nil, root)
	if !s.flag("gather_facts", b.Gathering != "explicit") {
		b.stop(s.placedProblem())
		return hosts
	}
	args := value.NewDict()
	for _, name := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if root.Keys.Get(name) != nil {
			args.Set(name, root.Keys.Get(name))
		}
	}
	unknown := those(hosts, func(h *host) bool { return b.Gathering != "smart" || !h.knows().isGathered })
	f.isImplied = true
	asked, answered := setOf(unknown), setOf(b.list([]*playbook.Task{root.Implied("Gathering Facts", "setup", args, "tags", "always")}, unknown, f))
	return those(hosts, func(h *host) bool { return answered[h] || !asked[h] })
}
