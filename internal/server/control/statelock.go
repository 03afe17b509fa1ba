package control

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/store/backend"
)

// LockedError names who has the state. Its lock is nil if the caller's has gone.
type LockedError struct{ Lock *model.Lock }

func (e *LockedError) Error() string {
	return "The state is locked, or the lock that was named has ended."
}

// GetStatus is the protocol's.
func (e *LockedError) GetStatus() int { return http.StatusConflict }

// refuseLock poses as a holder, since the peers show that of a lock and no other reason.
func refuseLock(now time.Time, reason error) error {
	return &LockedError{&model.Lock{Info: backend.LockInfo{ID: system, Who: system, Created: now, Info: reason.Error()}}}
}

// Refusal returns why the lock is refused, if nobody really holds it.
func (e *LockedError) Refusal() string {
	if e.Lock == nil || e.Lock.By != "" {
		return ""
	}
	return e.Lock.Info.Info
}

// peerLease is how long a lock lasts without a write, if it names no lease of its own.
const peerLease = 2 * time.Hour

// lock returns an outside client's, unless its lease has run out.
func (c *change) lock() *model.Lock {
	if lock := c.stack.Lock; lock != nil && c.now.After(lock.Renewed.Add(cmp.Or(lock.Info.Lease(), peerLease))) {
		c.stack.Lock = nil
	}
	return c.stack.Lock
}

// holder also counts an apply as a lock.
func (c *change) holder() *model.Lock {
	open := c.openRuns()
	if i := slices.IndexFunc(open, func(r *model.Run) bool { return r.Status == model.Applying }); i >= 0 {
		lock := &model.Lock{By: system}
		lock.Info.ID, lock.Info.Who, lock.Info.Created, lock.Info.Info = runName(open[i].Number), system, open[i].Updated, c.service.RunURL(open[i])
		return lock
	}
	return c.lock()
}

// LockState takes the lock for an outside client. Whoever may read may lock, as the peers lock even to plan.
func (s *Service) LockState(ctx context.Context, by *Caller, stack *model.Stack, lock model.Lock) error {
	return s.onState(ctx, by, stack, false, func(c *change) error {
		if lock.Info.ID == "" {
			return invalid("A lock needs an ID.")
		} else if held := c.holder(); held != nil && (held.Info.ID != lock.Info.ID || held.By != by.Name()) {
			return &LockedError{held}
		} else if c.isUnsettled() {
			return refuseLock(c.now, errUnsettled)
		} else if refusal := c.mayUseState(by, true); refusal != nil && lock.Info.Operation == backend.Applying && !strings.HasPrefix(lock.Info.Info, "cairn init ") {
			// Otherwise the apply would change objects, and only then fail to save them.
			return refuseLock(c.now, refusal)
		} else if held == nil {
			lock.By, lock.MovingIn, lock.Renewed = by.Name(), c.stack.Version == 0, c.now
			c.stack.Lock = &lock
		}
		return nil
	})
}

// UnlockState releases the lock with an ID. Without one, as force-unlock sends, an admin releases any.
func (s *Service) UnlockState(ctx context.Context, by *Caller, stack *model.Stack, id string) error {
	return s.onState(ctx, by, stack, false, func(c *change) error {
		switch held := c.lock(); {
		case held == nil:
		case id != "" && id != held.Info.ID:
			return &LockedError{held}
		case id == "" || held.By != by.Name():
			if by.Role(c.stack.Scope()) != model.Admin {
				return forbidden("Only an admin can release another's lock.")
			}
			c.record("lock forced", "that of %s", held.By)
		}
		c.stack.Lock = nil
		return nil
	})
}
