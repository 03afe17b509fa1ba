//go:build peers && linux

package guest

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// relay passes connections from a port on the test's loopback to the guest's sshd.
type relay struct {
	listener net.Listener
	network  *os.File

	mu   sync.Mutex
	open []net.Conn
	// allowance, if positive, is how many more bytes the guest gets before a cut.
	allowance int
}

func startRelay(t testing.TB, pid int) *relay {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{listener: listener, network: network}
	var serving sync.WaitGroup
	serving.Go(r.serve)
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
		r.Cut()
		network.Close()
	})
	return r
}

func (r *relay) port() int { return r.listener.Addr().(*net.TCPAddr).Port }

func (r *relay) serve() {
	for {
		client, err := r.listener.Accept()
		if err != nil {
			return
		}
		dialed := make(chan net.Conn)
		go func() { dialed <- r.dial() }()
		server := <-dialed
		if server == nil {
			client.Close()
			continue
		}
		r.mu.Lock()
		r.open = append(r.open, client, server)
		r.mu.Unlock()
		pass := func(to io.Writer, from io.Reader) {
			_, _ = io.Copy(to, from) // However it ends, both ends learn of it.
			client.Close()
			server.Close()
		}
		go pass(client, server)
		go pass(metered{server, r}, client)
	}
}

// dial moves its thread into the guest's network for good, so the thread ends with the goroutine.
func (r *relay) dial() net.Conn {
	runtime.LockOSThread()
	if unix.Setns(int(r.network.Fd()), unix.CLONE_NEWNET) != nil {
		return nil
	}
	server, _ := net.Dial("tcp", "127.0.0.1:22") // The client sees a failure as a closed connection.
	return server
}

// Cut breaks every open connection. New ones can be made.
func (r *relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		conn.Close()
	}
	r.open = nil
}

// CutAfter cuts once, when so many more bytes have been sent to the guest.
func (r *relay) CutAfter(bytes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allowance = bytes
}

type metered struct {
	to    io.Writer
	relay *relay
}

func (m metered) Write(data []byte) (int, error) {
	m.relay.mu.Lock()
	isSpent := m.relay.allowance > 0 && m.relay.allowance <= len(data)
	m.relay.allowance = max(0, m.relay.allowance-len(data))
	m.relay.mu.Unlock()
	if isSpent {
		m.relay.Cut()
	}
	return m.to.Write(data)
}
