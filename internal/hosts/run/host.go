package run

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// host is what a run knows of one.
type host struct {
	name string
	// These are under the run's mutex.
	tally                    Tally
	hasFailed, isUnreachable bool

	mu    sync.Mutex
	known knowledge
}

// knowledge is replaced and never changed, since other hosts' templates may be reading it.
type knowledge struct {
	// facts is ansible_facts, and injected has them under their modules' names for them.
	facts, injected *value.Dict
	// included is from include_vars, and set from set_fact and register.
	included, set *value.Dict
	isGathered    bool
}

func (r *Run) host(name string) *host {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hosts[name] == nil {
		r.hosts[name] = &host{name: name, tally: Tally{Host: name}}
	}
	return r.hosts[name]
}

func (h *host) knows() knowledge {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.known
}

func (h *host) learn(change func(*knowledge)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.known)
}

func (h *host) remember(name string, v any) {
	h.learn(func(k *knowledge) { k.set = k.set.Clone().Set(name, v) })
}

// steering matches the variables that say where and how a task runs, which no host may choose.
var steering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(ansible_((ssh|become|sudo|su|doas|shell)(_.*)?|connection|host|port|user|password|private_key_file|executable|host_key_checking|timeout|.*_interpreter|facts)|hostvars|groups|omit)$`)
})

func (k *knowledge) addFacts(found *value.Dict) {
	k.facts, k.injected = k.facts.Clone(), k.injected.Clone()
	for key, v := range found.All() {
		name := value.Str(key)
		if !steering().MatchString(name) || strings.HasPrefix(name, "ansible_ssh_host_key_") && strings.Contains(name, "_public") {
			k.injected.Set(name, v)
		}
		if name != "ansible_local" {
			name = strings.TrimPrefix(name, "ansible_")
		}
		k.facts.Set(name, v)
	}
}

func namesOf(hosts []*host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.name
	}
	return names
}

// those returns the hosts that pass, in their order.
func those(hosts []*host, pass func(*host) bool) []*host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !pass(h) })
}

func setOf(hosts ...[]*host) map[*host]bool {
	set := map[*host]bool{}
	for _, h := range slices.Concat(hosts...) {
		set[h] = true
	}
	return set
}

// standing leaves out those that have failed or cannot be reached.
func (r *Run) standing(hosts []*host) []*host {
	r.mu.Lock()
	defer r.mu.Unlock()
	return those(hosts, func(h *host) bool { return !h.hasFailed && !h.isUnreachable })
}
