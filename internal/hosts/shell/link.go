package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// link is the process, ssh or sh, at whose other end a shell listens.
type link struct {
	token   string
	process *os.Process
	isLocal bool
	input   *os.File
	// pieces is closed when the process has ended, and all it wrote is read.
	pieces    chan piece
	hasExited atomic.Bool
	dropped   chan struct{}
	drop      func()
	// said is the latest of stderr, and printed of stdout.
	said, printed tail
}

var (
	errEnded   = errors.New("the connection has ended")
	errTimeout = errors.New("no answer came")
)

const (
	// lastWords is how long the streams are read after the process has ended, since a proxy may keep them open.
	lastWords = time.Second
	// closeTime is how long a host gets to clean up.
	closeTime = 5 * time.Second
)

func startLink(cmd *exec.Cmd, isLocal bool) (*link, error) {
	var near, far []*os.File
	defer func() { closeAll(far) }()
	for stream := range 3 {
		ours, theirs, err := os.Pipe()
		if err != nil {
			closeAll(near)
			return nil, err
		} else if stream == 0 {
			ours, theirs = theirs, ours
		}
		near, far = append(near, ours), append(far, theirs)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = far[0], far[1], far[2]
	if err := cmd.Start(); err != nil {
		closeAll(near)
		return nil, err
	}
	l := &link{token: rand.Text(), process: cmd.Process, isLocal: isLocal, input: near[0], pieces: make(chan piece, 16), dropped: make(chan struct{})}
	l.drop = sync.OnceFunc(func() {
		close(l.dropped)
		if !l.hasExited.Load() {
			interrupt(l.process, l.isLocal)
		}
		closeAll(near)
	})
	go l.watch(cmd, near[1], near[2])
	return l, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func (l *link) watch(cmd *exec.Cmd, stdout, stderr *os.File) {
	var reading sync.WaitGroup
	for _, stream := range []*os.File{stdout, stderr} {
		reading.Go(func() {
			split(stream, l.token, func(p piece) bool {
				p.isStderr = stream == stderr
				select {
				case l.pieces <- p:
					return true
				case <-l.dropped:
					return false
				}
			})
		})
	}
	_ = cmd.Wait() // Its status adds nothing to what it said.
	l.hasExited.Store(true)
	giveUp := time.AfterFunc(lastWords, l.drop)
	reading.Wait()
	giveUp.Stop()
	close(l.pieces)
}

// send leaves a failure for next to find, which then has the reason too.
func (l *link) send(text string) { _, _ = io.WriteString(l.input, text) }

// next waits for a piece, for ever if timeout is nil.
func (l *link) next(ctx context.Context, timeout <-chan time.Time) (piece, error) {
	select {
	case p, isOpen := <-l.pieces:
		switch {
		case !isOpen:
			return p, errEnded
		case p.mark == 0 && p.isStderr:
			l.said.add(p.bytes)
		case p.mark == 0:
			l.printed.add(p.bytes)
		}
		return p, failureOf(p)
	case <-timeout:
		return piece{}, errTimeout
	case <-ctx.Done():
		return piece{}, ctx.Err()
	}
}

var errNestedEnded = errors.New("the nested shell has ended")

func failureOf(p piece) error {
	switch p.mark {
	case markNoFolder:
		return errors.New("the host has no place for temporary files: none of $TMPDIR, /tmp, /var/tmp, /dev/shm and the home folder can be written to")
	case markNoInput:
		return errors.New("the host could not store what was sent to it: its temporary folder ($TMPDIR or /tmp) may be full")
	case markFailed:
		return errNestedEnded
	}
	return nil
}

// await skips all until the mark has come so many times, and returns its number on stdout.
func (l *link) await(ctx context.Context, mark byte, times int, timeout <-chan time.Time) (number int, err error) {
	for times > 0 {
		p, err := l.next(ctx, timeout)
		if err != nil {
			return 0, err
		} else if p.mark == mark {
			times--
			number += p.number
		}
	}
	return number, nil
}

// close lets the shells end by themselves, so that their files are gone when it returns.
func (l *link) close() {
	defer l.drop()
	l.input.Close()
	_, _ = l.await(context.Background(), markFailed, 1, time.After(closeTime)) // Every outcome is an end.
}
