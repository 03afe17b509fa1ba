package limit

import (
	"context"
	"sync"
	"time"

	"github.com/cairn-iac/cairn/internal/wait"
)

const (
	// Usual is the peers' fixed limit. An adaptive one starts there, and never goes below it.
	Usual = 10
	most  = 160
	// A round's latency, as a multiple of the best seen, is flat below the first of these and climbing above the second.
	flat, climbing = 1.25, 1.5
)

// Adaptive limits the reads of one provider configuration by how their latency responds.
//
// A service may also refuse calls without slowing first. So once a read fails
// after the limit has risen, it goes back to Usual for good, and failed reads are
// tried again until a fixed limit would have made as many calls.
type Adaptive struct {
	gate *Gate
	cap  int

	mu    sync.Mutex
	limit int
	round *round
	// best is each kind of read's lowest mean latency in a round. Kinds differ too much to share one.
	best map[string]time.Duration
	// inside reads have been under way since counted.
	inside  int
	counted time.Time
	// lead is how much later a fixed limit would have got this far.
	lead   time.Duration
	raised bool
	// firstFailure is zero until a read fails after the limit has risen.
	firstFailure time.Time
}

// round is the reads that began under one limit.
type round struct {
	count int
	kinds map[string]sample
}

type sample struct {
	count int
	total time.Duration
}

// NewAdaptive returns a limit that stays at or below capacity, unless that is zero.
func NewAdaptive(capacity int) *Adaptive {
	if capacity == 0 {
		capacity = most
	}
	a := &Adaptive{gate: NewGate(0), cap: min(capacity, most), best: map[string]time.Duration{}}
	a.set(Usual)
	return a
}

func (a *Adaptive) set(limit int) {
	a.limit, a.round = min(max(limit, Usual), a.cap), &round{kinds: map[string]sample{}}
	a.raised = a.raised || a.limit > Usual
	a.gate.resize(a.limit)
}

// Unmeasured is the kind of a call that seldom reaches the service. Its latency says nothing, and it goes before the reads.
const Unmeasured = ""

// Do calls read, which reports whether trying again could help, until it need not. It returns false if ctx ends first.
func (a *Adaptive) Do(ctx context.Context, kind string, priority int, read func() (failed bool)) bool {
	if priority *= 2; kind == Unmeasured {
		priority++
	}
	for pause := time.Duration(0); a.gate.Enter(ctx, priority); {
		r, began := a.begin(), time.Now()
		again, usual, until := a.end(r, kind, began, read())
		if again {
			// Refusals are quick. Keeping the slot holds the rate of calls at that of a fixed limit.
			wait.For(ctx, usual-time.Since(began))
		}
		if a.gate.Leave(); !again {
			return true
		}
		wait.For(ctx, min(pause, time.Until(until)))
		pause = max(2*pause, usual)
	}
	return false
}

func (a *Adaptive) begin() *round {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count(+1)
	return a.round
}

func (a *Adaptive) count(change int) {
	now := time.Now()
	if a.inside > Usual {
		a.lead += now.Sub(a.counted) * time.Duration(a.inside-Usual) / Usual
	}
	a.inside, a.counted = a.inside+change, now
}

// end takes in a read's outcome. For one to try again, it returns the usual latency and the time of the last try.
func (a *Adaptive) end(r *round, kind string, began time.Time, failed bool) (again bool, usual time.Duration, until time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count(-1)
	switch {
	case failed && a.raised:
		if a.firstFailure.IsZero() {
			a.cap, a.firstFailure = Usual, time.Now()
			a.set(Usual)
		}
		usual = max(a.best[kind], 10*time.Millisecond)
		until = a.firstFailure.Add(a.lead + usual)
		return r != a.round || began.Before(until), usual, until
	case !failed && r == a.round && kind != Unmeasured:
		r.count, r.kinds[kind] = r.count+1, sample{r.kinds[kind].count + 1, r.kinds[kind].total + time.Since(began)}
		if r.count >= a.limit && a.firstFailure.IsZero() {
			a.adapt()
		}
	}
	return false, 0, until
}

func (a *Adaptive) adapt() {
	var actual, ideal time.Duration
	for kind, s := range a.round.kinds {
		if mean := s.total / time.Duration(s.count); a.best[kind] == 0 || mean < a.best[kind] {
			a.best[kind] = max(mean, 1)
		}
		actual, ideal = actual+s.total, ideal+a.best[kind]*time.Duration(s.count)
	}
	switch ratio := float64(actual) / float64(ideal); {
	case ratio > climbing:
		a.set(int(float64(a.limit) / ratio))
	case ratio < flat && a.gate.isCrowded():
		a.set(2 * a.limit)
	default:
		a.set(a.limit)
	}
}
