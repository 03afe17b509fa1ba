package cli

import (
	"flag"
	"fmt"
	"net/http"
	"strings"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/model"
)

var remoteApproveCommand = remoteCommand("approve", "STACK RUN", "Show a run's plan, and approve it.", func(flags *flag.FlagSet) func(*remote) (int, error) {
	approved, comment := flags.Bool("auto-approve", false, "Approve without asking."), flags.String("comment", "", "Say why, in `TEXT`.")
	follows := flags.Bool("follow", false, "Go on as remote follow does.")
	return func(r *remote) (int, error) {
		var run model.Run
		var report model.Report
		if err := r.get(r.run, &run); err != nil {
			return exitError, err
		} else if run.Status != model.Awaiting {
			return exitError, fmt.Errorf("run %d is %s, and does not wait for approval", run.Number, run.Status)
		} else if err := r.get(r.run+"/report", &report); err != nil {
			return exitError, err
		}
		r.view.Line("Run %d of %s is a %s of commit %.10s: %s.", run.Number, run.Stack, run.Kind, run.Commit, run.Cause)
		if len(run.Authors) > 0 {
			r.view.Line("Authors: %s", strings.Join(run.Authors, ", "))
		}
		var lines []string
		for _, change := range report.Changes {
			lines = append(append(lines, ""), change.Lines...)
		}
		r.view.Reviewed(append(append(lines, ""), report.Rest...), report.Summary, report.Review)
		if run.Kind == model.Retry {
			r.report(diag.AsWarnings(diag.Errorf("A create in doubt is made again", "If the interrupted apply did make %s, there will be two.", strings.Join(run.Addresses, " or "))))
		}
		if !*approved && !r.confirm("Do you approve this plan?", "The server applies it once it has all its approvals.", "Approval") {
			return exitError, nil
		}
		// Following leaves out the log of the plan that has just been shown.
		var planned model.Log
		if err := r.get(r.run+"/log", &planned); err != nil {
			return exitError, err
		} else if err := r.act(control.Approve, control.Decision{Plan: report.Digest, Comment: *comment}); err != nil || !*follows {
			return exitOK, err
		}
		return r.follow(planned.Next)
	}
})

func (r *remote) act(verb control.Verb, decision control.Decision) error {
	var run model.Run
	err := r.server.Call(r.ctx, http.MethodPost, r.run+"/"+string(verb), decision, &run)
	if err == nil {
		r.view.Text(standing(run.Number, run.Status, run.Message))
	}
	return err
}

func remoteVerb(verb control.Verb, summary string) command {
	return remoteCommand(string(verb), "STACK RUN", summary, func(flags *flag.FlagSet) func(*remote) (int, error) {
		comment := flags.String("comment", "", "Say why, in `TEXT`.")
		return func(r *remote) (int, error) { return exitOK, r.act(verb, control.Decision{Comment: *comment}) }
	})
}
