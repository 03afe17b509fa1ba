package shell

import "strings"

// tail keeps the end of a stream, to explain a failure with.
type tail []byte

const tailSize = 4096

func (t *tail) add(data []byte) {
	all := append(*t, data[max(0, len(data)-tailSize):]...)
	*t = all[max(0, len(all)-tailSize):]
}

// lastLines returns them as one.
func (t tail) lastLines(count int) string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t), "?"), func(r rune) bool { return r < ' ' && r != '\t' })
	return strings.TrimSpace(strings.Join(lines[max(0, len(lines)-count):], " "))
}
