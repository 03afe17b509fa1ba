package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/wait"
)

// renewalsPerLease leaves room for renewals that fail.
const renewalsPerLease = 4

// lease is a lock that this run holds. Its time counts from before each renewal was sent, and a
// waiting run's from after it saw that renewal. So the holder always gives up first, whatever the clocks say.
type lease struct {
	// ctx ends, for good, when the lease is lost.
	ctx             context.Context
	lose            context.CancelCauseFunc
	length          time.Duration
	renewsByWriting bool
	// stopRenewing returns once no renewal is under way.
	stopRenewing func()

	mu      sync.Mutex
	info    backend.LockInfo
	renewed time.Time
	expiry  *time.Timer
	// trouble is why the last renewal failed.
	trouble error
}

func newLease(info backend.LockInfo, asked time.Time) *lease {
	l := &lease{info: info, length: info.Lease(), renewed: asked}
	l.ctx, l.lose = context.WithCancelCause(context.Background())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expiry = time.AfterFunc(time.Until(asked.Add(l.length)), func() { _ = l.check() }) // The context carries the result.
	return l
}

// age reads both clocks, since the monotonic one stands still while a machine sleeps.
func (l *lease) age() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Since(l.renewed), time.Since(l.renewed.Round(0)))
}

// check returns nil while no other run can have taken the lock over.
func (l *lease) check() error {
	if l.age() >= l.length {
		l.mu.Lock()
		defer l.mu.Unlock()
		reason := fmt.Errorf("the state's lock is lost: it could not be renewed for %s", l.length)
		if l.trouble != nil {
			reason = fmt.Errorf("%w (%s)", reason, l.trouble.Error())
		}
		l.lose(reason)
	}
	return context.Cause(l.ctx)
}

func (l *lease) extend(asked time.Time) {
	if l.check() != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if asked.After(l.renewed) {
		l.renewed, l.trouble = asked, nil
		l.expiry.Reset(time.Until(asked.Add(l.length)))
	}
}

// next returns the lock with a later Renewed than any that was sent, even if the clock has been set back.
func (l *lease) next() *backend.LockInfo {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.info.Renewed = l.info.Renewed.Add(time.Millisecond); time.Now().After(l.info.Renewed) {
		l.info.Renewed = time.Now().UTC()
	}
	return new(l.info)
}

// keep renews the lease in the background.
func (l *lease) keep(renew func(context.Context) error) {
	stopping, stop := context.WithCancel(l.ctx)
	var running sync.WaitGroup
	l.stopRenewing = func() {
		stop()
		running.Wait()
	}
	interval := l.length / renewalsPerLease
	running.Go(func() {
		for wait.For(stopping, max(interval-l.age(), interval/8)) && l.check() == nil {
			if l.age() < interval {
				continue
			}
			asked := time.Now()
			ctx, cancel := context.WithTimeout(l.ctx, 2*interval)
			err := renew(ctx)
			cancel()
			switch {
			case errors.Is(err, ErrLost) || errors.As(err, new(*backend.LockedError)):
				l.lose(errors.New("the state's lock is lost: another run has released it or taken it over"))
			case err == nil:
				l.extend(asked)
			default:
				l.mu.Lock()
				l.trouble = err
				l.mu.Unlock()
			}
		}
	})
}
