// Package vault decrypts the files and strings of Ansible Vault.
package vault

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// The reasons why a sound vault stays shut.
var (
	ErrNoPassword    = errors.New("a vault needs its password: give --vault-password-file, --vault-id or --ask-vault-pass")
	ErrWrongPassword = errors.New("decryption failed: no vault password that was given fits")
)

// Keyring holds passwords, and what they have opened. It is safe for concurrent use. A nil one has no passwords.
type Keyring struct {
	mutex  sync.Mutex
	keys   []key
	opened map[[sha256.Size]byte]func() ([]byte, error)
	// noted waits for a watcher.
	noted   []string
	watcher func(secret string)
}

type key struct{ label, password string }

// Add takes in a password. Its label is only a hint of which to try first.
func (k *Keyring) Add(label string, password []byte) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.keys = append(k.keys, key{label, string(password)})
	k.opened = map[[sha256.Size]byte]func() ([]byte, error){} // What failed may open now.
}

// IsEmpty reports whether there is no password.
func (k *Keyring) IsEmpty() bool {
	if k == nil {
		return true
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return len(k.keys) == 0
}

// Decrypt opens a vault of the format 1.1 or 1.2.
func (k *Keyring) Decrypt(data []byte) ([]byte, error) {
	if k.IsEmpty() {
		return nil, ErrNoPassword
	}
	digest := sha256.Sum256(data)
	k.mutex.Lock()
	open, isKnown := k.opened[digest]
	if !isKnown {
		keys := slices.Clone(k.keys)
		open = sync.OnceValues(func() ([]byte, error) { return decrypt(data, keys) })
		k.opened[digest] = open
	}
	k.mutex.Unlock()
	plain, err := open()
	return slices.Clone(plain), err
}

func decrypt(data []byte, keys []key) ([]byte, error) {
	e, err := parseEnvelope(data)
	if err != nil {
		return nil, err
	}
	for _, sameLabel := range []bool{true, false} {
		for _, key := range keys {
			if (key.label == e.label) != sameLabel {
				continue
			}
			if plain, err := e.open(key.password); !errors.Is(err, ErrWrongPassword) {
				return plain, err
			}
		}
	}
	return nil, ErrWrongPassword
}

// ReadFile reads any file byte for byte, and decrypts it if it is a vault.
func (k *Keyring) ReadFile(path string) (content []byte, isSecret bool, err error) {
	if content, err = os.ReadFile(path); err != nil || !IsEncrypted(content) {
		return content, false, err
	}
	if content, err = k.Decrypt(content); err != nil {
		return nil, true, fmt.Errorf("%s: %w", path, err)
	}
	return content, true, nil
}

// Note tells of a secret as soon as it is read, since a host may print it before any task has used it.
func (k *Keyring) Note(secret string) {
	if k == nil {
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.watcher == nil {
		k.noted = append(k.noted, secret)
	} else {
		k.watcher(secret)
	}
}

// Watch is given each secret that has been noted, or will be.
func (k *Keyring) Watch(watcher func(secret string)) {
	if k == nil {
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, secret := range k.noted {
		watcher(secret)
	}
	k.noted, k.watcher = nil, watcher
}
