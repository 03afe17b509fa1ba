package play

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/view/human/style"
)

func linesOf(side any) []string {
	text, isText := side.(string)
	if !isText && side != nil {
		text, _ = value.JSON{Indent: new("    "), SortKeys: true}.Encode(side) // It has come from a module.
		text += "\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n\\ No newline at end of file\x00"
	}
	lines := slices.Collect(strings.Lines(text))
	if n := len(lines); n > 1 && strings.HasSuffix(lines[n-1], "\x00") {
		return append(lines[:n-2], lines[n-2]+strings.TrimSuffix(lines[n-1], "\x00")+"\n")
	}
	return lines
}

// unified writes one of a module's diffs.
func unified(diff *value.Dict, context int) (text string) {
	for _, note := range [][2]string{{"dst_binary", "destination file appears to be binary"}, {"src_binary", "source file appears to be binary"}, {"dst_larger", "destination file is too large"}, {"src_larger", "source file is too large"}} {
		if diff.Has(note[0]) {
			text += "diff skipped: " + note[1] + "\n"
		}
	}
	header := func(side string) string {
		if name := diff.Get(side + "_header"); name != nil {
			return side + ": " + value.Str(name)
		}
		return side
	}
	if diff.Has("before") && diff.Has("after") {
		changes, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{ // It writes to memory.
			A: linesOf(diff.Get("before")), B: linesOf(diff.Get("after")), FromFile: header("before"), ToFile: header("after"), Context: context,
		})
		text += changes
	}
	prepared, _ := diff.Get("prepared").(string)
	return text + prepared
}

func (t *Text) diff(diff *value.Dict) {
	text := unified(diff, t.DiffContext)
	for line := range strings.Lines(text) {
		t.line(map[byte]style.Style{'+': style.Green, '-': style.Red, '@': style.Cyan}[line[0]], "%s", strings.TrimSuffix(line, "\n"))
	}
	if text != "" {
		t.line("", "")
	}
}
