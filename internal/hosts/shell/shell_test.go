//go:build unix

package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestAnyBytesPassUnchanged(t *testing.T) {
	eachShell(t, func(_ *testing.T, h *host) {
		for _, input := range []string{"", "-n", "%s\\n'\x00" + "1\r\n\n", "\x1e", noise(inlineLimit), noise(inlineLimit + 1), noise(3 << 20)} {
			h.want(fed("cat", input), Output{Stdout: input})
			h.want(fed("cat >&2", input), Output{Stderr: input})
		}
		for _, text := range []string{"", "-e", "'; exit 3; '", "$(exit) `exit` \\\n*", "\xc3'\xe2\x82", strings.ReplaceAll(noise(4000), "\x00", "")} {
			h.want(Command{Script: `printf '%s|' "$#" "$1" "$V"`, Args: []string{text, ""}, Environ: []string{"V=" + text}}, Output{Stdout: "2|" + text + "|" + text + "|"})
		}
	})
}

func TestScriptsLeaveTheSessionAlone(t *testing.T) {
	eachShell(t, func(t *testing.T, h *host) {
		for script, want := range map[string]Output{
			"":                                 {},
			"exit 255":                         {Status: 255},
			"cat; read -r line":                {Status: 1},
			"exec >&- 2>&-":                    {},
			"exec sh -c 'kill -9 $$'":          {Status: 137},
			"cd /; umask 777; V=1; set -e":     {},
			"trap 'echo last' EXIT; env true":  {Stdout: "last\n"},
			"echo a; echo b >/dev/stdout":      {Stdout: "a\nb\n"},
			"yes | head -n 1; wait":            {Stdout: "y\n"},
			`rm -rf "$TMPDIR"/.cairn*; echo x`: {Stdout: "x\n"},
		} {
			h.want(Command{Script: script}, want)
			h.want(Command{Script: `echo "$#$V"; [ "$PWD" != / ]`}, Output{Stdout: "0\n"})
		}
		if out, err := h.Run(t.Context(), Command{Script: "if ' ("}); err != nil || out.Status == 0 || out.Stderr == "" {
			t.Errorf("a syntax error gave %+v, %v", out, err)
		}
		h.want(fed("read -r line; echo $line", "one\nexit 9\n"), Output{Stdout: "one\n"})
		h.want(Command{Script: `cat "$TMPDIR"/.cairn*/m`}, Output{Stdout: "\x1e" + h.link.token + "E000"})
		h.wantWorking()
	})
}

func TestDaemonNeitherHangsNorSpills(t *testing.T) {
	eachShell(t, func(_ *testing.T, h *host) {
		h.want(Command{Script: `(trap '' PIPE; until [ -e go ]; do sleep 0.02; done; echo late; echo late >&2; : >written) & echo started`}, Output{Stdout: "started\n"})
		h.want(Command{Script: `: >go; until [ -e written ]; do sleep 0.02; done; echo mine`}, Output{Stdout: "mine\n"})
	})
}

func TestOneShellServesManyScripts(t *testing.T) {
	eachShell(t, func(t *testing.T, h *host) {
		first, err := h.Run(t.Context(), Command{Script: "echo $$"})
		must(t, err)
		for i := range 2*runsPerFolder + 5 {
			h.want(Command{Script: `echo $$; echo "$1" >&2`, Args: []string{strconv.Itoa(i)}}, Output{Stdout: first.Stdout, Stderr: strconv.Itoa(i) + "\n"})
		}
	})
}

func TestTemporaryFilesArePrivateAndKeepNoInput(t *testing.T) {
	h := startHost(t, "")
	h.want(fed(":", "hunter2"), Output{})
	h.want(Command{Script: `cd "$TMPDIR"/.cairn* && ls -ld . | cut -c 1-10 && cat 1`}, Output{Stdout: "drwx------\n"})
	h.Close()
	if left, _ := os.ReadDir(h.tmp); len(left) > 0 {
		t.Errorf("Close left %v", left)
	}
	h.wantWorking()
}

func TestStdoutStreams(t *testing.T) {
	h := startHost(t, "")
	var got bytes.Buffer
	h.want(Command{Script: "echo out; echo err >&2", Stdout: &got}, Output{Stderr: "err\n"})
	if got.String() != "out\n" {
		t.Errorf("got %q", &got)
	}
	reader, writer := io.Pipe()
	reader.Close()
	if _, err := h.Run(t.Context(), Command{Script: "yes", Stdout: writer}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	h.wantWorking()
}

func TestCancellingReturnsAndReconnects(t *testing.T) {
	h := startHost(t, "")
	never, _ := io.Pipe()
	defer never.Close()
	for _, c := range []Command{{Script: "sleep 600"}, {Script: "cat", Stdin: never, StdinSize: 1 << 20}} {
		h.wantWorking()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := h.Run(ctx, c)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		h.wantNoFiles()
	}
}

func TestKilledShellIsUnreachable(t *testing.T) {
	h := startHost(t, "")
	_, err := h.Run(t.Context(), Command{Script: "echo hunter2 >&2; kill -9 $$"})
	if !errors.As(err, new(*Unreachable)) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	h.wantWorking()
	must(t, h.link.process.Kill())
	eventually(t, "the shell has ended", h.link.hasExited.Load)
	h.wantWorking()
}

func TestRefusalAfterTheLoginIsShown(t *testing.T) {
	h := startHost(t, "")
	h.install("ssh", "echo 'Please log in as admin.'")
	_, err := Open(t.Context(), Target{Host: "web"}, h.options)
	if !errors.As(err, new(*Unreachable)) || !strings.Contains(err.Error(), "web: Please log in as admin.") {
		t.Errorf("got %v", err)
	}
}

func TestWhatNoShellCanHoldIsRefused(t *testing.T) {
	h := startHost(t, "")
	for _, c := range []Command{{Args: []string{"hunter2\x00"}}, {Environ: []string{"a-b=hunter2"}}, {Environ: []string{"hunter2"}}} {
		if _, err := h.Run(t.Context(), c); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestMarksAreFoundAcrossReads(t *testing.T) {
	var got strings.Builder
	split(iotest.OneByteReader(strings.NewReader("a\x1eTO\x1e\x1eTOKEND042b")), "TOKEN", func(p piece) bool {
		if p.mark != 0 {
			p.bytes = []byte("<" + string(p.mark) + strconv.Itoa(p.number) + ">")
		}
		got.Write(p.bytes)
		return true
	})
	if got.String() != "a\x1eTO\x1e<D42>b" {
		t.Errorf("got %q", &got)
	}
}

func BenchmarkRun(b *testing.B) {
	s, err := Open(b.Context(), Target{Local: true}, Options{})
	must(b, err)
	defer s.Close()
	for b.Loop() {
		_, err := s.Run(b.Context(), Command{Script: `echo "$1"`, Args: []string{"hello"}})
		must(b, err)
	}
}
