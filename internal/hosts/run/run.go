// Package run carries playbooks out on hosts. It prints nothing, and emits events.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/ansiblecfg"
	"github.com/cairn-iac/cairn/internal/hosts/fallback"
	"github.com/cairn-iac/cairn/internal/hosts/inventory"
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/facts"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/module/system"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
)

// Options are the settings, with the command line's in the place of those that it gives.
type Options struct {
	ansiblecfg.Config
	Dir     string
	Environ []string

	Hosts *inventory.Inventory
	Vault *vault.Keyring
	Extra *value.Dict
	// Limit is only shown to templates. Only, unless nil, names the hosts that may run.
	Limit    string
	Only     []string
	Check    bool
	StartAt  string
	Password string

	// Ask is nil if nobody can be asked.
	Ask    func(question string, isSecret bool) (string, error)
	Events func(Event)
}

// Run is one, of any number of playbooks.
type Run struct {
	Options
	ctx     context.Context
	loader  *playbook.Loader
	modules map[string]*module.Module
	ansible func() (*fallback.Ansible, bool)
	secrets secrets
	// forks has a place for each task that may be under way.
	forks chan struct{}

	// mu guards the rest, and each host's tally.
	mu          sync.Mutex
	hosts       map[string]*host
	connections map[connectionKey]*connection
	warned      map[string]bool
	failure     error
	emitting    sync.Mutex
}

const usualForks = 5

// New returns one that has read nothing yet. Close it.
func New(ctx context.Context, o Options) *Run {
	r := &Run{Options: o, ctx: ctx, modules: map[string]*module.Module{}, hosts: map[string]*host{}, connections: map[connectionKey]*connection{}, warned: map[string]bool{}}
	r.Forks = cmp.Or(r.Forks, usualForks)
	r.forks = make(chan struct{}, r.Forks)
	r.loader = &playbook.Loader{RolesPath: o.RolesPath, CollectionsPath: o.CollectionsPath, Vault: o.Vault, Static: r.static, Warn: func(text string) { r.warn("%s", text) }}
	r.ansible = sync.OnceValues(func() (*fallback.Ansible, bool) { return fallback.Find(o.Environ) })
	for _, m := range slices.Concat(files.Modules(), system.Modules(), facts.Modules()) {
		for _, name := range m.Names {
			r.modules[name] = m
		}
	}
	o.Vault.Watch(r.secrets.add)
	r.secrets.add(o.Password)
	r.secrets.add(o.BecomePassword)
	return r
}

// Load reads a playbook.
func (r *Run) Load(path string) ([]*playbook.Play, error) {
	plays, err := r.loader.Load(path)
	return plays, r.secrets.maskError(err)
}

func (r *Run) static(t *playbook.Task, v any) (any, error) {
	return r.scopeOf(nil, nil, t).env.Resolve(v)
}

// Plays runs them in turn. An error has stopped the run, which a host's failure is not.
func (r *Run) Plays(plays []*playbook.Play) error {
	for i, p := range plays {
		if goesOn := r.play(p); !goesOn {
			for _, later := range plays[i+1:] {
				hosts, _, _ := r.scopeOf(nil, nil, later.Root).hostsOf()
				r.leave(hosts)
			}
			break
		}
	}
	return r.stopped()
}

// leave notes the hosts that have been stopped, or never reached, through no failure of their own.
func (r *Run) leave(hosts []*host) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range hosts {
		h.tally.IsUnfinished = h.tally.Task == ""
	}
}

// stop ends the run for all hosts, once the tasks under way have ended.
func (r *Run) stop(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = cmp.Or(r.failure, r.secrets.maskError(err))
}

// ErrInterrupted ends a run whose context has.
var ErrInterrupted = errors.New("the run was interrupted")

func (r *Run) stopped() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return ErrInterrupted
	}
	return r.failure
}

func (r *Run) emit(e Event) {
	r.emitting.Lock()
	defer r.emitting.Unlock()
	r.Events(e)
}

// warn shows each warning once.
func (r *Run) warn(format string, args ...any) {
	text := r.secrets.mask(fmt.Sprintf(format, args...))
	r.mu.Lock()
	isNew := !r.warned[text]
	r.warned[text] = true
	if r.mu.Unlock(); isNew {
		r.emit(Notice{text, true})
	}
}

// Recap has the hosts that have had a task or are unfinished, by name.
func (r *Run) Recap() (tallies []Tally) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.hosts)) {
		if tally := r.hosts[name].tally; tally != (Tally{Host: name}) {
			tallies = append(tallies, tally)
		}
	}
	return tallies
}
