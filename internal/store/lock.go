package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/wait"
)

const (
	firstLockPause   = 25 * time.Millisecond
	longestLockPause = time.Second
)

// Lock takes the lock, if the backend has one, trying for as long as timeout. It goes on past that while
// the holder seems to have died, and takes over. It calls waiting when it has to wait, and again if the reason changes.
func (s *Store) Lock(ctx context.Context, info backend.LockInfo, timeout time.Duration, waiting func(*backend.LockedError)) error {
	if s.meansToLock = true; s.locked {
		return nil
	}
	said := map[bool]bool{}
	backoff := wait.Backoff{First: firstLockPause, Longest: longestLockPause}
	for deadline := time.Now().Add(timeout); ; {
		err := s.backend.Lock(info, s.rewrite)
		if errors.Is(err, backend.ErrNoLock) {
			return nil
		}
		held, isHeld := errors.AsType[*backend.LockedError](err)
		if !isHeld || (!held.Overdue && !time.Now().Before(deadline)) {
			s.locked = err == nil
			return err
		}
		if dying := held.Overdue && held.Remaining > 0; !said[dying] {
			said[dying] = true
			waiting(held)
		}
		pause := backoff.Next()
		if held.Remaining > 0 {
			pause = min(pause, held.Remaining)
		}
		if !wait.For(ctx, pause) {
			return err
		}
	}
}

// rewrite stores the same content under the next serial.
func (s *Store) rewrite() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.readable {
		return errors.New("the state has not been read")
	}
	next := s.current.Clone()
	next.Lineage, next.Serial, next.SameAs = cmp.Or(next.Lineage, uuid.NewString()), s.serial+1, new(s.version())
	encoded, err := next.Encode()
	if err != nil {
		return err
	}
	return s.put(next, encoded)
}
