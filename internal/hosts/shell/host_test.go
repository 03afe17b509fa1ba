//go:build unix

package shell

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// host is a shell behind a stand-in for ssh, with folders of its own.
type host struct {
	*Shell
	t             *testing.T
	dir, tmp, bin string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *host) install(name, script string) {
	must(h.t, os.WriteFile(filepath.Join(h.bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

// startHost runs the given shell text in the place of ssh, or connects locally if there is none.
func startHost(t *testing.T, ssh string) *host {
	h := &host{t: t, dir: t.TempDir(), tmp: t.TempDir(), bin: t.TempDir()}
	h.install("ssh", ssh)
	var err error
	h.Shell, err = Open(t.Context(), Target{Local: ssh == "", Host: "web"},
		Options{Dir: h.dir, Environ: []string{"PATH=" + h.bin + ":" + os.Getenv("PATH"), "TMPDIR=" + h.tmp, "LC_ALL=C.UTF-8"}})
	must(t, err)
	t.Cleanup(func() {
		h.Close()
		h.wantNoFiles()
	})
	return h
}

func eachShell(t *testing.T, test func(*testing.T, *host)) {
	t.Run("local", func(t *testing.T) { test(t, startHost(t, "")) })
	for _, shell := range []string{"dash", "bash --posix", "busybox sh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(strings.Fields(shell)[0]); err != nil {
				t.Skip(err)
			}
			test(t, startHost(t, `printf 'Welcome\036'; printf 'No mail' >&2; exec `+shell))
		})
	}
}

func (h *host) want(c Command, want Output) {
	h.t.Helper()
	if got, err := h.Run(h.t.Context(), c); err != nil || got != want {
		h.t.Fatalf("%s gave %.200q, %.200q, %d, %v; want %.200q, %.200q, %d", c.Script, got.Stdout, got.Stderr, got.Status, err, want.Stdout, want.Stderr, want.Status)
	}
}

func (h *host) wantWorking() {
	h.t.Helper()
	h.want(Command{Script: "echo out; echo err >&2"}, Output{Stdout: "out\n", Stderr: "err\n"})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never true: " + what)
		}
	}
}

func (h *host) wantNoFiles() {
	h.t.Helper()
	eventually(h.t, "the temporary files are gone", func() bool {
		left, err := os.ReadDir(h.tmp)
		return err == nil && len(left) == 0
	})
}

func (h *host) has(name string) bool {
	_, err := os.Stat(filepath.Join(h.dir, name))
	return err == nil
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func fed(script, input string) Command {
	return Command{Script: script, Stdin: strings.NewReader(input), StdinSize: int64(len(input))}
}
