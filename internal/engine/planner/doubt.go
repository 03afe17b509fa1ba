package planner

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/cairn-iac/cairn/internal/engine/move"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/state"
)

// moveDoubts has each operation in doubt follow its object. A create has none, and goes where that would have gone.
func (p *planner) moveDoubts(original *state.State, rules *move.Rules) {
	if len(original.InDoubt)+len(p.Retry) == 0 {
		return
	}
	p.stored = p.stored.Clone()
	clear(p.stored.InDoubt)
	for at, operation := range original.InDoubt {
		to := rules.Follow(at.Instance).To
		if original.Objects[at] == nil || p.previous[to] == at.Instance {
			at.Instance = to
		}
		if operation == state.Creating || p.stored.Objects[at] != nil {
			p.stored.Doubt(at, operation)
		}
	}
	for _, at := range p.Retry {
		if p.stored.InDoubt[at.Current()] != state.Creating {
			p.Diags.Add(diag.Errorf("No such create in doubt", "No create of %s is in doubt.", at))
			continue
		}
		delete(p.stored.InDoubt, at.Current())
		p.Diags.Add(diag.WarningAt(hcl.Range{}, "A create in doubt is made again", "If the earlier create of %s left a real object, there will be two.", at))
	}
}

// settle ends the doubt about an object that has been read. Only an import settles a create.
func (p *planner) settle(at addr.Object, imported bool) {
	if operation := p.stored.InDoubt[at]; operation != "" && (imported || operation != state.Creating) {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.plan.Prior.InDoubt, at)
	}
}

func (p *planner) warnOfHeldCreates() {
	var list strings.Builder
	for _, c := range p.plan.Changes {
		if p.plan.Holds(c) {
			list.WriteString("\n  - " + c.Addr.String())
		}
	}
	if list.Len() > 0 {
		p.Diags.Add(diag.WarningAt(hcl.Range{}, "Creates in doubt are held back", "An interrupted apply may already have created these, "+
			"so apply leaves them out, with whatever needs them:%s\n\nLook for each real object. Import it if it exists, and otherwise run cairn recover -retry ADDRESS or, on the team server, a retry run.", list.String()))
	}
}
