package play

import (
	"encoding/json"
	"io"

	"github.com/cairn-iac/cairn/internal/hosts/run"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// JSON writes one object a line.
type JSON struct {
	Out         io.Writer
	DiffContext int
}

type fields = map[string]any

func (j JSON) send(kind string, message fields) {
	message["type"] = kind
	_ = json.NewEncoder(j.Out).Encode(message) // A run goes on without its reader.
}

// Event implements View.
func (j JSON) Event(e run.Event) {
	switch e := e.(type) {
	case run.PlayStarted:
		j.send("play", fields{"name": e.Name, "hosts": append([]string{}, e.Hosts...)})
	case *run.TaskStarted:
		j.send("task", fields{"name": e.Name, "module": e.Action, "at": e.At.String(), "handler": e.IsHandler})
	case run.Result:
		j.result(e)
	case run.Included:
		j.send("included", fields{"name": e.Name, "hosts": e.Hosts})
	case run.Retrying:
		j.send("retrying", fields{"task": e.Task, "host": e.Host, "left": e.Left})
	case run.Aborted:
		j.send("aborted", fields{})
	case run.Notice:
		j.send(map[bool]string{true: "warning", false: "notice"}[e.IsWarning], fields{"text": e.Text})
	}
}

func (j JSON) result(r run.Result) {
	kind, message := "result", fields{"task": r.Task.Name, "host": r.Host, "status": r.Status, "changed": r.HasChanged, "ignored": r.IsIgnored, "check": r.IsCheck}
	if r.IsItem {
		kind, message["item"] = "item", r.Item
	}
	if r.Delegate != "" {
		message["delegate"] = r.Delegate
	}
	if text, _ := (value.JSON{}).Encode(r.Values); r.Values != nil && json.Valid([]byte(text)) {
		message["values"] = json.RawMessage(text)
	}
	changes := ""
	for _, diff := range r.Diffs {
		changes += unified(diff, j.DiffContext)
		message["diff"] = changes
	}
	j.send(kind, message)
}

// Recap implements View.
func (j JSON) Recap(tallies []run.Tally) {
	j.send("recap", fields{"hosts": append([]run.Tally{}, tallies...)})
}
