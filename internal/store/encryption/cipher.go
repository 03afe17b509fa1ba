package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// KeyError means that a key is wrong or cannot be had. The data may well be whole, so it must not be replaced.
type KeyError struct{ reason string }

func (e *KeyError) Error() string { return e.reason }

// method is aes_gcm, or unencrypted if it has no keys.
type method struct {
	address string
	keys    *keyProvider
	aad     []byte
}

func (m *method) unencrypted() bool { return m.keys == nil }

func (m *method) gcm(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("%s gave a key of %d bytes, and AES needs 16, 24 or 32", m.keys.address, len(key))
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (m *method) sealer() (gcm cipher.AEAD, meta metadata, err error) {
	key, err := m.keys.sealingKey()
	if err == nil {
		gcm, err = m.gcm(key.secret)
	}
	if err != nil {
		return nil, nil, &KeyError{fmt.Sprintf("there is no key to encrypt with: %s", err)}
	}
	return gcm, key.meta, nil
}

func (m *method) open(e envelope) ([]byte, error) {
	key, err := m.keys.openingKey(e.Meta)
	if err != nil {
		return nil, err
	}
	gcm, err := m.gcm(key)
	if err != nil {
		return nil, err
	}
	plain, err := gcm.Open(nil, nil, e.Data, m.aad)
	if err != nil {
		return nil, errors.New("the key or aad is wrong, or the data was altered")
	}
	return plain, nil
}

// Cipher seals with its first method, and opens with any of them. It is safe for concurrent use.
// A nil Cipher passes plain data through.
type Cipher struct {
	methods []*method
}

func (c *Cipher) encrypts() bool { return c != nil && !c.methods[0].unencrypted() }

// HasFallback reports whether a change of method may be under way.
func (c *Cipher) HasFallback() bool { return c != nil && len(c.methods) > 1 }

// Ready obtains the key that Seal needs, so that a run can fail before it changes anything.
func (c *Cipher) Ready() error {
	if !c.encrypts() {
		return nil
	}
	_, _, err := c.methods[0].sealer()
	return err
}

// Seal returns an envelope on one line, or plain itself if the cipher does not encrypt.
func (c *Cipher) Seal(plain []byte, label Label) ([]byte, error) {
	if !c.encrypts() {
		return plain, nil
	}
	gcm, meta, err := c.methods[0].sealer()
	if err != nil {
		return nil, err
	}
	return encodeEnvelope(gcm.Seal(nil, nil, plain, c.methods[0].aad), meta, label)
}

// Open reverses Seal. Data is outdated if a fallback read it. An error other than a *KeyError means damage.
func (c *Cipher) Open(stored []byte) (plain []byte, outdated bool, err error) {
	if !IsSealed(stored) {
		return c.openPlain(stored)
	}
	e, err := decodeEnvelope(stored)
	if err != nil {
		return nil, false, err
	}
	if c == nil {
		return nil, false, &KeyError{"it is encrypted, and there is no encryption block or TF_ENCRYPTION with a method for it. " +
			"If it is under " + PassphraseVariable + ", set that, and give this stack a config with a key: check its file out, or run cairn config rekey"}
	}
	var failures []string
	for i, m := range c.methods {
		if m.unencrypted() {
			continue
		}
		if plain, err = m.open(e); err == nil {
			return plain, i > 0, nil
		}
		failures = append(failures, fmt.Sprintf("\n  %s: %s", m.address, err))
	}
	if failures == nil {
		return nil, false, &KeyError{"it is encrypted, and its only method is unencrypted. Name the method that encrypted it in a fallback block"}
	}
	return nil, false, &KeyError{fmt.Sprintf("it was encrypted with %.200q, and no configured method opens it:%s",
		strings.Join(slices.Sorted(maps.Keys(e.Meta)), ", "), strings.Join(failures, ""))}
}

func (c *Cipher) openPlain(stored []byte) (plain []byte, outdated bool, err error) {
	switch {
	case c == nil || slices.ContainsFunc(c.methods, (*method).unencrypted):
		return stored, c.encrypts(), nil
	case looksDamaged(stored):
		return nil, false, errors.New("it is empty, cut short or not valid JSON")
	}
	return nil, false, &KeyError{`it is not encrypted, so anyone could have written it. To accept it and migrate, declare method "unencrypted" "migrate" {}, ` +
		`and add fallback { method = method.unencrypted.migrate } beside the method`}
}
