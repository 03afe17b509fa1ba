package remote

import (
	"context"
	"errors"
	"time"

	"github.com/cairn-iac/cairn/internal/wait"
)

type passingError struct {
	error
	// after is the pause that the service asked for.
	after time.Duration
}

func (e passingError) Unwrap() error { return e.error }

// Passing marks an error after which the same call may succeed. The call may also have taken effect.
func Passing(err error) error { return passingError{error: err} }

// Do repeats a call that is made under no lease.
func (r Retry) Do(call func(context.Context) error) error { return r.do(context.Background(), 0, call) }

// do repeats a call for the set number of retries, and then for as long as persist.
func (r Retry) do(ctx context.Context, persist time.Duration, call func(context.Context) error) error {
	backoff, deadline := wait.Backoff{First: r.MinWait, Longest: max(r.MaxWait, 10*time.Millisecond)}, time.Now().Add(persist)
	for retries := 0; ; retries++ {
		err := call(ctx)
		passing, may := errors.AsType[passingError](err)
		if !may || (retries >= r.Retries && time.Now().After(deadline)) {
			return err
		}
		pause := backoff.Next()
		if persist > 0 {
			pause = min(pause, persist/10)
		}
		if !wait.For(ctx, max(pause, min(passing.after, time.Minute))) {
			return err
		}
	}
}
