//go:build peers

package inventory_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

func TestVaultsThatAnsibleMakes(t *testing.T) {
	t.Parallel()
	files := map[string]string{"empty": "", "block": "sixteen bytes ..", "binary": "\xff\xfe\x00\r\n\x10"}
	p := newProject(t, files)
	p.write("password", " pässword \n\n")
	p.write("keys-client.sh", "#!/bin/sh\necho \" $1 $2 \"\n")
	p.run("ansible-vault", "encrypt", "--vault-password-file", "password", "empty", "block", "binary")
	p.write("string.yml", p.run("ansible-vault", "encrypt_string", "--vault-id", "prod@keys-client.sh", "--name", "token", "{{ 12 }}\n"))

	keyring := &vault.Keyring{}
	for label, path := range map[string]string{"default": "password", "prod": "keys-client.sh"} {
		password, err := vault.ReadPassword(t.Context(), path, label, p.dir, p.environ)
		p.must(err)
		keyring.Add(label, password)
	}
	for name, want := range files {
		if got, isSecret, err := keyring.ReadFile(filepath.Join(p.dir, name)); string(got) != want || !isSecret || err != nil {
			t.Errorf("%s: got %q, %v, %v", name, got, isSecret, err)
		}
	}
	source, err := yamlfile.ReadSource(filepath.Join(p.dir, "string.yml"), nil)
	p.must(err)
	vars, err := source.Parse(yamlfile.Options{Trusted: true, Vault: keyring})
	p.must(err)
	if got := p.open(vars.(*value.Dict).Get("token")); got != "{{ 12 }}\n" || !strings.Contains(string(source.Text), ";1.2;") {
		t.Errorf("got %#v from\n%s", got, source.Text)
	}
}
