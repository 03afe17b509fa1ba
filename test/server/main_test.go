//go:build peers && linux

// Package server_test runs cairn server and its workers as processes, and uses them as a team would.
package server_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/testprovider"
	"github.com/cairn-iac/cairn/test/services"
)

// cairn is the program under test, and cliConfig gives it the test providers.
var cairn, cliConfig string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "server")
	if err == nil {
		err = build(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func build(dir string) error {
	cairn, cliConfig = filepath.Join(dir, "cairn"), filepath.Join(dir, "cli.tfrc")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", cairn, "../../cmd/cairn").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	mirror, err := testprovider.Mirror()
	if err != nil {
		return err
	}
	return os.WriteFile(cliConfig, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror), 0o600)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a condition. Its limit is only there to end a test that hangs.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to " + what)
		}
	}
}

// matches checks a text against patterns. One that starts with ! must not match.
func matches(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		negated := pattern[0] == '!'
		if regexp.MustCompile("(?s)"+pattern[map[bool]int{true: 1}[negated]:]).MatchString(text) == negated {
			t.Errorf("%s does not hold for:\n%s", pattern, text)
		}
	}
}

// process is cairn running in the background.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
	mu    sync.Mutex
	out   bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.String()
}

func launch(t testing.TB, environ []string, args ...string) *process {
	temporary, err := os.MkdirTemp("", "w") // A socket's path must be short.
	must(t, err)
	p := &process{cmd: exec.Command(cairn, args...), ended: make(chan struct{})}
	p.cmd.Env = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + temporary, "TF_CLI_CONFIG_FILE=" + cliConfig, "COLUMNS=1000", "GORACE=" + os.Getenv("GORACE")}, environ)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = p, p, time.Second
	must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Its state says how it ended.
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.kill()
		if matches(t, p.output(), "!DATA RACE"); t.Failed() {
			lines := regexp.MustCompile(`(?m)^.*"msg":"request".*"status":20.*\n`).ReplaceAllString(p.output(), "")
			t.Logf("cairn %s:\n%s", args[0], lines[max(len(lines)-4000, 0):])
		}
		_ = os.RemoveAll(temporary)
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	p.wait()
}

func (p *process) wait() int {
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}

// run returns the output of a command that must exit with a code.
func run(t testing.TB, code int, environ []string, args ...string) string {
	t.Helper()
	p := launch(t, environ, args...)
	if got := p.wait(); got != code {
		t.Fatalf("cairn %v exits with %d, want %d:\n%s", args, got, code, p.output())
	}
	return p.output()
}

// postgres returns the address of a new database.
func postgres(t testing.TB) string {
	return "postgres://admin@" + services.Start(t, "postgres")[0].Address + "/postgres?sslmode=disable"
}

// onEachDatabase gives a test the flags that choose one.
func onEachDatabase(t *testing.T, test func(t *testing.T, flags ...string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, "-database", postgres(t)) })
}
