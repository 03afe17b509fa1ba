package model

import (
	"slices"
	"time"

	"github.com/cairn-iac/cairn/internal/engine/plan"
	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/server/forge"
)

// Kind is what a run is for.
type Kind string

// The kinds. A preview plans a pull request, and a replay what an earlier run did. All that follow Drift can change the state, and Restore changes only that.
const (
	Preview Kind = "preview"
	Replay  Kind = "replay"
	Drift   Kind = "drift"
	Deploy  Kind = "deploy"
	Destroy Kind = "destroy"
	Revert  Kind = "revert"
	Restore Kind = "restore"
	Retry   Kind = "retry"
)

// Writes reports whether a run takes its turn in the stack's queue.
func (k Kind) Writes() bool { return k != Preview && k != Replay && k != Drift }

// Deploys reports whether a run brings the stack to its branch's tip.
func (k Kind) Deploys() bool { return k == Deploy || k == Retry }

// Status is where a run stands.
type Status string

// A run that is not over is Held for a member, Waiting for an earlier one, Queued or Approved for a worker, or Awaiting approval.
const (
	Held     Status = "held"
	Waiting  Status = "waiting"
	Queued   Status = "queued"
	Planning Status = "planning"
	Awaiting Status = "awaiting"
	Approved Status = "approved"
	Applying Status = "applying"

	Planned     Status = "planned"
	Unchanged   Status = "unchanged"
	Applied     Status = "applied"
	Denied      Status = "denied"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
	Rejected    Status = "rejected"
	Cancelled   Status = "cancelled"
	Superseded  Status = "superseded"
)

// OpenStatuses are those of a run that is not over.
var OpenStatuses = []Status{Held, Waiting, Queued, Planning, Awaiting, Approved, Applying}

// IsOver reports whether nothing more will happen.
func (s Status) IsOver() bool { return !slices.Contains(OpenStatuses, s) }

// IsGood reports whether a run has ended well.
func (s Status) IsGood() bool { return s == Planned || s == Unchanged || s == Applied }

// IsBad reports whether a run has gone wrong.
func (s Status) IsBad() bool { return s == Denied || s == Failed || s == Interrupted }

// Phase is a part of a run that one worker does.
type Phase string

// The phases.
const (
	PlanPhase  Phase = "plan"
	ApplyPhase Phase = "apply"
)

// Request starts a run.
type Request struct {
	Kind      Kind     `json:"kind" enum:"deploy,destroy,drift,revert,restore,retry,replay"`
	Addresses []string `json:"addresses,omitempty" maxItems:"1000" doc:"What to revert, or the creates in doubt to retry"`
	Version   int      `json:"version,omitempty" doc:"The version of the state to restore"`
	Of        int      `json:"of,omitempty" doc:"The number of the run to replay"`
}

// Run is one plan, and what comes of it.
type Run struct {
	Request
	Stack  string `json:"stack"`
	Number int    `json:"number"`
	Status Status `json:"status"`
	// Cause says why it began, and Message why it stands as it does.
	Cause   string    `json:"cause"`
	Message string    `json:"message,omitempty"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`

	// A preview plans Commit merged into Base.
	Commit  string      `json:"commit"`
	Base    string      `json:"base,omitempty"`
	Subject string      `json:"subject,omitempty"`
	Pull    *forge.Pull `json:"pull,omitempty"`
	// Authors cannot approve it.
	Authors []string `json:"authors,omitempty"`

	Worker     string `json:"worker,omitempty"`
	Attempts   int    `json:"attempts,omitempty"`
	Cancelling bool   `json:"cancelling,omitempty"`
	// Revision and Edits are the stack's when planning began, and Reads are the stacks whose outputs it has read.
	Edits    int      `json:"edits,omitempty"`
	Revision int64    `json:"revision,omitempty"`
	Reads    []string `json:"reads,omitempty"`

	// Basis is the version of the state that it has planned against, or zero if there was none.
	Basis int `json:"basis,omitempty"`
	// Unsettled is set if a journal went on from that version.
	Unsettled bool `json:"unsettled,omitempty"`

	// Plan is the digest of the plan, which an approval must name.
	Plan      string              `json:"plan,omitempty"`
	Changes   *plan.Summary       `json:"changes,omitempty"`
	Needs     []approval.Need     `json:"needs,omitempty"`
	Approvals []approval.Approver `json:"approvals,omitempty"`
	Verified  bool                `json:"verified,omitempty"`
}

// Report is a plan for people. It has no secret.
type Report struct {
	Digest     string          `json:"digest"`
	Mode       plan.Mode       `json:"mode"`
	Errored    bool            `json:"errored,omitempty"`
	HasChanges bool            `json:"has_changes"`
	Summary    plan.Summary    `json:"summary"`
	Review     plan.Review     `json:"review"`
	Needs      []approval.Need `json:"needs,omitempty"`
	Changes    []Change        `json:"changes,omitempty"`
	// Rest has the drift, the outputs and what is deferred.
	Rest           []string `json:"rest,omitempty"`
	RemovedOutputs []string `json:"removed_outputs,omitempty"`
	Graph          []Node   `json:"graph,omitempty"`
}

// Change is one object's difference. A line's first character is its symbol.
type Change struct {
	Address string      `json:"address"`
	Action  plan.Action `json:"action"`
	Lines   []string    `json:"lines"`
}

// Node is a block that changes, or lies next to one that does.
type Node struct {
	Address string      `json:"address"`
	Action  plan.Action `json:"action"`
	// Needs holds the indexes of earlier nodes.
	Needs []int `json:"needs,omitempty"`
}

// Log is a part of a run's output.
type Log struct {
	Text string `json:"text"`
	// Next is what to ask for after it.
	Next   int    `json:"next"`
	Status Status `json:"status"`
}
