package control

import (
	"cmp"

	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/state"
)

// restored returns the state as it is, and as a restore would leave it.
func (c *change) restored(run *model.Run) (current, next *state.State, err error) {
	stored, _ := c.store("", 0)
	if current, err = stored.Read(); err != nil || !current.Exists() {
		return nil, nil, conflict("The stack has no state that the server can read. One that its configuration encrypts comes back only with a backup of the server.")
	} else if next, err = state.Decode(c.folder(statesFolder).Get(numbered(run.Version))); err != nil {
		return nil, nil, missing("version that the server can read")
	}
	// Going back undoes no real operation, and changes no rule.
	next = next.Settled()
	for at, operation := range current.InDoubt {
		next.Doubt(at, operation)
	}
	next.Rules = current.Rules
	return current, next, nil
}

// planRestore asks for every approval that a plan could need, since a state decides what later plans do.
func (c *change) planRestore(run *model.Run) {
	current, next, err := c.restored(run)
	if err != nil {
		c.move(run, model.Failed, err.Error())
		return
	}
	_, signing := imposed(c.Conn, c.stack)
	report := model.Report{HasChanges: true, Needs: signing.Strictest(c.stack.Settings.Workspace), Rest: namesDiff(current, next)}
	report.Digest = approval.Digest([]byte(c.JSON([]any{run.Stack, c.stack.Revision, run.Request})))
	run.Plan, run.Needs, run.Revision = report.Digest, report.Needs, c.stack.Revision
	c.folder(runFolder(run.Number)).Save(reportFile, report)
	c.decide(run)
}

func (c *change) restore(run *model.Run, approvers []approval.Approver) {
	current, next, err := c.restored(run)
	if err != nil || c.lock() != nil {
		c.move(run, model.Failed, cmp.Or(err, error(&LockedError{})).Error())
		return
	}
	stored, log := c.store(runName(run.Number), run.Number)
	stored.Closing = func(before, next *state.State) {
		c.Check(log.Resume(before))
		head, err := log.Append(audit.Record{
			Time: c.now, Command: string(run.Kind), Outcome: audit.Succeeded, Who: system, Authors: run.Authors, Job: c.service.RunURL(run),
			Context: plan.Context{Backend: system, Place: run.Stack, Workspace: c.stack.Settings.Workspace}, Plan: run.Plan, Approvers: approvers,
			Lineage: next.Lineage, SerialBefore: before.Serial, SerialAfter: next.Serial, Actions: audit.Edits(current, next),
		})
		next.Audit = head
		c.Check(err)
	}
	if _, err := stored.Read(); c.Check(err) && c.Check(stored.Write(next)) {
		c.learnFrom(c.state())
		c.record("state written", "version %d, by %s", c.stack.Version, runName(run.Number))
		c.move(run, model.Applied, "")
	}
}
