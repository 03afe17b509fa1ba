package control

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/mirror"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// A run's token ends with its phase. This only bounds one that nothing has cleared away.
const runTokenLife = 48 * time.Hour

// Claim gives a worker the next phase that is due in its scope, or nil. Applies go first.
func (s *Service) Claim(ctx context.Context, scope model.Scope, claim model.Claim) (job *model.Job, err error) {
	if claim.Protocol != model.Protocol {
		return nil, invalid("The worker speaks version %d, and the server %d. Run the same release on both.", claim.Protocol, model.Protocol)
	}
	due, err := read(ctx, s, func(c *db.Conn) ([]model.Run, error) {
		return db.Docs[model.Run](c, `SELECT r.doc FROM runs r JOIN stacks s ON s.id = r.stack WHERE r.status IN ('approved', 'queued') AND ($1 = '' OR s.team = $1 OR s.id = $1)
			ORDER BY r.status, r.created LIMIT 100`, scope.String()), nil
	})
	for _, candidate := range due {
		if job != nil || err != nil {
			break
		}
		err = s.onStack(ctx, "worker "+claim.Worker, candidate.Stack, func(c *change) error {
			run, err := runOf(c.Conn, candidate.Stack, candidate.Number)
			if err == nil && c.isDue(run) {
				job = c.hand(run, claim.Worker)
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return job, nil
}

// isDue checks again all that may have changed since a run was queued or approved.
func (c *change) isDue(run *model.Run) bool {
	if (run.Status != model.Queued && run.Status != model.Approved) || (run.Kind.Writes() && c.lock() != nil) {
		return false
	} else if run.Status == model.Queued {
		return true
	}
	var report model.Report
	c.folder(runFolder(run.Number)).Load(reportFile, &report)
	if err := c.checkConsumers(&report); err != nil {
		c.move(run, model.Denied, err.Error())
	} else if run.Revision != c.stack.Revision {
		c.replan("the state changed")
		return false
	} else {
		c.decide(run)
	}
	return run.Status == model.Approved
}

func (c *change) hand(run *model.Run, worker string) *model.Job {
	job := &model.Job{Phase: model.PlanPhase, Settings: c.stack.Settings, HasState: c.stack.Version > 0, URL: c.service.RunURL(run), Lease: c.service.Lease}
	status := model.Planning
	if run.Worker = worker; run.Status == model.Approved {
		job.Phase, status = model.ApplyPhase, model.Applying
		c.record("apply began", "%s %s", runName(run.Number), run.Plan)
	} else if run.Revision, run.Attempts, run.Reads = c.stack.Revision, run.Attempts+1, nil; run.Kind.Writes() {
		run.Authors, run.Edits = union(run.Authors, c.stack.Authors...), c.stack.Edits
	}
	if job.Phase == model.PlanPhase && run.Kind != model.Replay {
		run.Basis, run.Unsettled = c.stack.Version, c.isUnsettled()
	}
	c.move(run, status, "")
	c.Exec(`UPDATE runs SET lease = $3 WHERE stack = $1 AND number = $2`, run.Stack, run.Number, c.now.Add(job.Lease).UnixMilli())
	job.Token, _ = c.issue(runHolder(run), model.Token{Kind: model.RunToken, Scope: c.stack.Scope(), Run: run.Number, Phase: job.Phase}, runTokenLife)
	job.Run, job.LogNext = *run, len(c.folder(logFolder(run.Number)).Names())
	job.Rules, _ = imposed(c.Conn, c.stack)
	c.fillVariables(job)
	return job
}

// onRun is onStack for a worker's call. It looks at the token again, now that nothing can end the run meanwhile.
func (s *Service) onRun(ctx context.Context, by *Caller, f func(*change, *model.Run) error) error {
	return s.onStack(ctx, by.Name(), by.Token.Scope.String(), func(c *change) error {
		run, err := runOf(c.Conn, c.stack.ID(), by.Token.Run)
		if err != nil || db.Value[int](c.Conn, `SELECT COUNT(*) FROM tokens WHERE id = $1`, by.Token.ID) == 0 {
			return ErrUnknown
		}
		return f(c, run)
	})
}

// Beat renews a job's lease. With an audience, it also signs an identity for the job.
func (s *Service) Beat(ctx context.Context, by *Caller, beat model.Beat, audience string) (pulse model.Pulse, err error) {
	err = s.onRun(ctx, by, func(c *change, run *model.Run) (err error) {
		c.Exec(`UPDATE runs SET lease = $3 WHERE stack = $1 AND number = $2`, run.Stack, run.Number, c.now.Add(s.Lease).UnixMilli())
		if pulse.Cancel = run.Cancelling; beat.Text != "" {
			c.folder(logFolder(run.Number)).Put(numbered(beat.Part), []byte(beat.Text))
		}
		if audience != "" {
			pulse.Identity, err = s.identityOf(c.stack, run, by.Token.Phase, audience)
		}
		return err
	})
	return pulse, err
}

// Source writes the files that a run plans, as a tar.gz. It fails before it writes anything, or not at all but for w.
func (s *Service) Source(ctx context.Context, by *Caller, w io.Writer) error {
	var run *model.Run
	var stack *model.Stack
	if err := s.DB.Read(ctx, func(c *db.Conn) (err error) {
		stack = stackOf(c, by.Token.Scope.String())
		run, err = runOf(c, by.Token.Scope.String(), by.Token.Run)
		return err
	}); err != nil {
		return err
	}
	repository, err := s.repository(ctx, stack.Settings.Repository)
	if err != nil {
		return err
	}
	clone, ref := s.mirrorOf(repository), branchRef(stack.Settings.Branch)
	if run.Pull != nil {
		err, ref = clone.Ensure(ctx, run.Base, ref), run.Pull.Ref
	}
	if err = cmp.Or(err, clone.Ensure(ctx, run.Commit, ref)); err == nil {
		err = clone.Archive(ctx, w, run.Commit, run.Base)
	}
	switch {
	case errors.Is(err, mirror.ErrConflict):
		return conflict("The pull request cannot be merged without a conflict.")
	case errors.Is(err, mirror.ErrNoCommit):
		return conflict("The repository no longer has the commit.")
	case err != nil:
		return conflict("The repository cannot be read: %s.", err)
	}
	return nil
}

// KeepFile stores one of a plan's files for the apply.
func (s *Service) KeepFile(ctx context.Context, by *Caller, name string, data []byte) error {
	return s.onRun(ctx, by, func(c *change, run *model.Run) error {
		if by.Token.Phase != model.PlanPhase || !run.Kind.Writes() || (name != model.PlanFile && name != model.MadeFiles) {
			return forbidden("This run keeps no such file.")
		}
		c.folder(runFolder(run.Number)).Put(name, data)
		return nil
	})
}

// KeptFile returns what KeepFile has stored.
func (s *Service) KeptFile(ctx context.Context, by *Caller, name string) ([]byte, error) {
	return read(ctx, s, func(c *db.Conn) ([]byte, error) {
		if data := c.Folder(by.Token.Scope.String(), runFolder(by.Token.Run)).Get(name); data != nil {
			return data, nil
		}
		return nil, missing("file")
	})
}
