package control

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// openRuns returns the stack's runs that are not over, the oldest first.
func (c *change) openRuns() []*model.Run {
	return db.Docs[*model.Run](c.Conn, `SELECT doc FROM runs WHERE stack = $1 AND status IN ('held', 'waiting', 'queued', 'planning', 'awaiting', 'approved', 'applying') ORDER BY number`, c.stack.ID())
}

func stacksWithPlans(c *db.Conn) []string {
	return db.Values[string](c, `SELECT DISTINCT stack FROM runs WHERE status IN ('planning', 'awaiting', 'approved')`)
}

// add gives a new run its number and its place in the queue.
func (c *change) add(run *model.Run) {
	c.stack.Runs++
	run.Stack, run.Number, run.Created = c.stack.ID(), c.stack.Runs, c.now
	status, pull := model.Queued, ""
	switch {
	case run.Pull != nil:
		if pull = pullID(c.stack.Settings.Repository, run.Pull.Number); run.Pull.Fork {
			status = model.Held
		}
	case run.Kind.Writes():
		status, run.Authors = model.Waiting, union(run.Authors, c.stack.Authors...)
	}
	c.Exec(`INSERT INTO runs VALUES ($1, $2, '', $3, $4, 0, '')`, run.Stack, run.Number, pull, c.now.UnixMilli())
	c.record("run started", "%s, a %s: %s", runName(run.Number), run.Kind, run.Cause)
	if c.move(run, status, ""); run.Kind.Writes() {
		if now, err := runOf(c.Conn, run.Stack, run.Number); err == nil {
			*run = *now
		}
	}
}

// move saves a run with a status, and does all that follows from that.
func (c *change) move(run *model.Run, status model.Status, message string) {
	was := run.Status
	run.Status, run.Message, run.Updated = status, message, c.now
	c.saveRun(run)
	if status == was {
		return
	}
	// Without its token a worker can write nothing more, whatever it thinks.
	if was == model.Planning || was == model.Applying {
		c.Exec(`DELETE FROM tokens WHERE holder = $1`, runHolder(run))
	}
	if status.IsOver() {
		c.folder(runFolder(run.Number)).Delete(model.PlanFile)
		c.folder(runFolder(run.Number)).Delete(model.MadeFiles)
	}
	if run.Kind == model.Preview || run.Kind == model.Deploy {
		c.enqueue(reportJob{run.Stack, run.Number})
	}
	if !run.Kind.Writes() {
		return
	}
	if status != model.Waiting && (was != model.Waiting || !status.IsOver()) {
		c.stack.Latest, c.stack.Status, c.stack.Changed = run.Number, status, c.now
	}
	if status == model.Waiting || status.IsOver() {
		c.advance()
	}
}

func (c *change) saveRun(run *model.Run) {
	c.Exec(`UPDATE runs SET status = $3, doc = $4 WHERE stack = $1 AND number = $2`, run.Stack, run.Number, string(run.Status), c.JSON(run))
}

func runHolder(run *model.Run) string { return "(" + run.Stack + " " + runName(run.Number) + ")" }

// advance gives the turn to the oldest run that waits for it, if no other has it.
func (c *change) advance() {
	writers := slices.DeleteFunc(c.openRuns(), func(r *model.Run) bool { return !r.Kind.Writes() })
	if len(writers) == 0 || slices.ContainsFunc(writers, func(r *model.Run) bool { return r.Status != model.Waiting }) {
		return
	} else if next := writers[0]; next.Kind == model.Restore {
		c.planRestore(next)
	} else {
		c.move(next, model.Queued, "")
	}
}

// decide lets a planned run go on if it has its approvals.
func (c *change) decide(run *model.Run) {
	switch t := tally(c.Conn, c.stack, run); {
	case !t.Met():
		c.move(run, model.Awaiting, diag.Sentence(strings.Join(slices.Concat(t.Missing, t.Void), "; ")))
	case run.Kind == model.Restore:
		c.restore(run, t.Approvers)
	default:
		c.move(run, model.Approved, "")
	}
}

// supersede ends the chosen runs, the latest first so that none of them is given the turn. An apply goes on.
func (c *change) supersede(why string, chosen func(*model.Run) bool) (ended []*model.Run) {
	for _, run := range slices.Backward(c.openRuns()) {
		if run.Status != model.Applying && chosen(run) {
			c.move(run, model.Superseded, "since "+why)
			ended = append(ended, run)
		}
	}
	return ended
}

// replan voids the plan that has the turn, with its approvals, and queues a deploy anew. Any other kind must be asked for again.
func (c *change) replan(why string) {
	ended := c.supersede(why, func(r *model.Run) bool {
		return r.Kind.Writes() && r.Status != model.Waiting && r.Status != model.Queued
	})
	if slices.ContainsFunc(ended, func(r *model.Run) bool { return r.Kind == model.Deploy }) {
		c.deploy(why)
	}
}

// authored adds to those who cannot approve the next change.
func (c *change) authored(names ...string) {
	c.stack.Authors, c.stack.Edits = union(c.stack.Authors, names...), c.stack.Edits+1
}

// changedBy notes that someone has changed what the stack's plans are made of.
func (c *change) changedBy(author, why string) {
	c.authored(author)
	if ended := c.supersede(why, func(r *model.Run) bool { return r.Kind.Writes() }); len(ended) > 0 {
		c.deploy(why)
	}
}

// deploy queues one at the branch's tip, unless one is there that has yet to plan it.
func (c *change) deploy(cause string) {
	if !slices.ContainsFunc(c.openRuns(), func(r *model.Run) bool {
		return r.Kind == model.Deploy && r.Commit == c.stack.Seen && (r.Status == model.Waiting || r.Status == model.Queued)
	}) {
		c.add(&model.Run{Request: model.Request{Kind: model.Deploy}, Commit: c.stack.Seen, Cause: cause})
	}
}
