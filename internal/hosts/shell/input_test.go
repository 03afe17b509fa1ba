//go:build unix

package shell

import (
	"strings"
	"testing"
)

func TestInputArrivesWhereHeadCannotCountBytes(t *testing.T) {
	h := startHost(t, "")
	h.install("head", "exit 1")
	h.want(fed("cat", noise(1<<20+7)), Output{Stdout: noise(1<<20 + 7)})
}

func TestInputThatCannotBeStoredIsNeverRun(t *testing.T) {
	h := startHost(t, "ulimit -f 1; exec sh")
	_, err := h.Run(t.Context(), fed(": >ran", strings.Repeat(": >ran\n", 1<<17)))
	if err == nil || !strings.Contains(err.Error(), "may be full") || h.has("ran") {
		t.Errorf("got %v, and ran is %t", err, h.has("ran"))
	}
}

func TestUnfinishedInputRunsNothing(t *testing.T) {
	eachShell(t, func(t *testing.T, h *host) {
		for _, size := range []int{100, 1 << 20} {
			c := fed(": >ran", noise(size))
			c.StdinSize++
			if _, err := h.Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), "cannot read") {
				t.Errorf("got %v", err)
			}
		}
		h.wantWorking()
		if h.has("ran") {
			t.Error("the script ran")
		}
	})
}

func TestPartOfARequestRunsNothing(t *testing.T) {
	request := (&level{scripts: map[string]int{}}).request(Command{Script: "echo ran >>log", Args: []string{"a"}}, []byte("input"), 0)
	h := startHost(t, "")
	for _, cut := range []int{len(request) / 2, strings.Index(request, "_c_status"), len(request) - 2, len(request)} {
		h.wantWorking()
		h.link.send(request[:cut])
		h.Close()
		h.wantNoFiles()
		if h.has("log") != (cut == len(request)) {
			t.Errorf("after %q, having run is %t", request[:cut], h.has("log"))
		}
	}
}
