package program

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/install/cliconfig"
	"github.com/cairn-iac/cairn/internal/store/encryption"
)

// grace is how long a program may take over its last words.
const grace = 2 * time.Second

// process is nil for an inline program.
type process struct {
	cmd *exec.Cmd
	// ended is closed once the process has gone, and its output has been printed.
	ended chan struct{}
	tidy  func()
}

func (p *Program) launch(environ ...string) (err error) {
	words, tidy := p.options.Command, func() {}
	if p.options.TypeScript != "" {
		bundle, err := compile(p.options.Dir, p.options.TypeScript)
		if err != nil {
			return err
		}
		words, tidy = []string{"node", "--enable-source-maps", bundle}, func() { os.Remove(bundle) }
	}
	cmd := exec.Command(p.find(words[0]), words[1:]...)
	// The program gets secrets only in callbacks, and never their key.
	cmd.Dir, cmd.Env = p.options.Dir, append(slices.DeleteFunc(slices.Clone(p.options.Environ), func(entry string) bool {
		return strings.HasPrefix(entry, encryption.PassphraseVariable+"=") || strings.HasPrefix(entry, "TF_ENCRYPTION=")
	}), environ...)
	output, input := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = input, input, grace, apart()
	if err := cmd.Start(); err != nil {
		tidy()
		return fmt.Errorf("it cannot be started: %w", err)
	}
	p.process = &process{cmd, make(chan struct{}), tidy}
	go func() {
		_ = cmd.Wait() // The process's state says how it ended.
		input.Close()
	}()
	go func() {
		p.print(output)
		close(p.process.ended)
		// What it sent before it went says more than its exit does.
		time.AfterFunc(grace/10, func() { p.stop(p.process.endedEarly()) })
	}()
	return nil
}

// find looks a command up in the run's PATH, which need not be this process's.
func (p *Program) find(name string) string {
	folders := filepath.SplitList(cliconfig.Getenv(p.options.Environ, "PATH"))
	if strings.ContainsAny(name, `/\`) {
		return cliconfig.Abs(p.options.Dir, filepath.FromSlash(name))
	}
	for _, folder := range folders {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return found
		}
	}
	return name
}

func (p *Program) print(output io.Reader) {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		p.options.Print(p.given.Mask(lines.Text()))
	}
	if lines.Err() != nil {
		p.options.Print("(A line is longer than 1 MiB, so no more is shown.)")
		_, _ = io.Copy(io.Discard, output) // The program must not block on it.
	}
}

func (r *process) endedEarly() error {
	if r != nil {
		select {
		case <-r.ended:
			return fmt.Errorf("it ended before Cairn was done with it (%s).%s", r.cmd.ProcessState, map[bool]string{
				true: " It must declare its resources through the SDK's run function, and leave it to that to exit", false: " What it printed is above",
			}[r.cmd.ProcessState.Success()])
		case <-time.After(grace):
		}
	}
	return errors.New("it closed its connection before Cairn was done with it")
}

// end expects the closed connection to end the program.
func (r *process) end() {
	if r == nil {
		return
	}
	select {
	case <-r.ended:
	case <-time.After(grace):
		kill(r.cmd.Process)
		<-r.ended
	}
	r.tidy()
}
