//go:build peers && linux

package server_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/test/manual"
	"github.com/cairn-iac/cairn/test/port"
)

// typed splits a block into its exported variables and its commands, with the test's values in the place of its examples.
func typed(block string, replacements ...string) (environ []string, commands [][]string) {
	for line := range strings.Lines(strings.NewReplacer(replacements...).Replace(block)) {
		line, _, _ = strings.Cut(line, " #")
		if words := strings.Fields(line); len(words) > 0 && words[0] == "export" {
			environ = append(environ, words[1:]...)
		} else if len(words) > 0 {
			commands = append(commands, words[1:])
		}
	}
	return environ, commands
}

// loopbackCertificate writes one and its key.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	site := httptest.NewTLSServer(nil)
	defer site.Close()
	private, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certificate, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return certificate, key
}

func TestTheServersPage(t *testing.T) {
	t.Parallel()
	blocks := manual.Blocks(t, "docs/server.md")
	if len(blocks) != 4 {
		t.Fatalf("the page has %d blocks", len(blocks))
	}
	installing, several, backingUp, running := blocks[0], blocks[1], blocks[2], blocks[3]
	_, commands := typed(installing, ":8080", ":0", "/var/lib/cairn", t.TempDir())
	s := serve(t, nil, commands[0][1:]...)
	s.plainGit(files{"web/main.tf": data("a", "1")})
	s.addStack("web", model.Settings{})
	worker := call[control.IssuedToken](s.admin, "POST /api/tokens", control.TokenRequest{Name: "worker", Worker: true})

	backup, keyFile := filepath.Join(t.TempDir(), "backup"), filepath.Join(s.data, "key")
	_, commands = typed(backingUp, "/var/lib/cairn", s.data, "/srv/new", t.TempDir(), "the-key", keyFile, "cairn.backup", backup)
	for _, command := range commands {
		run(t, 0, nil, command...)
	}

	database, address := postgres(t), "127.0.0.1:"+strconv.Itoa(port.Free())
	run(t, 0, nil, "server", "restore", "-data", t.TempDir(), "-database", database, "-key-file", keyFile, backup)
	key, err := os.ReadFile(keyFile)
	must(t, err)
	certificate, private := loopbackCertificate(t)
	environ, commands := typed(several, "KEY=...", "KEY="+strings.TrimSpace(string(key)), "TOKEN=...", "TOKEN="+worker.Secret, "/var/lib/cairn", t.TempDir(),
		"postgres://cairn@db/cairn", database, ":443", address, "cairn.example.com", address, "cert.pem", certificate, "key.pem", private)
	serve(t, environ, commands[0][1:]...)
	launch(t, append(environ, "SSL_CERT_FILE="+certificate), commands[1]...)

	environ, commands = typed(running, "cairn.example.com", address, "...", s.admin.token, "app/web 7", "-auto-approve app/web 1")
	environ = append(environ, "SSL_CERT_FILE="+certificate)
	matches(t, run(t, 0, environ, commands[0]...), "app/web +new .* none")
	matches(t, run(t, 2, environ, commands[1]...), "1 to add")
	matches(t, run(t, 0, environ, commands[2]...), "Run 1 is applied")
}
