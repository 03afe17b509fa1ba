// Package worker takes jobs from a server, and runs each in a sandbox of its own.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cairn-iac/cairn/internal/server/client"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/wait"
)

// Options say how runs are done.
type Options struct {
	// Slots is how many go on at once, and Limit how long a phase may take.
	Slots int
	Limit time.Duration
	// Unisolated lets runs go without a sandbox.
	Unisolated bool
	// Shared are paths that runs may read, and Passed the names of the worker's variables that they get.
	Shared, Passed []string
	// Hidden are paths that they must not see, even under a shared one.
	Hidden  []string
	Environ []string
}

// Worker is one process's share of the runs.
type Worker struct {
	Options
	name    string
	server  *client.Client
	log     *slog.Logger
	sandbox *sandbox
}

// New fails if runs could not be isolated.
func New(name string, server *client.Client, log *slog.Logger, options Options) (*Worker, error) {
	box, err := newSandbox(options)
	return &Worker{options, name, server, log, box}, err
}

const claimPause = 300 * time.Millisecond

// Work takes jobs until ctx ends. It then hands its plans back, and finishes its applies.
func (w *Worker) Work(ctx context.Context) error {
	slots, ctx := errgroup.WithContext(ctx)
	free := make(chan struct{}, w.Slots)
	slots.Go(func() error {
		for failing := false; ; {
			select {
			case free <- struct{}{}:
			case <-ctx.Done():
				return nil
			}
			job, err := w.claim(ctx)
			if client.IsFinal(err) {
				return errors.Join(errors.New("the server refuses this worker"), err)
			} else if err != nil && !failing {
				w.log.Warn("no server answers", "error", err)
			}
			if failing = err != nil; job == nil {
				<-free
				wait.For(ctx, claimPause)
				continue
			}
			slots.Go(func() error {
				w.do(ctx, job)
				<-free
				return nil
			})
		}
	})
	return slots.Wait()
}

// claim is not cut short by ctx, which could lose a job that has been handed out.
func (w *Worker) claim(ctx context.Context) (job *model.Job, err error) {
	if ctx.Err() != nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	err = w.server.Call(ctx, http.MethodPost, "/api/worker/claim", model.Claim{Protocol: model.Protocol, Worker: w.name}, &job)
	return job, err
}
