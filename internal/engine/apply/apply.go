// Package apply carries out a plan, and does nothing that the plan does not show.
package apply

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/engine/driver"
	"github.com/cairn-iac/cairn/internal/engine/event"
	"github.com/cairn-iac/cairn/internal/engine/graph"
	"github.com/cairn-iac/cairn/internal/engine/order"
	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/internal/state"
)

// Journal makes progress durable. Its methods return once a crash can no longer undo them.
type Journal interface {
	// Intend notes that an operation is about to begin.
	Intend(at addr.Object, operation state.Operation) error
	// Record applies all the updates or none. Unless inDoubt, it also ends the operations on their objects.
	Record(updates []state.Update, inDoubt bool) error
}

// Result is what an apply leaves beside the objects, which are in the journal.
type Result struct {
	Done    plan.Summary
	Outputs state.Outputs
	Checks  []state.Check
}

type applier struct {
	*driver.Driver
	plan    *plan.Plan
	journal Journal
	tasks   map[addr.Object]*task
	defers  func(addr.Resource) bool
	// stillUsed holds the blocks whose old objects must outlast this apply.
	stillUsed map[addr.Resource]string
	// halt stops new operations without cutting short those under way.
	halt context.CancelCauseFunc

	mu   sync.Mutex
	done plan.Summary
}

func newApplier(ctx context.Context, run driver.Run, p *plan.Plan) *applier {
	a := &applier{Driver: driver.New(ctx, run, p.Timestamp), plan: p, tasks: make(map[addr.Object]*task, len(p.Changes)), defers: p.Defers()}
	a.Eval.Resolve, a.Eval.Applying, a.Eval.Functions.Pure = a.resolve, true, false
	a.Eval.Settle = func(address string, value cty.Value) cty.Value {
		if planned, known := p.Known[address]; known {
			return planned
		}
		return value
	}
	a.Eval.AllowUnknown = p.Mode == plan.Destroy || len(p.Deferred) > 0 || slices.ContainsFunc(p.Changes, func(c *plan.Change) bool { return c.Waits })
	return a
}

func (a *applier) newTask(c *plan.Change) *task {
	a.tasks[c.Addr] = &task{Change: c, block: a.Graph.Resources[c.Addr.Static()], stored: a.plan.Prior.Objects[c.Addr]}
	return a.tasks[c.Addr]
}

// Apply runs a plan's steps against a journal that starts from plan.Prior. The outputs are those stored so far.
func Apply(ctx context.Context, run driver.Run, p *plan.Plan, outputs state.Outputs, journal Journal) (Result, hcl.Diagnostics) {
	defer context.AfterFunc(ctx, func() { run.Pool.Stop(context.WithoutCancel(ctx)) })()
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	a := newApplier(ctx, run, p)
	a.journal, a.halt, a.stillUsed = journal, halt, p.StillUsed()

	items := a.items()
	a.Events(event.ApplyBegan{Operations: countOperations(items)})
	steps := order.Steps(items)
	a.holdBack(steps)
	if !schedule(steps, max(a.Parallelism*2, 64), a.run) && !a.Stopped() && !a.Diags.All().HasErrors() {
		a.Diags.Add(diag.Errorf("Apply is incomplete", "Some planned changes were not made, though none failed. This is a bug in Cairn. Those that were made are saved; plan again to see the rest."))
	}

	result := Result{Outputs: maps.Clone(outputs), Checks: p.Checks}
	switch {
	case p.Mode == plan.RefreshOnly:
		for _, c := range p.Outputs {
			a.setOutput(result.Outputs, c.Name, c.After)
		}
	case p.Mode == plan.Destroy:
		a.finishDestroy(&result)
	case !a.Stopped():
		a.finishValues(&result)
	}
	result.Done = a.done
	return result, a.Finish()
}

