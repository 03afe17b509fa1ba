package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
)

// PassphraseVariable gives the key of a stack that has secrets and no encryption block.
const PassphraseVariable = "CAIRN_PASSPHRASE"

// WithPassphrase has a stack with secrets use a passphrase, unless its state has a method. Only an encrypted stack reads others' states with it, since their outputs go into its own.
func (c *Config) WithPassphrase(text string, hasSecrets bool) (*Config, error) {
	var with Config
	if c != nil {
		with = *c
	}
	source := newPassphrase().(*passphrase)
	source.Passphrase = text
	keys := newKeyProvider("key_provider.pbkdf2.cairn")
	keys.source = source
	sealed := &method{address: PassphraseVariable, keys: keys}
	// The state was in the clear until its stack had a first secret.
	states := &Cipher{methods: []*method{sealed, {address: "unencrypted"}}}
	switch {
	case !hasSecrets:
	case with.state != nil && (!with.state.encrypts() || !with.Plan().encrypts()):
		return nil, errors.New("the stack has secrets, so neither its state nor its plans can have the method unencrypted")
	case with.state != nil:
	case text == "":
		return nil, fmt.Errorf("the stack's secrets need a key. Set %s, or give the state a method in an encryption block", PassphraseVariable)
	case len(text) < minPassphrase:
		return nil, fmt.Errorf("%s needs at least %d characters", PassphraseVariable, minPassphrase)
	default:
		if with.state = states; !with.plan.encrypts() {
			with.plan = &Cipher{methods: []*method{sealed}}
		}
	}
	if with.remoteDefault == nil && with.state.encrypts() && len(text) >= minPassphrase {
		with.remoteDefault = states
	}
	return &with, nil
}

// Vault encrypts the secrets of one config file. They share a key, so that a run asks its key provider once.
type Vault struct {
	gcm cipher.AEAD
	// Rewrapped is the file's key, if that is new or was under a fallback.
	Rewrapped string
}

// OpenVault opens a config file's key, or makes one if that is empty.
func (c *Cipher) OpenVault(wrapped string) (v *Vault, err error) {
	key, outdated := make([]byte, 32), wrapped == ""
	_, _ = rand.Read(key) // It never fails.
	if wrapped != "" {
		envelope, err := base64.StdEncoding.DecodeString(wrapped)
		if err != nil || !IsSealed(envelope) {
			return nil, errors.New("its key is damaged")
		} else if key, outdated, err = c.Open(envelope); err != nil {
			return nil, err
		}
	}
	v = &Vault{}
	if outdated {
		envelope, err := c.Seal(key, Label{})
		if err != nil {
			return nil, err
		}
		v.Rewrapped = base64.StdEncoding.EncodeToString(envelope)
	}
	block, err := aes.NewCipher(key)
	if err == nil {
		v.gcm, err = cipher.NewGCMWithRandomNonce(block)
	}
	return v, err
}

// Seal binds a secret to its name, so that it cannot be moved to a key that the program shows.
func (v *Vault) Seal(name, secret string) string {
	return base64.StdEncoding.EncodeToString(v.gcm.Seal(nil, nil, []byte(secret), []byte(name)))
}

// Open reverses Seal.
func (v *Vault) Open(name, sealed string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = v.gcm.Open(nil, nil, data, []byte(name))
	}
	if err != nil {
		return "", fmt.Errorf("the secret %q was altered, renamed or copied from another file; set it again", name)
	}
	return string(data), nil
}
