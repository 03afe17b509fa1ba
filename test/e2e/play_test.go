//go:build unix

package e2e_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
)

func init() {
	commands["vault"] = positive("FILE...", 1, func(ts *testscript.TestScript, files []string) {
		writeFile(ts, "vault-password", "open-sesame\n")
		for _, file := range files {
			writeFile(ts, file, vaulttest.Encrypt(ts.ReadFile(file), "open-sesame"))
		}
	})
}

func TestPlayScripts(t *testing.T) { runScripts(t, "testdata/play", nil) }
