package sshconn

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/cairn-iac/cairn/internal/wait"
)

const (
	// attemptLimit ends an attempt on a host that drops packets or never speaks, as one that is starting may.
	attemptLimit = 30 * time.Second
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
)

// Dial tries to log in until it succeeds, the timeout passes or ctx ends.
// A refused login is tried again too, since a new host often gets its keys after its server starts.
func Dial(ctx context.Context, config Config) (*Client, error) {
	hops, err := config.hops()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	var last error
	backoff := wait.Backoff{First: firstPause, Longest: longestPause}
	for ; limited.Err() == nil; wait.For(limited, backoff.Next()) {
		client, err := attempt(limited, config, hops)
		if err == nil {
			return client, nil
		}
		// An attempt that the deadline cut short says less than the one before it.
		if deadline, _ := limited.Deadline(); limited.Err() != nil || !time.Now().Before(deadline) {
			last = cmp.Or(last, err)
			break
		}
		if last = err; config.Retrying != nil {
			config.Retrying(err)
		}
	}
	if ctx.Err() != nil {
		return nil, ErrInterrupted
	}
	return nil, fmt.Errorf("no connection within %s: %w", config.Timeout, cmp.Or(last, limited.Err()))
}

func (c Config) hops() ([]*hop, error) {
	target, err := newHop(c.Endpoint)
	if err != nil || c.Bastion == nil {
		return []*hop{target}, err
	}
	bastion, err := newHop(*c.Bastion)
	if err != nil {
		return nil, fmt.Errorf("for the bastion, %w", err)
	}
	return []*hop{bastion, target}, nil
}

func attempt(ctx context.Context, config Config, hops []*hop) (_ *Client, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptLimit)
	defer cancel()
	base, err := dialTCP(ctx, config.Proxy, hops[0].address())
	if err != nil {
		return nil, err
	}
	client := &Client{base: base, agent: openAgent(config.Agent), windows: config.Windows}
	// A handshake takes no context, so closing its connection is what ends it.
	disarm := context.AfterFunc(ctx, client.Close)
	defer func() {
		if !disarm() {
			err = fmt.Errorf("%s did not answer in time", config.address())
		}
		if err != nil {
			client.Close()
		}
	}()
	for _, h := range hops {
		conn := base
		if client.ssh != nil {
			if conn, err = client.ssh.DialContext(ctx, "tcp", h.address()); err != nil {
				return nil, fmt.Errorf("the bastion cannot reach %s: %w", h.address(), err)
			}
		}
		if client.ssh, err = h.logIn(conn, client.agent); err != nil {
			return nil, err
		}
	}
	if err := client.agent.serve(client.ssh); err != nil {
		return nil, err
	}
	go client.keepAlive(cmp.Or(config.KeepAlive, 15*time.Second))
	return client, nil
}

func (h *hop) logIn(conn net.Conn, agent *agentConn) (*ssh.Client, error) {
	config := &ssh.ClientConfig{User: h.User, Auth: h.methods(agent), HostKeyCallback: h.verify, HostKeyAlgorithms: h.hostKeyAlgorithms()}
	secured, channels, requests, err := ssh.NewClientConn(conn, h.address(), config)
	if err != nil {
		return nil, fmt.Errorf("cannot log in to %s as %s: %w%s", h.address(), h.User, err, agent.trouble())
	}
	return ssh.NewClient(secured, channels, requests), nil
}
