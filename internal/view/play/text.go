// Package play shows a run of playbooks, as ansible-playbook does or as JSON.
package play

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/cairn-iac/cairn/internal/hosts/run"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/view/human/style"
)

// View takes a run's events, and then its recap.
type View interface {
	Event(run.Event)
	Recap([]run.Tally)
}

// Text is for people.
type Text struct {
	Out, Err                 io.Writer
	Colors                   style.Palette
	Width                    int
	Verbosity, DiffContext   int
	ShowsSkipped, ShowsClean bool

	// heading is the task under whose name the last line stands.
	heading *run.TaskStarted
}

// line keeps what a host has said from moving the cursor.
func (t *Text) line(color style.Style, format string, args ...any) {
	text := style.SafeLines(fmt.Sprintf(format, args...))
	if color != "" {
		text = t.Colors.Paint(color, text)
	}
	fmt.Fprintln(t.Out, text)
}

func (t *Text) banner(title string) {
	t.line("", "\n%s %s", title, strings.Repeat("*", max(max(t.Width-1, 79)-utf8.RuneCountInString(title), 3)))
}

func (t *Text) head(task *run.TaskStarted) {
	if t.heading != nil && *t.heading == *task {
		return
	}
	t.heading = task
	if t.banner(map[bool]string{false: "TASK", true: "RUNNING HANDLER"}[task.IsHandler] + " [" + task.Name + "]"); t.Verbosity > 1 {
		t.line(style.Grey, "task path: %s", task.At)
	}
}

// Event implements View.
func (t *Text) Event(e run.Event) {
	switch e := e.(type) {
	case run.PlayStarted:
		if t.banner("PLAY [" + e.Name + "]"); len(e.Hosts) == 0 {
			t.line(style.Cyan, "skipping: no hosts matched")
		}
	case *run.TaskStarted:
		if e.IsFree {
			break
		} else if t.heading = nil; t.ShowsSkipped && t.ShowsClean {
			t.head(e)
		}
	case run.Result:
		t.result(e)
	case run.Included:
		t.line(style.Cyan, "included: %s for %s%s", e.Name, strings.Join(e.Hosts, ", "), map[bool]string{true: " => (item=" + e.Item + ")"}[e.IsItem])
	case run.Retrying:
		t.line(style.Grey, "FAILED - RETRYING: [%s]: %s (%d retries left).", e.Host, e.Task, e.Left)
	case run.Aborted:
		t.banner("NO MORE HOSTS LEFT")
	case run.Notice:
		if e.IsWarning {
			fmt.Fprintln(t.Err, t.Colors.Paint(style.Yellow, "[WARNING]: "+style.SafeLines(e.Text)))
		} else {
			t.line("", "%s", e.Text)
		}
	}
}

func (t *Text) values(r run.Result) string {
	format := value.JSON{SortKeys: true}
	if r.IsMessage || t.Verbosity > 2 {
		format.Indent = new("    ")
	}
	text, err := format.Encode(r.Values)
	if err != nil {
		return value.Repr(r.Values)
	}
	return text
}

func (t *Text) result(r run.Result) {
	isLost := r.Status == run.Failed || r.Status == run.Unreachable
	if (r.Status == run.Skipped && !t.ShowsSkipped) || (r.Status == run.OK && !t.ShowsClean) {
		return
	}
	t.head(r.Task)
	who, item, details := r.Host, "", ""
	if r.Delegate != "" && r.Delegate != r.Host && r.Status != run.Skipped {
		who += " -> " + r.Delegate
	}
	if r.IsItem {
		item = " => (item=" + r.Item + ")"
	}
	if r.IsMessage || (t.Verbosity > 0 && r.Values != nil) {
		details = " => " + t.values(r)
	}
	for _, diff := range r.Diffs {
		t.diff(diff)
	}
	switch {
	case r.Status == run.Skipped:
		t.line(style.Cyan, "skipping: [%s]%s%s%s", who, item, map[bool]string{true: " "}[r.IsItem], details)
	case r.HasItems && r.Status != run.Unreachable, !isLost && strings.HasPrefix(r.Task.Action, "include_") && r.Task.Action != "include_vars":
	case isLost && r.IsItem:
		t.line(style.Red, "failed: [%s] (item=%s) => %s", who, r.Item, t.values(r))
	case isLost:
		t.line(style.Red, "fatal: [%s]: %s! => %s", who, strings.ToUpper(string(r.Status)), t.values(r))
	default:
		t.line(map[run.Status]style.Style{run.OK: style.Green, run.Changed: style.Yellow}[r.Status], "%s: [%s]%s%s", r.Status, who, item, details)
	}
	if r.IsIgnored && !r.IsItem {
		t.line(style.Cyan, "...ignoring")
	}
}

// Recap implements View. It ends with the hosts that have failed, and why.
func (t *Text) Recap(tallies []run.Tally) {
	t.banner("PLAY RECAP")
	var lost []run.Tally
	var unfinished []string
	for _, h := range tallies {
		if h.IsUnfinished {
			unfinished = append(unfinished, h.Host)
		}
		if h == (run.Tally{Host: h.Host, IsUnfinished: true}) {
			continue
		}
		color := style.Green
		if h.Task != "" {
			color, lost = style.Red, append(lost, h)
		} else if h.Changed > 0 {
			color = style.Yellow
		}
		t.line(color, "%-26s : ok=%-4d changed=%-4d unreachable=%-4d failed=%-4d skipped=%-4d rescued=%-4d ignored=%-4d", h.Host, h.OK, h.Changed, h.Unreachable, h.Failed, h.Skipped, h.Rescued, h.Ignored)
	}
	if lost != nil {
		t.banner("FAILED HOSTS")
		for _, h := range lost {
			why := []rune(strings.Join(strings.Fields(h.Why), " "))
			t.line(style.Red, "%s, at [%s]: %s", h.Host, h.Task, string(why[:min(len(why), 500)]))
		}
		if unfinished != nil {
			t.line(style.Yellow, "Left unfinished: %s", strings.Join(unfinished, ", "))
		}
		t.line("", "\nTo run only these again, add --retry-failed.")
	}
	t.line("", "")
}
