package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"sync"
	"time"
)

// Options are the controller's side of a connection.
type Options struct {
	// Dir is where ssh or the local shell starts, and Environ is all of its environment.
	Dir     string
	Environ []string
}

// Shell is a Runner that keeps its connection. After that is lost or closed, the next script makes another.
type Shell struct {
	target  Target
	options Options

	mu   sync.Mutex
	link *link
	// login is the shell of the user who logs in. nested, unless nil, runs inside it as become says.
	login, nested *level
	become        Become
	// loginUser is known once a script has asked to become that very user.
	loginUser string
	// hasStraggler says that something still holds the last script's output.
	hasStraggler bool
	lastUsed     time.Time
}

const (
	usualTimeout = 10 * time.Second
	// loginTime is added to the timeout, for authentication and profiles.
	loginTime = 30 * time.Second
	// idleTime is when a connection must prove itself again: the host may have rebooted meanwhile.
	idleTime = time.Second
)

// Open connects. If the host cannot be reached, the error is an *Unreachable.
func Open(ctx context.Context, target Target, o Options) (*Shell, error) {
	target.Timeout = cmp.Or(max(target.Timeout, 0), usualTimeout)
	s := &Shell{target: target, options: o}
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Shell) connect(ctx context.Context) error {
	cmd, err := s.command(ctx)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	l, err := startLink(cmd, s.target.Local)
	if err != nil {
		return &Unreachable{fmt.Sprintf("cannot start a shell on %s: %v", s.name(), err)}
	}
	login, err := startLevel(ctx, l, s.target.Timeout+loginTime)
	if err != nil {
		l.drop()
		return cmp.Or(ctx.Err(), error(s.whyNotConnected(l, err)))
	}
	s.link, s.login, s.nested, s.become, s.hasStraggler, s.lastUsed = l, login, nil, Become{}, false, time.Now()
	return nil
}

func (s *Shell) command(ctx context.Context) (*exec.Cmd, error) {
	if !s.target.Local {
		return sshCommand(ctx, s.target, s.options)
	} else if runtime.GOOS == "windows" {
		return nil, errors.New("a local connection needs a POSIX shell, which Windows does not have")
	}
	return s.options.Command(context.WithoutCancel(ctx), "/bin/sh"), nil
}

func (s *Shell) name() string {
	if s.target.Local {
		return "this machine"
	}
	return s.target.Host
}

// Run implements Runner. If the context ends first, its error is returned, and a script on another machine is left to finish.
func (s *Shell) Run(ctx context.Context, c Command) (Output, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmp.Or(ctx.Err(), c.check()); err != nil {
		return Output{}, err
	}
	if s.link != nil && !s.isAlive(ctx) {
		s.disconnect()
	}
	if s.link == nil {
		if err := s.connect(ctx); err != nil {
			return Output{}, err
		}
	}
	keepLink := context.AfterFunc(ctx, s.link.drop)
	var out Output
	err := s.switchTo(ctx, c.Become)
	if err == nil {
		out, err = s.execute(ctx, c)
	}
	if s.lastUsed = time.Now(); keepLink() && err == nil {
		return out, nil
	}
	if errors.Is(err, errEnded) || errors.Is(err, errNestedEnded) || errors.Is(err, errTimeout) {
		err = s.lost()
	}
	s.disconnect()
	return Output{}, cmp.Or(ctx.Err(), err)
}

// isAlive also cuts off what the last script left holding its output.
func (s *Shell) isAlive(ctx context.Context) bool {
	select {
	case <-s.link.dropped:
		return false
	default:
	}
	request := "_c_sync\n"
	if s.hasStraggler {
		request = "_c_stop; " + request
	} else if !s.link.hasExited.Load() && time.Since(s.lastUsed) < idleTime {
		return true
	}
	s.hasStraggler = false
	s.link.send(request)
	_, err := s.link.await(ctx, markSync, 2, time.After(s.target.Timeout))
	return err == nil
}

var sshFarewell = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Connection to \S+ closed|Timeout, server|client_loop:|Read from remote host|Received disconnect)`)
})

// lost repeats only what ssh says, since the script's own stderr may be secret.
func (s *Shell) lost() error {
	reason := "the connection to " + s.name() + " was lost"
	if said := s.link.said.lastLines(1); sshFarewell().MatchString(said) {
		reason += ": " + said
	}
	return &Unreachable{reason}
}

func (s *Shell) disconnect() {
	s.link.drop()
	s.link = nil
}

// Close ends the connection, once the host has removed its temporary files.
func (s *Shell) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		s.link.close()
		s.link = nil
	}
}
