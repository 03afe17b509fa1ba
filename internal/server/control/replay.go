package control

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/server/model"
)

// prepareReplay gives a run the commit and the state of an earlier one.
func (c *change) prepareReplay(run *model.Run) error {
	earlier, err := runOf(c.Conn, c.stack.ID(), run.Of)
	switch {
	case err != nil:
		return err
	case earlier.Plan == "" || (earlier.Kind != model.Preview && earlier.Kind != model.Deploy):
		return conflict("Only a preview or a deploy that has made a plan can be replayed.")
	case earlier.Unsettled:
		return conflict("Run %d planned against the journal of an interrupted apply, which is no version of the state.", earlier.Number)
	case earlier.Basis > 0 && c.folder(statesFolder).Get(numbered(earlier.Basis)) == nil:
		return conflict("Run %d planned against version %d of the state, which is no longer kept.", earlier.Number, earlier.Basis)
	}
	run.Commit, run.Base, run.Subject, run.Basis = earlier.Commit, earlier.Base, earlier.Subject, earlier.Basis
	return nil
}

// finishReplay compares the changes with the earlier run's. What the policy says today is beside the point.
func (c *change) finishReplay(run *model.Run, report *model.Report) {
	var earlier model.Report
	c.folder(runFolder(run.Of)).Load(reportFile, &earlier)
	shown := map[string][]string{}
	for _, change := range earlier.Changes {
		shown[change.Address] = change.Lines
	}
	var differing []string
	for _, change := range report.Changes {
		if !slices.Equal(shown[change.Address], change.Lines) {
			differing = append(differing, change.Address)
		}
		delete(shown, change.Address)
	}
	for address := range shown {
		differing = append(differing, address)
	}
	if slices.Sort(differing); differing == nil {
		c.move(run, model.Planned, fmt.Sprintf("It has the same changes as run %d.", run.Of))
		return
	}
	c.move(run, model.Failed, fmt.Sprintf("It differs from run %d in %s. That run saw drift, or a variable, a data source or a provider has changed since.",
		run.Of, strings.Join(differing[:min(len(differing), 20)], ", ")))
}
