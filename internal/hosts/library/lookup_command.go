package library

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

func commandLookups() table {
	return table{
		"pipe": lookup("", func(c *call) []any {
			return c.eachTerm(func(command string) []any { return []any{strings.TrimRightFunc(c.run(command), isSpace)} })
		}),
		"lines": lookup("", func(c *call) []any {
			return c.eachTerm(func(command string) []any { return anys(splitLines(c.run(command), false)) })
		}),
	}
}

// maxFetched limits the output of a command, and the content of a URL.
const maxFetched = 64 << 20

var errTooLarge = fmt.Errorf("it gave more than the limit of %d MiB", maxFetched>>20)

// cappedBuffer stops its source when it is full.
type cappedBuffer struct {
	content bytes.Buffer
	stop    context.CancelCauseFunc
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.content.Len()+len(p) > maxFetched {
		b.stop(errTooLarge)
		return 0, errTooLarge
	}
	return b.content.Write(p)
}

// run keeps the command out of errors, since it may hold a password.
func (c *call) run(command string) string {
	ctx, stop := context.WithCancelCause(c.env.Context)
	defer stop(nil)
	output, complaints := &cappedBuffer{stop: stop}, &cappedBuffer{stop: stop}
	process := exec.CommandContext(ctx, shellName, "-c", command)
	// With a nil Env it would get the process's own.
	process.Dir, process.Env = c.playbookDir(), append([]string{}, c.env.Environ...)
	process.Stdout, process.Stderr, process.WaitDelay = output, complaints, time.Second
	err := process.Run()
	check(context.Cause(ctx))
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		complaint := strings.TrimSpace(complaints.content.String())
		fail("the command failed (%w) %s", err, complaint[max(len(complaint)-1000, 0):])
	}
	return output.content.String()
}
