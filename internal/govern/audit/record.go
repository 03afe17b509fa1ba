// Package audit keeps a hash-chained record of the runs that write a state.
package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/govern/pattern"
)

const formatVersion = 1

// Outcome is how a run or an action ended.
type Outcome string

// The outcomes of a run. Refused and Cancelled changed nothing. Interrupted is written for a killed run by the next one.
const (
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	Refused     Outcome = "refused"
	Cancelled   Outcome = "cancelled"
	Interrupted Outcome = "interrupted"
	Verified    Outcome = "verified"
	Unverified  Outcome = "verification-failed"
)

// The outcomes of an action, beside Failed. Waiting is decided in the same run's next record.
const (
	Done    Outcome = "done"
	Partly  Outcome = "partly-done"
	NotRun  Outcome = "not-run"
	Waiting Outcome = "waiting"
	Unknown Outcome = "unknown"
)

// Record is one write of a state, or one run that came to none. It holds no value of any object.
type Record struct {
	Format int `json:"format"`
	Number int `json:"number"`
	// Previous is the hash of the record before, and empty in the first.
	Previous string `json:"previous"`

	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Outcome Outcome   `json:"outcome"`
	// Errors has only summaries, since a detail may quote a value.
	Errors []string `json:"errors,omitempty"`

	// Who is the account and the machine. Job is the address of a pipeline's run.
	Who        string          `json:"who"`
	Authors    []string        `json:"authors,omitempty"`
	Job        string          `json:"job,omitempty"`
	Identities []plan.Identity `json:"identities,omitempty"`
	plan.Context

	// Plan is the digest of a saved plan's file.
	Plan        string              `json:"plan,omitempty"`
	Policy      string              `json:"policy,omitempty"`
	Findings    []plan.Finding      `json:"findings,omitempty"`
	RuleChanges []string            `json:"rule_changes,omitempty"`
	Approvers   []approval.Approver `json:"approvers,omitempty"`
	BreakGlass  *approval.Approver  `json:"break_glass,omitempty"`
	// Automatic marks a revert of drift that the rules allow without approval.
	Automatic bool `json:"automatic,omitempty"`

	// Foreign is set if the state had lost its head, and so its rules, as when another tool writes it.
	Foreign      bool     `json:"foreign_write,omitempty"`
	Lineage      string   `json:"lineage,omitempty"`
	SerialBefore uint64   `json:"serial_before"`
	SerialAfter  uint64   `json:"serial_after"`
	Actions      []Action `json:"actions,omitempty"`

	// Playbooks and Hosts are those of cairn play, whose actions have a host as their address.
	Playbooks []string `json:"playbooks,omitempty"`
	Hosts     []Host   `json:"hosts,omitempty"`
}

// Host has Succeeded, Failed, been Unreachable or, for another's failure, NotRun to its end.
type Host struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
}

// Unreachable is an outcome of a host.
const Unreachable Outcome = "unreachable"

// Action is what a run did, or meant to do, to one object.
type Action struct {
	Address string `json:"address"`
	// Previous is set for an object that moves.
	Previous string `json:"previous,omitempty"`
	Action   string `json:"action"`
	Task     string `json:"task,omitempty"`
	// Attributes names those that an update or a replacement changes.
	Attributes []string `json:"attributes,omitempty"`
	Outcome    Outcome  `json:"outcome"`
}

// Filter chooses records. Its zero value chooses all.
type Filter struct {
	// Address is a pattern. Person is part of a name.
	Address, Person string
	Since, Until    time.Time
}

// Apply returns the records that pass, each with only the actions that do.
func (f Filter) Apply(records []Record) (chosen []Record) {
	for _, r := range records {
		if f.Address != "" {
			r.Actions = slices.DeleteFunc(slices.Clone(r.Actions), func(a Action) bool {
				return !pattern.CoversAddress([]string{f.Address}, a.Address) && !pattern.CoversAddress([]string{f.Address}, a.Previous)
			})
		}
		if (f.Address == "" || len(r.Actions) > 0) && r.involves(f.Person) && !r.Time.Before(f.Since) && (f.Until.IsZero() || r.Time.Before(f.Until)) {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func (r Record) involves(person string) bool {
	names := append([]string{r.Who}, r.Authors...)
	for _, approver := range r.Approvers {
		names = append(names, approver.Name)
	}
	if r.BreakGlass != nil {
		names = append(names, r.BreakGlass.Name)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(person)) })
}
