package library

import "strings"

func (w *yamlWriter) write(s string) {
	w.out.WriteString(s)
	w.column += width(s)
	w.afterSpace, w.onlyMargin = false, false
}

func (w *yamlWriter) word(s string) {
	if !w.afterSpace {
		s = " " + s
	}
	w.write(s)
}

// bullet writes a sign after which a collection may start on the same line.
func (w *yamlWriter) bullet(sign string, margin int) {
	w.startLine(margin)
	w.write(sign)
	w.onlyMargin = true
}

func (w *yamlWriter) endLine(with string) {
	w.out.WriteString(with)
	w.column, w.afterSpace, w.onlyMargin = 0, true, true
}

func (w *yamlWriter) startLine(margin int) {
	if !w.onlyMargin || w.column > margin || (w.column == margin && !w.afterSpace) {
		w.endLine(w.newline)
	}
	w.write(strings.Repeat(" ", margin-w.column))
	w.afterSpace, w.onlyMargin = true, true
}
