package play

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/run"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Lists says which parts of a playbook to show.
type Lists struct{ Hosts, Tasks, Tags bool }

// List shows a playbook without running it.
func (t *Text) List(playbook string, outlines []run.Outline, lists Lists) {
	t.line("", "\nplaybook: %s", playbook)
	for i, o := range outlines {
		if lists == (Lists{}) {
			return
		}
		t.line("", "\n  play #%d (%s): %s\tTAGS: [%s]", i+1, o.Pattern, o.Name, strings.Join(o.Tags, ","))
		if lists.Hosts {
			t.line("", "    pattern: %s\n    hosts (%d):", value.Repr(value.NewList(o.Pattern)), len(o.Hosts))
			for _, name := range o.Hosts {
				t.line("", "      %s", name)
			}
		}
		if lists.Tasks {
			t.line("", "    tasks:")
		}
		var tags []string
		for _, e := range o.Tasks {
			if !e.IsListed {
				continue
			} else if tags = append(tags, e.Tags...); lists.Tasks {
				t.line("", "      %s\tTAGS: [%s]", e.Name, strings.Join(e.Tags, ", "))
			}
		}
		if slices.Sort(tags); lists.Tags {
			t.line("", "      TASK TAGS: [%s]", strings.Join(slices.Compact(tags), ", "))
		}
	}
}

// Report says who runs each task.
func (t *Text) Report(outlines []run.Outline, place func(value.Place) string) {
	counts := map[string]int{}
	for _, o := range outlines {
		t.line("", "play: %s", o.Name)
		for _, e := range o.Tasks {
			kind, note := "native", ""
			if e.NotNative != "" {
				kind, note = "ansible", ": "+e.NotNative
			} else if e.IsOpen {
				kind, note = "open", ": its tasks are known only when it runs"
			}
			counts[kind]++
			t.line("", "  %-8s %s (%s, %s)%s", kind, e.Name, e.Module, place(e.At), note)
		}
	}
	fmt.Fprintf(t.Out, "\nNative tasks: %d. For Ansible: %d. Includes not followed: %d.\n", counts["native"], counts["ansible"], counts["open"])
}
