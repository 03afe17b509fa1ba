// Package program runs the program that declares a stack, turns what it declares into configuration, and calls it back.
package program

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// maxMessage is far above a program of 100,000 resources.
const maxMessage = 256 << 20

// Options say what to run. One of Command, TypeScript and Inline is set.
type Options struct {
	Dir        string
	Environ    []string
	Command    []string
	TypeScript string
	// Inline serves the protocol in this process.
	Inline   func(io.ReadWriter)
	Patience time.Duration

	Stack string
	// Config has the plain values, and Secrets names the others.
	Config  map[string]cty.Value
	Secrets []string
	// Saved are the answers of a saved plan, and nil without one.
	Saved Answers
	// Read evaluates LookupResult in the configuration of one lookup.
	Read func(context.Context, *Text) (cty.Value, hcl.Diagnostics)
	// Print gets each line that the program writes, without the secrets that it was given.
	Print func(string)
}

// Program is one that has declared its graph, and waits for callbacks.
type Program struct {
	*Text
	options Options
	graph   graph
	process *process
	conn    io.ReadWriteCloser
	given   mark.Secrets

	// declaring has the lookups and the end of the graph, in their order.
	declaring chan protocol.Message
	// stopped ends once the program can answer no more, and its cause says why.
	stopped context.Context
	stop    context.CancelCauseFunc

	writing sync.Mutex
	mu      sync.Mutex
	calls   map[question]*call
	asked   []*call
	lookups Answers
}

// failure is an error with its place in the program.
type failure struct {
	message string
	at      protocol.Position
}

func (f *failure) Error() string { return f.message }

func failAt(at protocol.Position, format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), at}
}

// Run starts a program, and waits until it has declared all. Only then is there a graph: any other end is an error.
func Run(ctx context.Context, options Options) (*Program, hcl.Diagnostics) {
	p := &Program{options: options, declaring: make(chan protocol.Message, 1024), calls: map[question]*call{}, lookups: Answers{}}
	p.stopped, p.stop = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { p.stop(errors.New("it was interrupted")) })()
	defer time.AfterFunc(options.Patience, func() {
		p.stop(fmt.Errorf("it has not declared its resources after %s. Close any timer or connection that it leaves open or, if it needs longer, raise timeout in the program block", options.Patience))
	}).Stop()
	err := p.connect()
	if err == nil {
		err = p.declare(ctx)
	}
	if err != nil {
		p.Close()
		return nil, p.describe(err)
	}
	return p, nil
}

func (p *Program) describe(err error) hcl.Diagnostics {
	if diags, are := errors.AsType[hcl.Diagnostics](err); are {
		return diags
	}
	var at hcl.Range
	if f, isPlaced := errors.AsType[*failure](err); isPlaced {
		at = rangeOf(p.options.Dir, f.at)
	}
	return diag.ErrorAt(at, "The program failed", "%s", diag.Sentence(p.given.Mask(err.Error())))
}

// Check reports a failure since the graph was declared, which may mean that the graph is not whole.
func (p *Program) Check() hcl.Diagnostics {
	if err := context.Cause(p.stopped); err != nil {
		return p.describe(err)
	}
	return nil
}

// Close ends the program.
func (p *Program) Close() {
	p.stop(errors.New("it has been closed"))
	if p.conn != nil {
		p.conn.Close()
	}
	p.process.end()
}

func (p *Program) declare(ctx context.Context) error {
	start := protocol.Message{Type: protocol.Start, Stack: p.options.Stack, Config: map[string]any{}, Secrets: p.options.Secrets}
	for key, value := range p.options.Config {
		start.Config[key] = plain(value)
	}
	p.graph = graph{config: p.options.Config, secrets: p.options.Secrets, consulted: map[string]bool{}}
	p.send(start)
	for {
		select {
		case <-p.stopped.Done():
			return context.Cause(p.stopped)
		case m := <-p.declaring:
			err := p.graph.add(m.Nodes)
			if err == nil && m.Type == protocol.Declared {
				p.Text, err = p.render(0)
				return err
			} else if err == nil {
				err = p.lookUp(ctx, m)
			}
			if err != nil {
				return err
			}
		}
	}
}

func (p *Program) send(m protocol.Message) {
	// A program that reads nothing must not hold up the one who waits for its answer.
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		_ = json.NewEncoder(p.conn).Encode(m) // Reading finds that the program has gone.
	}()
}

func newScanner(conn io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxMessage)
	return lines
}

// listen takes the program's messages until it has gone.
func (p *Program) listen(lines *bufio.Scanner) error {
	for declared := false; lines.Scan(); {
		var m protocol.Message
		if decode(lines.Bytes(), &m) != nil {
			return errors.New("it sent a line that is not a message of the protocol")
		}
		switch {
		case m.Type == protocol.Failed:
			return &failure{m.Error, m.At}
		case m.Type == protocol.Result:
			p.answered(m)
		case declared || (m.Type != protocol.Lookup && m.Type != protocol.Declared):
			return fmt.Errorf("it sent a message of type %q out of turn", m.Type)
		default:
			select {
			case p.declaring <- m:
				declared = m.Type == protocol.Declared
			case <-p.stopped.Done():
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a message of more than %d MiB", maxMessage>>20)
	}
	return p.process.endedEarly()
}
