package wait

import (
	"context"
	"testing"
	"time"
)

func TestAnEndedContextCutsAWaitShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if !For(ctx, time.Nanosecond) {
		t.Error("a wait that passed was reported as cut short")
	}
	if cancel(); For(ctx, time.Hour) {
		t.Error("a wait outlived its context")
	}
}

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	backoff := Backoff{First: time.Second, Longest: 5 * time.Second}
	for _, least := range []time.Duration{1, 2, 4, 5, 5} {
		if got, least := backoff.Next(), least*time.Second; got < least || got > least*3/2 {
			t.Errorf("got %s, want from %s to half as much again", got, least)
		}
	}
	if got := new(Backoff).Next(); got <= 0 {
		t.Errorf("with no settings the pause is %s, which would spin", got)
	}
}
