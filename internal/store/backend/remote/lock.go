package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/wait"
)

func (b *Backend) swap(lock Locker, held, next *backend.LockInfo) error {
	return b.site.Retry.Do(func(ctx context.Context) error { return lock.Swap(ctx, held, next) })
}

// Lock implements backend.Backend.
func (b *Backend) Lock(info backend.LockInfo, rewrite func() error) error {
	if len(b.site.Locks) == 0 {
		return backend.ErrNoLock
	}
	asked := time.Now()
	info.ID, info.Path, info.Created, info.Renewed = backend.NewLeaseID(b.length, info.Operation), b.site.Place, asked.UTC(), asked.UTC()
	for i, lock := range b.site.Locks {
		if err := b.acquire(lock, &info); err != nil {
			// If this fails too, the lease runs out.
			_ = b.releaseAll(b.site.Locks[:i], &info)
			return err
		}
	}
	held := newLease(info, asked)
	// A plan leaves the state as it is, so it renews by taking the lock anew. Should a waiting run slip in, it has lost nothing.
	held.renewsByWriting = b.site.RenewsByWriting && info.Operation != backend.Planning
	b.lease.Store(held)
	held.keep(func(ctx context.Context) error {
		if held.renewsByWriting {
			return rewrite()
		}
		next := held.next()
		for _, lock := range b.site.Locks {
			if err := lock.Swap(ctx, next, next); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (b *Backend) acquire(lock Locker, info *backend.LockInfo) error {
	err := b.swap(lock, nil, info)
	if locked, held := errors.AsType[*backend.LockedError](err); held && b.watch.hasRunOut(locked) {
		err = b.swap(lock, &locked.Holder, info)
	}
	if errors.Is(err, ErrLost) {
		return &backend.LockedError{Overdue: true} // It has just been released, so the next try may get it.
	}
	return err
}

func (b *Backend) releaseAll(locks []Locker, info *backend.LockInfo) (err error) {
	for _, lock := range slices.Backward(locks) {
		if failure := b.swap(lock, info, nil); !errors.Is(failure, ErrLost) && !errors.As(failure, new(*backend.LockedError)) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// release leaves a lease that has run out alone: not every service checks whose lock it releases.
func (b *Backend) release(held *lease) error {
	defer held.lose(errors.New("the state's lock has been released"))
	if held.check() != nil {
		return nil
	}
	if err := b.releaseAll(b.site.Locks, held.next()); err != nil {
		return fmt.Errorf("%w. The next run of Cairn takes the lock over. For another tool, first run cairn force-unlock %s", err, held.info.ID)
	}
	return nil
}

// ForceUnlock implements backend.Backend.
func (b *Backend) ForceUnlock(ctx context.Context, id string, watching func(time.Duration)) error {
	if len(b.site.Locks) == 0 {
		return backend.ErrNoLock
	}
	result := backend.ErrNotLocked
	for _, lock := range b.site.Locks {
		if err := b.breakLock(ctx, lock, id, watching); err == nil {
			result = nil
		} else if !errors.Is(err, backend.ErrNotLocked) {
			return err
		}
	}
	return result
}

func (b *Backend) breakLock(ctx context.Context, lock Locker, id string, watching func(time.Duration)) error {
	// Trying to take a lock is the one way that every service has to name its holder.
	probe := &backend.LockInfo{ID: backend.NewLeaseID(b.length, ""), Operation: "OperationTypeForceUnlock", Info: "cairn force-unlock", Created: time.Now().UTC(), Path: b.site.Place}
	for looks := 0; ; looks++ {
		err := b.swap(lock, nil, probe)
		locked, held := errors.AsType[*backend.LockedError](err)
		switch {
		case err == nil && looks == 0:
			return cmp.Or(b.swap(lock, probe, nil), backend.ErrNotLocked)
		case err == nil:
			return b.swap(lock, probe, nil)
		case !held:
			return err
		case locked.Holder.ID == "":
			locked.Holder.ID = id
		case locked.Holder.ID != id:
			return fmt.Errorf("the lock has another ID, so %w", locked)
		}
		if b.watch.hasRunOut(locked) || locked.Holder.Lease() == 0 {
			return b.swap(lock, &locked.Holder, nil)
		}
		if b.watch.sawRenewal(id) {
			return fmt.Errorf("its holder is alive and still renews it. Stop that run first, since %w", locked)
		}
		if looks == 0 {
			watching(locked.Remaining)
		}
		if !wait.For(ctx, min(locked.Remaining, locked.Holder.Lease()/20)) {
			return ctx.Err()
		}
	}
}
