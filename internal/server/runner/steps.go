package runner

import (
	"os"
	"strings"

	"github.com/cairn-iac/cairn/internal/engine/echo"
	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/engine/planner"
	"github.com/cairn-iac/cairn/internal/install"
	"github.com/cairn-iac/cairn/internal/install/modules"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/stack"
	"github.com/cairn-iac/cairn/internal/view/human"
)

func (r *runner) initialize() bool {
	if _, err := os.Stat(r.stack.Dir); err != nil {
		return r.fail("The commit has no folder " + r.Job.Settings.Folder + ".")
	}
	options := stack.InitOptions{
		Phase: func(phase stack.InitPhase) { r.view.Line("Initializing %s...", phase) },
		Report: func(e install.Event) {
			if e.Kind == install.Installed {
				r.view.Line("- Installed %s v%s", e.Provider.Short(), e.Version)
			}
		},
	}
	options.Modules.Report = func(modules.Event) {}
	_, ok := r.stack.Init(r.ctx, options)
	r.result.Folders = r.stack.LocalFolders()
	for _, folder := range r.result.Folders {
		// Git has no empty folder but a submodule's. Planning it as an empty module would destroy all that is in it.
		if entries, err := os.ReadDir(r.stack.Path(folder)); err == nil && len(entries) == 0 {
			return r.fail(folder + " is a git submodule, which the server does not fetch. Give the module a git source.")
		}
	}
	return r.flush() && ok
}

func (r *runner) targets() (targets []addr.Target) {
	for _, address := range r.Job.Run.Addresses {
		target, _ := addr.ParseTarget(address) // The server has checked it.
		targets = append(targets, target)
	}
	return targets
}

func (r *runner) findings() (stack.Drift, bool) {
	return r.stack.FindDrift(r.ctx, stack.DriftScope{Targets: r.targets()}, false)
}

func (r *runner) planOptions() (options planner.Options) {
	switch r.Job.Run.Kind {
	case model.Destroy:
		options.Mode = plan.Destroy
	case model.Replay:
		options.Refresh = plan.RefreshNone
	case model.Retry:
		for _, target := range r.targets() {
			options.Retry = append(options.Retry, target.Instance)
		}
	}
	return options
}

func (r *runner) findDrift() bool {
	found, ok := r.findings()
	if !ok {
		return false
	}
	r.view.Findings(found.Plan, found.Findings, found.Ignored)
	for i, block := range human.FindingBlocks(found.Plan, found.Findings) {
		f := found.Findings[i]
		r.result.Findings = append(r.result.Findings, model.Finding{
			Priority: string(f.Priority), Address: block.Address, Attribute: f.Attribute, Summary: f.Summary, Unmanaged: f.Unmanaged, Lines: block.Lines,
		})
	}
	return true
}

func (r *runner) plan() bool {
	var p *stack.Proposal
	var ok bool
	if r.Job.Run.Kind != model.Revert {
		options := r.planOptions()
		r.stack.WatchFiles(&options)
		p, ok = r.stack.Plan(r.ctx, options, false)
	} else if found, read := r.findings(); read {
		p, ok = r.stack.PlanRevert(r.ctx, found)
	}
	if p == nil || r.ctx.Err() != nil {
		return ok && r.ctx.Err() == nil
	}
	r.view.Plan(p.Plan)
	r.result.Folders = append(r.result.Folders, r.stack.OutsideFiles(p)...)
	r.result.Graph = affected(p.Plan, p.Dependencies())
	return r.stack.SavePlan(p, r.path(PlanFile)) && ok
}

// review runs nothing of the plan's author, so what it says holds for the file even if planning was led astray.
func (r *runner) review() bool {
	p, needs, ok := r.stack.ReviewPlan(r.ctx, r.path(PlanFile))
	if !ok {
		return false
	}
	report := &model.Report{Digest: p.Digest(), Mode: p.Mode, Errored: p.Errored, HasChanges: p.HasChanges(), Summary: p.Summary(), Review: p.Review, Needs: needs}
	blocks, rest := human.Blocks(p.Plan)
	for _, block := range blocks {
		report.Changes = append(report.Changes, model.Change{Address: block.Address, Action: block.Change.Action, Lines: block.Lines})
	}
	for _, output := range p.Outputs {
		if output.Action == plan.Delete {
			report.RemovedOutputs = append(report.RemovedOutputs, output.Name)
		}
	}
	var markdown strings.Builder
	err := human.Markdown(&markdown, p.Plan)
	r.result.Report, report.Rest, r.result.Markdown = report, rest, markdown.String()
	return err == nil
}

func (r *runner) apply() bool {
	p, ok := r.stack.LoadPlan(r.ctx, r.path(PlanFile))
	if !r.flush() || !ok {
		return false
	}
	echo.Confide(r.stack.Secrets, p.Plan)
	if moved, ok := r.stack.Recheck(r.ctx, p); !ok {
		r.view.Moved("These objects are no longer as the plan saw them:", p.Plan, moved)
		return false
	}
	before := p.Stored()
	result, ok := r.stack.Apply(r.ctx, p)
	if len(p.Mismatches) > 0 {
		r.view.Moved("These objects are not as the apply left them:", p.Plan, p.Mismatches)
	}
	if ok = r.flush() && ok; ok {
		r.view.Applied(p.Mode, result.Done)
	}
	r.result.Verified, r.result.NeedsRound = p.Verified, p.NeedsRound()
	// What the server has is what counts, if the last write failed.
	if after, read := r.stack.ReadState(r.ctx); read {
		compared := r.stack.Compare(r.ctx, before, after)
		r.result.Diff = human.Lines(func(v *human.View) { v.StateDiff(compared.Before, compared.After, compared.Schemas) })
		r.result.Facts, _ = model.FactsOf(after) // Without them, the server reads the state itself.
	}
	return ok
}