// items lists the changes that need a step.
func (a *applier) items() []order.Item {
	converted := map[*graph.Node][]order.Need{}
	needsOf := func(node *graph.Node) []order.Need {
		if _, done := converted[node]; !done {
			needs := make([]order.Need, len(node.Needs))
			for i, need := range node.Needs {
				needs[i] = order.Need{Resource: need.Resource.Config.Addr, Depth: need.Depth}
			}
			converted[node] = needs
		}
		return converted[node]
	}
	var items []order.Item
	for _, c := range a.plan.Changes {
		t := a.newTask(c)
		if c.Import != nil {
			a.done.Import++
		}
		if t.later = c.Waits; t.isScopedRead() || c.Addr.Mode == addr.Ephemeral || (c.Waits && !c.IsDeletedAtOnce()) {
			continue
		} else if c.Waits {
			deletion := *c
			deletion.Action, deletion.Private = plan.Delete, t.stored.Private
			c, t.Change = &deletion, &deletion
		}
		if c.Action == plan.NoOp && (t.block == nil || t.block.Conditions() == 0) {
			t.value = c.After
			continue
		}
		item := order.Item{Change: c, ProviderNeeds: needsOf(&a.Graph.Providers[c.Provider.Block()].Node)}
		if t.stored != nil {
			item.Recorded, item.CreateBeforeDestroy = t.stored.Dependencies, t.stored.CreateBeforeDestroy
		}
		if t.block != nil {
			item.Needs = needsOf(&t.block.Node)
		}
		items = append(items, item)
	}
	return items
}

func countOperations(items []order.Item) (count int) {
	for _, item := range items {
		if item.Change.Action.IsReplace() {
			count += 2
		} else if item.Change.Action != plan.NoOp {
			count++
		}
	}
	return count
}

func (a *applier) count(action plan.Action) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.done.Count(action)
}

// record stores results. A create that was in doubt before this apply stays so, whatever else happens at its address.
func (a *applier) record(inDoubt bool, updates ...state.Update) bool {
	return a.saved(a.journal.Record(updates, inDoubt || a.plan.Prior.InDoubt[updates[0].Addr] == state.Creating))
}

// saved reports a journal's error. Without a journal no result is safe, so nothing new may start.
func (a *applier) saved(err error) bool {
	if err != nil {
		a.halt(driver.ErrHalted)
		a.Diags.Add(diag.Errorf("Cannot store the apply's progress", "%s Nothing further is started.", diag.Sentence(err.Error())))
	}
	return err == nil
}

// finishDestroy drops the outputs, and the data sources that nothing is left to need.
func (a *applier) finishDestroy(result *Result) {
	for _, output := range a.plan.Outputs {
		delete(result.Outputs, output.Name)
	}
	if a.Diags.All().HasErrors() || a.Stopped() {
		return
	}
	var updates []state.Update
	for at := range a.plan.Prior.Objects {
		if at.Mode == addr.Data && (!a.plan.Selection.IsPartial() || plan.Covers(a.plan.Selection.Targets, at.Instance)) {
			updates = append(updates, state.Update{Addr: at})
		}
	}
	if len(updates) > 0 {
		a.record(false, updates...)
	}
	result.Checks = nil
}

// finishValues evaluates the root outputs and every condition, now that the objects are known.
func (a *applier) finishValues(result *Result) {
	selected := a.Graph.Select(a.plan.Selection)
	a.Eval.Walk(func(node *graph.Node) bool {
		_, isCall := node.Block.(*graph.Call)
		// A program's local values are its callbacks, which run even if nothing uses them.
		_, isLocal := node.Block.(*graph.Local)
		return selected.Includes(node) && (isCall || node.Conditions() > 0 || (isLocal && node.Module.Config.Program))
	}, nil)
	later := map[addr.Resource]bool{}
	for _, d := range a.plan.Deferred {
		later[d.Addr.Static()] = later[d.Addr.Static()] || d.Action != plan.Delete
	}
	for _, c := range a.plan.Outputs {
		if block := a.Graph.Root.Outputs[c.Name]; block == nil {
			delete(result.Outputs, c.Name)
		} else if !c.After.IsWhollyKnown() && slices.ContainsFunc(block.Needs, func(need graph.Need) bool { return later[need.Resource.Config.Addr] }) {
			continue // It may be computable by now, and would tell of objects that do not exist yet.
		} else if value, ok := a.Eval.Root().Output(block); ok && value.IsWhollyKnown() {
			a.setOutput(result.Outputs, c.Name, value)
		}
	}
	result.Checks = a.Eval.Checks()
}

// setOutput stores a root output, unless it is null.
func (a *applier) setOutput(outputs state.Outputs, name string, marked cty.Value) {
	if value, _ := marked.UnmarkDeep(); value.IsNull() {
		delete(outputs, name)
	} else {
		block := a.Graph.Root.Outputs[name].Config
		outputs[name] = state.Output{Value: value, Sensitive: block.Sensitive || marked.HasMark(mark.Sensitive), Deprecated: block.Deprecated}
	}
}
