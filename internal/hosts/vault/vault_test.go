package vault_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/hosts/vault/vaulttest"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func TestDecryptHoweverItIsSaved(t *testing.T) {
	sealed := vaulttest.Encrypt("a\r\n", "right")
	wide, err := text.EncodeLike([]byte("\xff\xfe"), []byte(sealed))
	if err != nil {
		t.Fatal(err)
	}
	keyring := vaulttest.Keyring("wrong", "right")
	var group sync.WaitGroup
	for _, saved := range []string{
		sealed, sealed, sealed, "\xef\xbb\xbf" + sealed, string(wide), strings.ReplaceAll(sealed, "\n", " \r\n"), strings.Replace(sealed, "1.1;AES256", "1.2;AES256;other", 1),
	} {
		group.Go(func() {
			plain, err := keyring.Decrypt([]byte(saved))
			if string(plain) != "a\r\n" || !vault.IsEncrypted([]byte(saved)) {
				t.Errorf("%q: got %q, %v", saved, plain, err)
			}
			clear(plain) // The next caller must not see this.
		})
	}
	group.Wait()
}

func TestWhatStaysShut(t *testing.T) {
	sealed := vaulttest.Encrypt("a", "right")
	if _, err := (*vault.Keyring)(nil).Decrypt([]byte(sealed)); !errors.Is(err, vault.ErrNoPassword) {
		t.Errorf("without a password: %v", err)
	}
	keyring := vaulttest.Keyring("wrong")
	if _, err := keyring.Decrypt([]byte(sealed)); !errors.Is(err, vault.ErrWrongPassword) {
		t.Errorf("with the wrong password: %v", err)
	}
	keyring.Add("late", []byte("right"))
	if plain, err := keyring.Decrypt([]byte(sealed)); string(plain) != "a" {
		t.Errorf("with a password that came later: %v", err)
	}
	altered := sealed[:len(sealed)-3] + map[bool]string{true: "31\n", false: "30\n"}[strings.HasSuffix(sealed, "30\n")]
	for data, want := range map[string]string{
		altered: "decryption failed", sealed[:len(sealed)-20]: "cut short", "a: 1": "not a vault", strings.Replace(sealed, "1.1", "2.0", 1): "format 1.1 or 1.2",
	} {
		if _, err := keyring.Decrypt([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func write(t *testing.T, name, content string, mode os.FileMode) (dir string) {
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestReadFileKeepsEachByte(t *testing.T) {
	const content = "\xff\xfea\x00\r\x00\n"
	for saved, wantSecret := range map[string]bool{content: false, vaulttest.Encrypt(content, "p"): true} {
		got, isSecret, err := vaulttest.Keyring("p").ReadFile(filepath.Join(write(t, "f", saved, 0o600), "f"))
		if string(got) != content || isSecret != wantSecret {
			t.Errorf("got %q, %v, %v", got, isSecret, err)
		}
	}
}

func TestReadPassword(t *testing.T) {
	t.Setenv("OF_THE_PROCESS", "x")
	for _, c := range []struct {
		name, content string
		mode          os.FileMode
		want, problem string
	}{
		{"plain", " a b\r\n", 0o600, "a b", ""},
		{"wide", "\xff\xfea\x00\r\x00\n\x00", 0o600, "a", ""},
		{"blank", "\n", 0o600, "", "empty password"},
		{"sealed", vaulttest.Encrypt("a", "b"), 0o600, "", "itself a vault"},
		{"script", "#!/bin/sh\necho \" $#$OF_THE_PROCESS\"; test -f script", 0o700, " 0", ""},
		{"keys-client.sh", "#!/bin/sh\necho \"$*\"", 0o700, "--vault-id prod", ""},
		{"fails", "#!/bin/sh -x\necho hunter2; exit 2", 0o700, "", "exit status 2"},
		{"marked", "hunter2", 0o700, "", "chmod -x"},
	} {
		if c.mode == 0o700 && runtime.GOOS == "windows" {
			continue
		}
		got, err := vault.ReadPassword(t.Context(), c.name, "prod", write(t, c.name, c.content, c.mode), nil)
		if string(got) != c.want || (err != nil && (!strings.Contains(err.Error(), c.problem) || strings.Contains(err.Error(), "hunter2"))) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func FuzzDecrypt(f *testing.F) {
	f.Add(vaulttest.Encrypt("plain", "p"))
	f.Add("$ANSIBLE_VAULT;1.2;AES256;a\n30300a30300a")
	f.Fuzz(func(t *testing.T, data string) {
		if plain, err := vaulttest.Keyring("p").Decrypt([]byte(data)); err == nil && string(plain) != "plain" {
			t.Errorf("an altered vault gave %q", plain)
		}
	})
}
