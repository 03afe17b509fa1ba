// Package runner does one step of a run, inside the sandbox. It has no token: its worker passes its calls on to the server.
package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/engine/echo"
	"github.com/cairn-iac/cairn/internal/engine/event"
	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/stack"
	"github.com/cairn-iac/cairn/internal/view/human"
	"github.com/cairn-iac/cairn/internal/view/machine"
)

// What a run's folder holds.
const (
	SourceDir    = "source"
	DataDir      = "data"
	HomeDir      = "home"
	Socket       = "server.sock"
	IdentityFile = "identity"
	PlanFile     = "plan"
	ResultFile   = "result"
)

// Order is what a worker tells a runner.
type Order struct {
	Job model.Job
	// Root is the run's folder, as the runner sees it.
	Root string
	// Review asks for a report on the plan file, in the place of the job's phase.
	Review bool
}

type runner struct {
	Order
	ctx    context.Context
	stack  *stack.Stack
	view   *human.View
	result model.Result
}

// Run reads an order from in, and stops gently when in ends. It writes a log to out, and the result to its file.
func Run(in io.Reader, out io.Writer) error {
	r := &runner{}
	if err := json.NewDecoder(in).Decode(&r.Order); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, in) // An error ends it too.
		fmt.Fprintln(out, "Stopping: Cairn starts nothing new, and waits for the operations under way.")
		stop()
	}()
	secrets := new(mark.Secrets)
	for _, secret := range r.Job.Secrets {
		secrets.Add(cty.StringVal(secret).Mark(mark.Sensitive))
	}
	r.ctx, r.view = ctx, human.New(human.Options{Out: out, Err: out, Width: 120, Secrets: secrets})
	r.stack = stack.New(r.settings(secrets))
	switch {
	case r.Review:
		r.result.OK = r.review()
	case !r.initialize():
	case r.Job.Phase == model.ApplyPhase:
		r.result.OK = r.apply()
	case r.Job.Run.Kind == model.Drift:
		r.result.OK = r.findDrift()
	default:
		r.result.OK = r.plan()
	}
	r.stack.Close()
	r.result.OK = r.flush() && r.result.OK
	data, err := json.Marshal(r.result)
	if err != nil {
		return err
	}
	return os.WriteFile(r.path(ResultFile), data, 0o600)
}

func (r *runner) path(name string) string { return filepath.Join(r.Root, name) }

func (r *runner) settings(secrets *mark.Secrets) stack.Settings {
	job, dir := r.Job, filepath.Join(r.path(SourceDir), r.Job.Settings.Folder)
	server := newServed(r.path(Socket), job.Run.Stack)
	settings := stack.Settings{
		Dir: dir, OriginalDir: dir, Command: string(job.Phase), Verify: true, Secrets: secrets, PlanJSON: machine.PlanBytes,
		Environ: slices.Concat(os.Environ(), job.Environ, []string{"TF_DATA_DIR=" + r.path(DataDir), "TF_IN_AUTOMATION=1", "CAIRN_OIDC_TOKEN_FILE=" + r.path(IdentityFile)}),
		Events:  func(e event.Event) { r.view.Event(echo.MaskEvent(e, secrets)) },
		Hosted: &stack.Hosted{
			Backend: server, Outputs: server.outputs, HasState: job.HasState, Workspace: job.Settings.Workspace, Commit: job.Run.Commit,
			Variables: job.Inputs, SecretVariables: job.SecretInputs, Secrets: job.Secrets, Rules: job.Rules, Approvers: job.Run.Approvals,
			Who: "worker " + job.Run.Worker, Job: job.URL, Authors: job.Run.Authors, Retries: job.Run.Kind == model.Retry,
		},
	}
	// With a role's name alone, the AWS provider then finds the run's identity.
	if job.Getenv("AWS_ROLE_ARN") != "" {
		settings.Environ = append(settings.Environ, "AWS_WEB_IDENTITY_TOKEN_FILE="+r.path(IdentityFile))
	}
	for _, file := range job.Settings.VarFiles {
		if !r.Review {
			settings.Variables = append(settings.Variables, stack.VariableArgument{Text: file, IsFile: true})
		}
	}
	return settings
}

// flush logs what the stack has reported, and keeps the first error's summary for the run's page.
func (r *runner) flush() bool {
	r.view.EndProgress()
	diags := r.stack.TakeDiagnostics()
	r.view.Diagnostics(diags, r.stack.Sources)
	if i := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError }); i >= 0 && r.result.Message == "" {
		r.result.Message = diags[i].Summary
	}
	return !diags.HasErrors()
}

func (r *runner) fail(message string) bool {
	r.view.Line("Error: %s", message)
	r.result.Message = message
	return false
}
