package control

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// Finish ends a job.
func (s *Service) Finish(ctx context.Context, by *Caller, result model.Result) error {
	found, err := s.authorsOfNewPaths(ctx, by, result.Folders)
	if err != nil {
		return err
	}
	return s.onRun(ctx, by, func(c *change, run *model.Run) error {
		if found != nil {
			c.stack.Authors, run.Authors = union(c.stack.Authors, found...), union(run.Authors, found...)
		}
		switch {
		case by.Token.Phase == model.ApplyPhase:
			c.finishApply(run, result)
		case result.Abandoned:
			run.Attempts--
			c.move(run, model.Queued, "")
		case run.Kind == model.Drift:
			c.finishDrift(run, result)
		default:
			c.finishPlan(run, result)
		}
		return nil
	})
}

func (c *change) finishPlan(run *model.Run, result model.Result) {
	report, files := result.Report, c.folder(runFolder(run.Number))
	if run.Kind.Deploys() && result.OK {
		c.stack.Folders = union(result.Folders)
	} else if run.Kind.Deploys() {
		c.stack.Folders = union(c.stack.Folders, result.Folders...) // A plan that fails may not have got to them all.
	}
	if report == nil {
		c.move(run, map[bool]model.Status{true: model.Unchanged, false: model.Failed}[result.OK && run.Kind == model.Revert], result.Message)
		return
	}
	report.Graph = result.Graph
	files.Save(reportFile, report)
	files.Put(markdownFile, []byte(result.Markdown))
	run.Plan, run.Changes, run.Needs = report.Digest, &report.Summary, report.Needs
	switch refusal := c.checkConsumers(report); {
	case run.Kind == model.Replay && !report.Errored:
		c.finishReplay(run, report)
	case report.Review.Denies():
		c.move(run, model.Denied, "The policy denies this plan.")
	case !result.OK || report.Errored:
		c.move(run, model.Failed, result.Message)
	case refusal != nil:
		c.move(run, model.Denied, refusal.Error())
	case run.Kind == model.Preview:
		c.move(run, model.Planned, "")
	// Only an apply writes a journal that is left into the state.
	case !report.HasChanges && !run.Unsettled:
		if c.deployed(run); c.stack.Findings > 0 {
			c.nextDrift = &c.now // The commit may have adopted them.
		}
		c.move(run, model.Unchanged, "")
	case approval.Digest(files.Get(model.PlanFile)) != report.Digest:
		c.move(run, model.Failed, "The plan that was reviewed is not the one that was stored.")
	default:
		c.decide(run)
	}
}

func (c *change) finishApply(run *model.Run, result model.Result) {
	if run.Verified = result.Verified; result.Facts != nil && len(c.folder(journalFolder).Names()) == 0 {
		c.learn(result.Facts)
		if last := c.lastVersion(); last != nil && last.Run == run.Number {
			c.folder(diffsFolder).Save(numbered(last.Number), result.Diff)
		}
	} else {
		c.settleState()
	}
	status := model.Failed
	if result.OK {
		status = model.Applied
		c.deployed(run)
	} else if run.Cancelling {
		status, result.Message = model.Cancelled, strings.TrimPrefix(run.Message, "cancelled ")
	}
	if c.record("apply ended", "%s: %s", runName(run.Number), status); c.stack.Findings > 0 {
		c.nextDrift = &c.now
	}
	if c.move(run, status, result.Message); result.OK && result.NeedsRound && run.Kind.Deploys() {
		c.authored(run.Authors...)
		c.deploy(runName(run.Number) + " deferred some resources")
	}
}

// deployed notes that the state now matches a run's commit.
func (c *change) deployed(run *model.Run) {
	if run.Kind == model.Revert {
		return
	}
	if c.stack.Deployed == "" {
		c.scheduleDrift()
	}
	// Whoever has changed something since this run was planned is still to be reviewed.
	if c.stack.Deployed = run.Commit; run.Kind.Deploys() && run.Edits == c.stack.Edits {
		c.stack.Authors = nil
	}
	c.consume(run)
}

// mostAttempts is how often a plan is tried when its workers die.
const mostAttempts = 3

// reap ends the jobs whose workers have gone silent. An apply is never repeated: what remains of it gets a new plan.
func (s *Service) reap(ctx context.Context) error {
	// While no server ran, no worker could be heard.
	if time.Since(s.began) < s.Lease {
		return nil
	}
	const silent = `SELECT doc FROM runs WHERE status IN ('planning', 'applying') AND lease < $1`
	lost, err := read(ctx, s, func(c *db.Conn) ([]model.Run, error) {
		return db.Docs[model.Run](c, silent, time.Now().UnixMilli()), nil
	})
	for _, candidate := range lost {
		err = errors.Join(err, s.onStack(ctx, system, candidate.Stack, func(c *change) error {
			switch run := db.Doc[model.Run](c.Conn, silent+` AND stack = $2 AND number = $3`, c.now.UnixMilli(), candidate.Stack, candidate.Number); {
			case run == nil:
			case run.Status == model.Applying:
				c.settleState()
				c.record("apply ended", "%s: %s", runName(run.Number), model.Interrupted)
				message := "Its worker went silent. Every change that it reported is kept."
				if len(c.stack.Doubts) > 0 {
					message += " In doubt: " + strings.Join(c.stack.Doubts, ", ") + ". Import what was made, or have an admin start a retry."
				}
				if c.move(run, model.Interrupted, message); run.Kind == model.Deploy && !run.Cancelling && len(c.stack.Doubts) == 0 {
					c.deploy(runName(run.Number) + " was interrupted")
				}
			case run.Attempts < mostAttempts:
				c.move(run, model.Queued, "")
			default:
				c.move(run, model.Failed, "Each worker that took it went silent.")
			}
			return nil
		}))
	}
	return err
}
