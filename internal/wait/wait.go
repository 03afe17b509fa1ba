// Package wait pauses until a time has passed or a context ends, and spaces retries.
package wait

import (
	"context"
	"math/rand/v2"
	"time"
)

// For reports whether the whole time passed.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Backoff gives pauses that double from First up to Longest.
type Backoff struct {
	First, Longest time.Duration
	base           time.Duration
}

// Next adds up to half at random, since callers that wait in step would keep meeting.
func (b *Backoff) Next() time.Duration {
	b.base = max(b.First, min(2*b.base, b.Longest), time.Millisecond)
	return b.base + rand.N(b.base/2)
}
