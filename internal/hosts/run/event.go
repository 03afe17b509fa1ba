package run

import "github.com/cairn-iac/cairn/internal/hosts/value"

// Event is one of the types below. None holds a secret. They come one at a time.
type Event interface{ event() }

// PlayStarted comes for each batch of a play.
type PlayStarted struct {
	Name    string
	IsCheck bool
	// Hosts is empty if none matches.
	Hosts []string
}

// TaskStarted names a task. Each result names its own too, since hosts need not keep step.
type TaskStarted struct {
	Name, Action       string
	At                 value.Place
	IsHandler, IsCheck bool
	// IsFree says that it starts on one host, whatever the others are at.
	IsFree bool
}

// Status is how a task has ended on a host.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Changed     Status = "changed"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
)

// Result is that of a task on a host, or of one item of its loop.
type Result struct {
	Task           *TaskStarted
	Host, Delegate string
	Status         Status
	// Item is the label, if IsItem. HasItems marks the result that follows those of the items.
	Item             string
	IsItem, HasItems bool
	IsIgnored        bool
	// HasChanged holds for a failure too, if it has changed something. IsCheck says that it only would have.
	HasChanged, IsCheck bool
	// IsMessage asks for Values to be shown in any case, as debug's are.
	IsMessage bool
	Values    *value.Dict
	Diffs     []*value.Dict
}

// Included says that some hosts go on with a file or a role.
type Included struct {
	Name, Item string
	IsItem     bool
	Hosts      []string
}

// Retrying says that until is not met yet.
type Retrying struct {
	Host, Task string
	Left       int
}

// Aborted says that the play has stopped for all hosts.
type Aborted struct{}

// Notice is a warning, or else a line for whoever watches.
type Notice struct {
	Text      string
	IsWarning bool
}

func (PlayStarted) event()  {}
func (*TaskStarted) event() {}
func (Result) event()       {}
func (Included) event()     {}
func (Retrying) event()     {}
func (Aborted) event()      {}
func (Notice) event()       {}

// Tally is one host's line in the recap.
type Tally struct {
	Host        string `json:"host"`
	OK          int    `json:"ok"`
	Changed     int    `json:"changed"`
	Unreachable int    `json:"unreachable"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Rescued     int    `json:"rescued"`
	Ignored     int    `json:"ignored"`
	// Task and Why are those of the failure that has taken the host out of the run.
	Task string `json:"failed_task,omitempty"`
	Why  string `json:"why,omitempty"`
	// IsUnfinished marks a host that another's failure has stopped, or kept from starting.
	IsUnfinished bool `json:"unfinished,omitempty"`
}
