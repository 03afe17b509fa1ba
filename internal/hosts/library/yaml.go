package library

import (
	"math"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// yamlWriter lays out YAML byte for byte as Ansible does, which no Go library can: it folds at a width, and does not indent lists in dicts.
type yamlWriter struct {
	step, width int
	sorts       bool
	// flow is true, false, or nil for only those collections that hold no others.
	flow           any
	style, newline string

	// anchors has a name for each collection that comes more than once, and written those that have come.
	anchors map[any]string
	written map[any]bool

	out    strings.Builder
	column int
	// afterSpace is set where no space is needed, and onlyMargin while the line has nothing but indentation, - and ?.
	afterSpace, onlyMargin bool
}

// spot is where in a document a value stands.
type spot struct {
	// margin is -1 outside any collection.
	margin, depth         int
	inFlow, inDict, isKey bool
}

func toYAML(c *call, usualStep int, usualFlow any) string {
	w := &yamlWriter{
		step: c.integer("indent", usualStep), width: c.integer("width", 80),
		sorts: c.flag("sort_keys", true), flow: c.or("default_flow_style", usualFlow),
		style: c.choice("default_style", "", "'", `"`), newline: c.choice("line_break", "\n", "\r\n", "\r"),
		anchors: map[any]string{}, written: map[any]bool{}, afterSpace: true, onlyMargin: true,
	}
	if w.step < 2 || w.step > 9 {
		w.step = 2
	}
	if w.width < 0 {
		w.width = math.MaxInt
	} else if w.width <= 2*w.step {
		w.width = 80
	}
	if c.flag("explicit_start", false) {
		w.word("---")
	}
	w.findAnchors(c.input, map[any]bool{}, 0)
	w.value(c.input, spot{margin: -1})
	w.startLine(0)
	if c.flag("explicit_end", false) {
		w.write("..." + w.newline)
	}
	return w.out.String()
}

func (w *yamlWriter) value(v any, at spot) {
	checkDepth(at.depth)
	if isScalar(v) {
		w.scalar(v, at)
		return
	} else if w.refer(v) {
		return
	}
	var dict *value.Dict
	items := iterate(v)
	children := items
	if isDict(v) {
		dict = asDict(v, "")
		items, children = w.order(items), slices.Concat(items, mapped(items, dict.Get))
	}
	isLeaf := w.style == "" && !slices.ContainsFunc(children, func(child any) bool { return !isScalar(child) })
	inner := spot{margin: at.margin + w.step, depth: at.depth + 1, inDict: dict != nil}
	if at.inFlow || len(items) == 0 || value.Truth(w.flow) || (w.flow == nil && isLeaf) {
		inner.margin, inner.inFlow = max(at.margin, 0)+w.step, true
		w.flowCollection(items, dict, inner)
		return
	}
	if at.margin < 0 || (dict == nil && at.inDict && !w.onlyMargin) {
		inner.margin = max(at.margin, 0)
	}
	for _, item := range items {
		if dict == nil {
			w.bullet("-", inner.margin)
			w.value(item, inner)
		} else {
			w.blockEntry(item, dict.Get(item), inner)
		}
	}
}

// order leaves keys that cannot be compared as they come.
func (w *yamlWriter) order(keys []any) []any {
	areComparable := true
	inOrder := slices.SortedStableFunc(slices.Values(keys), func(a, b any) int {
		order, err := value.Compare(a, b)
		areComparable = areComparable && err == nil
		return order
	})
	if w.sorts && areComparable {
		return inOrder
	}
	return keys
}

func (w *yamlWriter) blockEntry(key, v any, at spot) {
	if w.startLine(at.margin); !w.shortKey(key, at) {
		w.bullet("?", at.margin)
		w.value(key, at)
		w.bullet(":", at.margin)
	}
	w.value(v, at)
}

// shortKey writes a key and its colon, unless the key needs a ? before it.
func (w *yamlWriter) shortKey(key any, at spot) bool {
	const longest = 128
	if !isScalar(key) || len(value.Str(key)) > longest || strings.ContainsFunc(value.Str(key), isYAMLBreak) {
		return false
	}
	at.isKey = true
	w.scalar(key, at)
	w.write(":")
	return true
}

func (w *yamlWriter) flowCollection(items []any, dict *value.Dict, at spot) {
	brackets := "[]"
	if dict != nil {
		brackets = "{}"
	}
	foldIfFull := func() {
		if w.column > w.width {
			w.startLine(at.margin)
		}
	}
	w.word(brackets[:1])
	w.afterSpace = true
	for i, item := range items {
		if i > 0 {
			w.write(",")
		}
		if foldIfFull(); dict != nil {
			if !w.shortKey(item, at) {
				w.word("?")
				w.value(item, at)
				foldIfFull()
				w.word(":")
			}
			item = dict.Get(item)
		}
		w.value(item, at)
	}
	w.write(brackets[1:])
}
