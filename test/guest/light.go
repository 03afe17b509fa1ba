//go:build peers && linux

package guest

import (
	"os"
	"testing"

	"github.com/cairn-iac/cairn/test/guest/sshd"
)

// Light returns n hosts that need no root. They are this very machine, so tasks must keep to each one's Home.
func Light(t testing.TB, n int) []sshd.Account {
	t.Helper()
	server, err := sshd.Start(os.Getenv("CAIRN_OPENSSH"), n)
	must(t, err)
	t.Cleanup(server.Stop)
	return server.Accounts
}
