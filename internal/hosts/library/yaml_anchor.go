package library

import (
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func hasIdentity(v any) bool { return isA[*value.List](v) || isA[*value.Dict](v) }

// findAnchors numbers collections in the order in which they come a second time.
func (w *yamlWriter) findAnchors(v any, seen map[any]bool, depth int) {
	checkDepth(depth)
	if hasIdentity(v) {
		if seen[v] && w.anchors[v] == "" {
			w.anchors[v] = fmt.Sprintf("id%03d", len(w.anchors)+1)
		}
		if seen[v] {
			return
		}
		seen[v] = true
	}
	children, _ := value.Items(v)
	if dict, is := v.(*value.Dict); is {
		children = mapped(w.order(dict.Keys()), dict.Get)
	}
	for _, child := range children {
		w.findAnchors(child, seen, depth+1)
	}
}

// refer writes a collection's anchor, or the alias that stands for it.
func (w *yamlWriter) refer(v any) (isAlias bool) {
	if !hasIdentity(v) || w.anchors[v] == "" {
		return false
	} else if w.written[v] {
		w.word("*" + w.anchors[v])
		return true
	}
	w.word("&" + w.anchors[v])
	w.written[v] = true
	return false
}
