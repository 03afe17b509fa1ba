package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	// inlineLimit is the most input that goes with the request. More is streamed, after another round trip.
	inlineLimit = 16 << 10
	// stragglerTime is how long what a script left in the background may still add to its output.
	stragglerTime = 250 * time.Millisecond
)

func (s *Shell) execute(ctx context.Context, c Command) (Output, error) {
	shell := cmp.Or(s.nested, s.login)
	var inline []byte
	var streamed int64
	switch {
	case c.Stdin == nil || c.StdinSize <= 0:
	case c.StdinSize > inlineLimit || !shell.hasBuiltinPrintf:
		streamed = c.StdinSize
	default:
		inline = make([]byte, c.StdinSize)
		if _, err := io.ReadFull(c.Stdin, inline); err != nil {
			return Output{}, unreadInput(c.StdinSize, err)
		}
	}
	s.link.send(shell.request(c, inline, streamed))
	if streamed == 0 {
		return s.collect(ctx, c.Stdout)
	}
	if _, err := s.link.await(ctx, markReceive, 1, nil); err != nil {
		return Output{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func(l *link) {
		if _, err := io.CopyN(sender{l}, c.Stdin, streamed); err != nil && err != errEnded { //nolint:errorlint // sender returns it bare.
			fail(unreadInput(streamed, err))
		}
	}(s.link)
	out, err := s.collect(ctx, c.Stdout)
	return out, cmp.Or(context.Cause(ctx), err)
}

func unreadInput(size int64, err error) error {
	return fmt.Errorf("cannot read the %d bytes that were to be sent: %w", size, err)
}

// sender tells a failure of the connection from one of the reader.
type sender struct{ *link }

func (s sender) Write(data []byte) (int, error) {
	n, err := s.input.Write(data)
	if err != nil {
		err = errEnded
	}
	return n, err
}

// capture is one of a script's streams.
type capture struct {
	to               io.Writer
	isDone, hasEnded bool
}

func (s *Shell) collect(ctx context.Context, sink io.Writer) (Output, error) {
	var stdout, stderr strings.Builder
	out, errs := &capture{to: cmp.Or(sink, io.Writer(&stdout))}, &capture{to: &stderr}
	var status int
	var patience <-chan time.Time
	for !out.hasEnded || !errs.hasEnded {
		p, err := s.link.next(ctx, patience)
		if err != nil && patience != nil {
			// The script has finished, even if the connection has not outlived it.
			s.hasStraggler = true
			break
		} else if err != nil {
			return Output{}, err
		}
		stream := out
		if p.isStderr {
			stream = errs
		}
		switch {
		case p.mark == markDone:
			stream.isDone, status = true, status+p.number
			if out.isDone && errs.isDone {
				patience = time.After(stragglerTime)
			}
		case p.mark == markEnd && stream.isDone:
			stream.hasEnded = true
		default:
			if _, err := stream.to.Write(p.bytes); err != nil {
				return Output{}, fmt.Errorf("cannot keep what the host sent: %w", err)
			}
		}
	}
	return Output{stdout.String(), stderr.String(), status}, nil
}
