package human

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/view/human/style"
)

// Audit writes records, a paragraph each.
func (v *View) Audit(records []audit.Record) {
	defer v.take()()
	if len(records) == 0 {
		v.write("No audit records.\n")
	}
	for i, r := range records {
		if i > 0 {
			v.write("\n")
		}
		color := style.BoldYellow
		if r.Outcome == audit.Succeeded || r.Outcome == audit.Verified {
			color = style.Bold
		}
		v.write(v.colors.Paint(color, style.Safe(fmt.Sprintf("#%d  %s  %s: %s", r.Number, r.Time.UTC().Format(time.RFC3339), r.Command, r.Outcome))), "\n")
		if by := r.BreakGlass; by != nil {
			v.write("  ", v.colors.Paint(style.BoldRed, style.Safe("BREAK-GLASS by "+by.Name+": "+by.BreakGlass)), "\n")
		}
		v.auditDetails(r)
		v.flushIfFull()
	}
}

func (v *View) auditDetails(r audit.Record) {
	field := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				v.write(fmt.Sprintf("  %-11s", label+":"), style.Safe(text), "\n")
			}
		}
	}
	field("Who", r.Who)
	field("Authors", strings.Join(r.Authors, ", "))
	field("Job", r.Job)
	for _, identity := range r.Identities {
		field("Identity", strings.TrimSpace(identity.Provider+" "+identity.Account+" "+identity.Name))
	}
	if field("Playbook", r.Playbooks...); r.Playbooks == nil {
		field("Where", fmt.Sprintf("%s (%s), workspace %s", r.Backend, r.Place, r.Workspace))
	}
	field("Commit", r.Commit)
	field("Plan", r.Plan)
	field("Policy", r.Policy)
	for _, f := range r.Findings {
		field("Policy", string(f.Verdict)+": "+f.String())
	}
	for _, approver := range r.Approvers {
		field("Approved", approver.Name+" at "+approver.Time.UTC().Format(time.RFC3339))
	}
	if r.Automatic {
		field("Approved", "by the rules, as an automatic revert of drift")
	}
	if r.Foreign {
		field("Note", "another tool has written the state since the last record, and dropped any rules")
	}
	field("Rules", r.RuleChanges...)
	if r.Playbooks == nil {
		field("Serial", fmt.Sprintf("%d -> %d", r.SerialBefore, r.SerialAfter))
	}
	for _, h := range r.Hosts {
		field("Host", h.Name+": "+string(h.Outcome))
	}
	field("Error", r.Errors...)
	for _, a := range r.Actions {
		words := []string{a.Action, a.Address}
		if a.Task != "" {
			words = append(words, "["+a.Task+"]")
		}
		if a.Previous != "" {
			words = append(words, "from", a.Previous)
		}
		if len(a.Attributes) > 0 {
			words = append(words, "("+strings.Join(a.Attributes, ", ")+")")
		}
		field("Action", strings.Join(slices.Clip(words), " ")+": "+string(a.Outcome))
	}
}
