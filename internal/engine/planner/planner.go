// Package planner validates a configuration, and compares it with the state and the real objects to make a plan.
package planner

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/engine/driver"
	"github.com/cairn-iac/cairn/internal/engine/eval"
	"github.com/cairn-iac/cairn/internal/engine/graph"
	"github.com/cairn-iac/cairn/internal/engine/inputs"
	"github.com/cairn-iac/cairn/internal/engine/parallel"
	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/engine/rename"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/state"
)

// Options says what to plan.
type Options struct {
	Mode      plan.Mode
	Refresh   plan.Refresh
	Replace   []addr.Instance
	Selection plan.Selection
	// Retry names creates in doubt that are to be made again.
	Retry []addr.Instance
	// AllowDestroy waives prevent_destroy for this plan.
	AllowDestroy []addr.Target
	// Inputs, unless nil, is told of the local files that the plan rests on.
	Inputs *inputs.Log
	Round  Round
	// ConfigOfDrift asks a refresh-only plan for the Config of what has drifted.
	ConfigOfDrift bool
}

// Fit reports whether a plan does what the options ask for, if they ask for anything. Pipelines repeat them at apply.
func (o Options) Fit(p *plan.Plan) bool {
	same := func(asked, planned []addr.Target) bool {
		lacks := func(list []addr.Target) func(addr.Target) bool {
			return func(t addr.Target) bool { return !slices.Contains(list, t) }
		}
		return len(asked) == 0 || (!slices.ContainsFunc(asked, lacks(planned)) && !slices.ContainsFunc(planned, lacks(asked)))
	}
	keepsOne := slices.ContainsFunc(p.Changes, func(c *plan.Change) bool {
		return (c.Action == plan.NoOp || c.Action == plan.Update) && slices.Contains(o.Replace, c.Addr.Instance)
	})
	return (o.Mode == plan.Normal || o.Mode == p.Mode) && !keepsOne && same(o.Selection.Targets, p.Selection.Targets) && same(o.Selection.Excludes, p.Selection.Excludes)
}

type planner struct {
	*driver.Driver
	Options
	selected *graph.Selection

	// stored is the state after moves. It does not change while planning.
	stored     *state.State
	addresses  []addr.Object
	byResource map[addr.Resource][]addr.Object
	// previous holds the old address of each instance that moved.
	previous map[addr.Instance]addr.Instance
	// moving is the configuration with the aliases in use among its moves.
	moving *config.Module

	refreshed                    parallel.Cells[addr.Object, refreshed]
	pending, unsettled, deferred parallel.Cells[reach, bool]
	unready                      parallel.Cells[addr.ProviderConfig, obstacle]
	byRead                       parallel.Cells[argument, bool]
	byCall                       parallel.Cell[map[addr.Module][]addr.Resource]
	orphaned                     parallel.Cells[addr.Module, bool]
	watched                      parallel.Cell[map[*graph.Resource]bool]
	imports                      parallel.Cells[*graph.Resource, map[addr.Instance]eval.Import]
	// tentative holds the updates that may turn out to be none.
	tentative sync.Map

	mu       sync.Mutex
	plan     *plan.Plan
	outcomes map[addr.Resource]*outcome
	due      []addr.Object
}

func newPlanner(ctx context.Context, run driver.Run, stored *state.State, options Options) (*planner, bool) {
	now := options.Round.timestamp()
	p := &planner{
		Driver: driver.New(ctx, run, now), Options: options, selected: run.Graph.Select(options.Selection),
		outcomes: map[addr.Resource]*outcome{}, byResource: map[addr.Resource][]addr.Object{},
		plan: &plan.Plan{Mode: options.Mode, Refresh: options.Refresh, Timestamp: now, Selection: options.Selection, Variables: givenVariables(run)},
	}
	p.Eval.Resolve, p.Eval.Settle, p.plan.Known = p.resolve, p.noteOutput, map[string]cty.Value{}
	p.Eval.AllowUnknown, p.Eval.Lenient = true, options.Mode != plan.Normal
	if p.Vet = p.vetProvider; options.Inputs != nil {
		p.Eval.Functions.Saw = options.Inputs.Note
	}
	p.Eval.Sparse = options.Mode == plan.RefreshOnly
	ok := p.applyMoves(stored)
	p.plan.Prior = p.stored.Clone()
	p.addresses = p.stored.Addresses()
	for i, at := range p.addresses {
		p.byResource[at.Resource] = p.addresses[i-len(p.byResource[at.Resource]) : i+1]
	}
	return p, ok
}

// Plan makes a plan from a valid configuration. It changes nothing, and returns what it has even after errors.
func Plan(ctx context.Context, run driver.Run, stored *state.State, options Options) (*plan.Plan, hcl.Diagnostics) {
	p, ok := newPlanner(ctx, run, stored, options)
	switch {
	case !ok:
	case options.Mode == plan.Destroy:
		p.planDestroy()
	default:
		var ahead sync.WaitGroup
		ahead.Go(p.readAhead)
		p.Eval.Walk(p.selected.Includes, nil)
		ahead.Wait()
		p.planOrphans()
		p.planOutputs()
		p.finishDeferrals()
		p.checkRequests()
		p.markWaiting()
		p.checkDecided()
	}
	return p.finish()
}

func givenVariables(run driver.Run) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, v := range run.Graph.Root.Variables {
		if value, given := run.Variables[name]; v.Config.Ephemeral {
			continue
		} else if given {
			values[name] = value
		} else {
			values[name] = v.Config.Default
		}
	}
	return values
}

func (p *planner) finish() (*plan.Plan, hcl.Diagnostics) {
	byAddress := func(a, b *plan.Change) int { return a.Addr.Compare(b.Addr) }
	slices.SortFunc(p.plan.Changes, byAddress)
	slices.SortFunc(p.plan.Drift, byAddress)
	p.plan.Checks, p.plan.Schemas = p.Eval.Checks(), p.Graph.Catalog(p.stored)
	slices.SortFunc(p.plan.Upstream, addr.Instance.Compare)
	p.plan.Confidential = slices.Concat(p.stored.Confidential(), p.plan.Prior.Confidential())
	if p.Mode != plan.Destroy {
		p.plan.Relevant, p.plan.Renames = p.relevantAttributes(), rename.Find(p.plan)
	}
	p.warnOfHeldCreates()
	if p.Selection.IsPartial() && !p.Round.isPartial() {
		p.checkSelection()
		p.Diags.Add(diag.WarningAt(hcl.Range{}, "Resource targeting is in effect",
			"With -target or -exclude, the plan may leave out changes that the configuration asks for. Run a full plan afterwards."))
	}
	diags := p.Finish()
	p.plan.Errored = diags.HasErrors()
	return p.plan, diags
}

// propose adds a change to the plan.
func (p *planner) propose(c *plan.Change) *plan.Change {
	c.Previous = p.previousAddress(c.Addr.Instance)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan.Changes = append(p.plan.Changes, c)
	return c
}

func (p *planner) previousAddress(at addr.Instance) addr.Instance {
	if previous, moved := p.previous[at]; moved {
		return previous
	}
	return at
}

// setPrior changes the state that the apply will start from.
func (p *planner) setPrior(at addr.Object, object *state.Object) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan.Prior.Put(at, object)
}
