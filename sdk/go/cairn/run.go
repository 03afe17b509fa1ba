package cairn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// only is the process's one run, under Run. It takes the callbacks whose input names no run.
var only atomic.Pointer[program]

// Run is the whole of a program's main. It declares the stack, serves callbacks until Cairn is done, and exits.
func Run(declare Program) {
	address := os.Getenv(protocol.AddressVariable)
	if address == "" {
		fmt.Fprintln(os.Stderr, "This program declares a stack for Cairn. Run cairn preview or cairn up in its folder.")
		os.Exit(2)
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Cairn cannot be reached:", err)
		os.Exit(1)
	}
	Serve(conn, os.Getenv(protocol.TokenVariable), func(ctx *Context) error {
		only.Store(ctx.program)
		return declare(ctx)
	})
	os.Exit(0)
}

// incoming keeps a value as JSON, to be decoded as the type that the program expects.
type incoming struct {
	protocol.Message
	Value json.RawMessage `json:"value"`
}

type session struct {
	*program
	writing sync.Mutex
	out     *json.Encoder
	// asking is held for a whole lookup. It guards sent, which counts nodes.
	asking  sync.Mutex
	sent    int
	answers chan json.RawMessage
}

// Serve is Run on a connection of the caller's. It returns once that has ended.
func Serve(conn io.ReadWriter, token string, declare Program) {
	s := &session{out: json.NewEncoder(conn), answers: make(chan json.RawMessage, 1)}
	defer close(s.answers)
	s.program = &program{lookUp: s.ask, onFailure: func(f *failure) {
		s.send(protocol.Message{Type: protocol.Failed, Error: f.error.Error(), At: f.at})
	}}
	s.send(protocol.Message{Type: protocol.Hello, Version: protocol.Version, Token: token})
	in := json.NewDecoder(conn)
	for in.UseNumber(); ; {
		var m incoming
		if in.Decode(&m) != nil {
			return
		}
		switch m.Type {
		case protocol.Start:
			s.start = m.Message
			go s.declareAll(declare)
		case protocol.Result:
			s.answers <- m.Value
		case protocol.Call:
			go s.answer(m)
		}
	}
}

func (s *session) send(m protocol.Message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.out.Encode(m) // Reading finds that Cairn has gone.
}

func (s *session) declareAll(declare Program) {
	hasReturned := false
	defer func() {
		if !hasReturned {
			s.fail(protocol.Position{}, errors.New("its goroutine ended before it returned"))
		}
	}()
	isWhole := s.declare(declare)
	if hasReturned = true; isWhole {
		s.asking.Lock()
		defer s.asking.Unlock()
		s.send(protocol.Message{Type: protocol.Declared, Nodes: s.unsent()})
	}
}

func (s *session) unsent() (nodes []protocol.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range s.nodes[s.sent:] {
		nodes = append(nodes, n.Node)
	}
	s.sent = len(s.nodes)
	return nodes
}

func (s *session) ask(n *node) (json.RawMessage, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	s.send(protocol.Message{Type: protocol.Lookup, ID: n.number, Node: n.number, Nodes: s.unsent()})
	if answer, isOpen := <-s.answers; isOpen {
		return answer, nil
	}
	return nil, errors.New("the run has ended")
}

func (s *session) answer(m incoming) {
	reply := protocol.Message{Type: protocol.Result, ID: m.ID}
	if result, failed := s.call(m.Node, m.Value); failed != nil {
		reply.Error, reply.At = "a callback failed: "+failed.error.Error(), failed.at
	} else {
		reply.Value = result
	}
	s.send(reply)
}
