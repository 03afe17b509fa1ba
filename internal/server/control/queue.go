package control

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cairn-iac/cairn/internal/server/forge"
	"github.com/cairn-iac/cairn/internal/wait"
)

// The jobs. Each is queued in the transaction that calls for it, and may be done twice.
type (
	syncJob struct {
		Repository string
		Event      *forge.Event
	}
	reportJob struct {
		Stack string
		Run   int
	}
	commentJob struct {
		Repository string
		Pull       int
	}
	upstreamJob struct{ Producer, Consumer string }
	overlapJob  struct {
		Stack  string
		Others []string
		// Spread has the stacks on the other side looked at too.
		Spread bool
	}
	notifyJob struct{ ID, Body string }
)

func (syncJob) Kind() string     { return "sync" }
func (reportJob) Kind() string   { return "report" }
func (commentJob) Kind() string  { return "comment" }
func (upstreamJob) Kind() string { return "upstream" }
func (overlapJob) Kind() string  { return "overlap" }
func (notifyJob) Kind() string   { return "notify" }

const (
	jobPatience = 2 * time.Minute
	// mostTries, with pauses that double from a second, comes to about an hour.
	mostTries = 12
)

func (s *Service) newQueue() (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	handle(s, workers, s.report)
	handle(s, workers, s.comment)
	handle(s, workers, s.followUpstream)
	handle(s, workers, s.flagOverlaps)
	handle(s, workers, s.notify)
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[syncJob]) error {
		return s.outcome(job.JobRow, s.sync(ctx, job.Args, job.Attempt))
	}))
	return river.NewClient(s.DB.Queue, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 8}}, Logger: slog.New(warnings{s.Log.Handler()}),
		FetchCooldown: 50 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond, PollOnly: true,
		JobTimeout: jobPatience, RescueStuckJobsAfter: jobPatience, MaxAttempts: mostTries, RetryPolicy: doubling{}, CompletedJobRetentionPeriod: time.Hour,
	})
}

func handle[T river.JobArgs](s *Service, workers *river.Workers, work func(context.Context, T) error) {
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error { return s.outcome(job.JobRow, work(ctx, job.Args)) }))
}

// outcome follows what a forge says about trying again.
func (s *Service) outcome(job *rivertype.JobRow, err error) error {
	if err == nil || errors.As(err, new(*river.JobSnoozeError)) {
		return err
	}
	s.Log.Warn("a job failed", "kind", job.Kind, "attempt", job.Attempt, "error", err)
	if refusal, isRefusal := errors.AsType[*forge.Refusal](err); isRefusal && refusal.Wait > 0 {
		return river.JobSnooze(refusal.Wait)
	} else if isRefusal && refusal.Lasting {
		return river.JobCancel(err)
	}
	return err
}

// warnings leaves out the queue's everyday chatter.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

type doubling struct{}

func (doubling) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(time.Second << min(len(job.Errors), mostTries))
}

func (c *change) enqueue(job river.JobArgs) {
	if c.Check(nil) {
		_, err := c.service.queue.InsertTx(c.Ctx, c.Tx, job, nil)
		c.Check(err)
	}
}

const tickInterval = 500 * time.Millisecond

// Work does the queued jobs and all that is due by the clock, until ctx ends. Every server does so.
func (s *Service) Work(ctx context.Context) error {
	if err := s.queue.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	for swept := (time.Time{}); wait.For(ctx, tickInterval); {
		err := errors.Join(s.reap(ctx), s.pollDue(ctx), s.startDueDrift(ctx))
		if time.Since(swept) > time.Hour {
			swept, err = time.Now(), errors.Join(err, s.write(ctx, system, func(c *change) error {
				c.Exec(`DELETE FROM tokens WHERE expires < $1`, c.now.UnixMilli())
				return nil
			}))
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Error("scheduled work failed", "error", err)
			// While the database is away, no worker can be heard.
			if s.DB.Ping(ctx) != nil {
				s.began = time.Now()
			}
		}
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if s.queue.Stop(stopping) != nil {
		return s.queue.StopAndCancel(context.WithoutCancel(ctx))
	}
	return nil
}
