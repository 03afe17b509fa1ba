// Package cairn declares infrastructure in Go. It needs only the standard library.
//
//	func main() {
//		cairn.Run(func(ctx *cairn.Context) error {
//			bucket := aws.NewS3Bucket(ctx, "logs", aws.S3BucketArgs{Bucket: cairn.Value("logs")})
//			ctx.Export("arn", bucket.ARN())
//			return nil
//		})
//	}
//
// A mistake in a declaration is not returned. It fails the run, with its file and line.
package cairn

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// Program declares a stack. It must wait for any goroutine that declares.
type Program func(*Context) error

// node holds expressions in Value and Import, until its program gives it a number.
type node struct {
	protocol.Node
	program *program
	number  int
	run     func(json.RawMessage) (any, error)
}

// program is one run.
type program struct {
	start protocol.Message
	// lookUp reads a data source, and onFailure is told of the first failure.
	lookUp    func(*node) (json.RawMessage, error)
	onFailure func(*failure)

	mu    sync.Mutex
	nodes []*node
	// copies has this run's own of each callback of constants, which may be a package's variable that runs share.
	copies     map[*node]*node
	isDeclared bool
	// calling counts the callbacks under way.
	calling int
	failure *failure
}

type failure struct {
	error
	at protocol.Position
}

func (f *failure) Error() string {
	if f.at.File == "" {
		return f.error.Error()
	}
	return fmt.Sprintf("%s:%d: %s", f.at.File, f.at.Line, f.error)
}

func (f *failure) Unwrap() error { return f.error }

// caller returns the innermost line that is neither of the SDK, nor generated, nor of the runtime.
func caller() protocol.Position {
	var counters [24]uintptr
	for frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])]); ; {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "github.com/cairn-iac/cairn/sdk/go/cairn.") && !strings.HasPrefix(frame.Function, "runtime.") &&
			!strings.HasPrefix(frame.Function, "internal/") && !strings.HasSuffix(frame.File, ".gen.go") {
			return protocol.Position{File: frame.File, Line: frame.Line}
		} else if !more {
			return protocol.Position{}
		}
	}
}

func (p *program) fail(at protocol.Position, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failLocked(at, err)
}

func (p *program) failLocked(at protocol.Position, err error) {
	if p.failure == nil {
		p.failure = &failure{err, at}
		p.onFailure(p.failure)
	}
}

var errLate = errors.New("nothing can be declared inside a callback, or after the program has returned, since the plan would not show it. Pass the Output as an argument, or use cairn.ForEach")

func (p *program) isDeclaring() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.copies != nil && !p.isDeclared && p.calling == 0
}

func (p *program) add(n *node) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDeclared || p.calling > 0 {
		p.failLocked(n.At, errLate)
	} else if _, err := p.numberOf(n); err != nil {
		p.failLocked(n.At, err)
	}
}

// numberOf adds a node after all that it refers to.
func (p *program) numberOf(n *node) (_ int, err error) {
	if n.program == nil {
		if p.copies[n] == nil {
			p.copies[n] = &node{Node: n.Node, run: n.run, program: p}
		}
		n = p.copies[n]
	}
	if n.program != p {
		return 0, errors.New("this uses something that another run has declared")
	} else if n.number != 0 {
		return n.number, nil
	}
	if n.Value, err = wire(n.Value, p.numberOf); err == nil {
		n.Import, err = wire(n.Import, p.numberOf)
	}
	p.nodes = append(p.nodes, n)
	n.number = len(p.nodes)
	return n.number, err
}

// guarded runs the user's code. It turns a panic or an error into a failure, with the best place that it has.
func guarded(at protocol.Position, f func() error) (failed *failure) {
	defer func() {
		if cause := recover(); cause != nil {
			failed = &failure{fmt.Errorf("panic: %v", cause), caller()}
		}
	}()
	if err := f(); err != nil {
		if placed := new(failure); errors.As(err, &placed) {
			return placed
		}
		return &failure{err, at}
	}
	return nil
}

// declare reports whether the whole graph is there.
func (p *program) declare(declare Program) bool {
	p.copies = map[*node]*node{}
	failed := guarded(protocol.Position{}, func() error { return declare(&Context{program: p}) })
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDeclared = true; failed != nil {
		p.failLocked(failed.at, failed.error)
	}
	return p.failure == nil
}

// call returns a callback's result in the protocol's form.
func (p *program) call(number int, input json.RawMessage) (result any, failed *failure) {
	p.mu.Lock()
	n := p.nodes[number-1]
	p.calling++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.calling--
	}()
	failed = guarded(n.At, func() (err error) {
		if result, err = n.run(input); err == nil {
			result, err = wire(lift(result), func(*node) (int, error) {
				return 0, errors.New("a callback cannot return an Output. Give it that Output as one more input")
			})
		}
		return err
	})
	return result, failed
}
