//go:build peers && linux

package transport_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/test/guest"
	"github.com/cairn-iac/cairn/test/guest/sshd"
)

func TestSSH(t *testing.T) {
	hosts := guest.Light(t, 2)
	with := func(arguments string) shell.Target {
		target := hosts[0].Target()
		target.Arguments += " " + arguments
		return target
	}
	home := shell.Command{Script: `printf %s "$HOME"`}

	t.Run("arguments that would get in the way", func(t *testing.T) {
		sockets := t.TempDir()
		s := open(t, with("-C -tt -vvv -o ControlMaster=auto -oControlPersist=60s -o 'ControlPath "+sockets+"/%(x)s' -o RequestTTY=force -o LogLevel=DEBUG3"))
		data := strings.Repeat("\x00\r\n~.\xff", 1<<19)
		want(t, s, fed("cat", data), data)
		if left, _ := os.ReadDir(sockets); len(left) > 0 {
			t.Errorf("a master was left: %v", left)
		}
	})
	t.Run("a jump host", func(t *testing.T) {
		want(t, open(t, with("-J "+hosts[1].User+"@bastion")), home, hosts[0].Home)
	})
	t.Run("host keys", func(t *testing.T) {
		known := filepath.Join(t.TempDir(), "known_hosts")
		target := with("-o UserKnownHostsFile=" + known)
		for _, target.Password = range []string{"hunter2", ""} {
			_, err := shell.Open(t.Context(), target, options())
			wantError(t, err, "is not known. Connect once with ssh")
		}
		other, err := sshd.WriteKey(known + ".key")
		must(t, err)
		must(t, os.WriteFile(known, fmt.Appendf(nil, "[127.0.0.1]:%d %s", target.Port, other), 0o600))
		_, err = shell.Open(t.Context(), target, options())
		wantError(t, err, "is not the one in known_hosts")
		target.AcceptAnyHostKey = true
		want(t, open(t, target), home, hosts[0].Home)
	})
	t.Run("a server that says nothing", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		target := with("")
		target.Port, target.Timeout = listener.Addr().(*net.TCPAddr).Port, time.Second
		_, err = shell.Open(t.Context(), target, options())
		if wantError(t, err, "timed out"); !errors.As(err, new(*shell.Unreachable)) {
			t.Errorf("got a %T", err)
		}
	})
	t.Run("cancelling", func(t *testing.T) {
		s := open(t, hosts[0].Target())
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := s.Run(ctx, shell.Command{Script: "while echo waiting; do sleep 0.1; done"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		want(t, s, home, hosts[0].Home)
	})
}

func BenchmarkRun(b *testing.B) {
	s := open(b, guest.Light(b, 1)[0].Target())
	large := strings.Repeat("\x00", 64<<20)
	b.Run("small", func(b *testing.B) {
		for b.Loop() {
			want(b, s, shell.Command{Script: "echo hello"}, "hello\n")
		}
	})
	b.Run("large", func(b *testing.B) {
		b.SetBytes(2 * int64(len(large)))
		for b.Loop() {
			want(b, s, fed("cat", large), large)
		}
	})
}
