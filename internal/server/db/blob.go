package db

import (
	"bytes"
	"compress/gzip"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// Key encrypts the blobs.
type Key [32]byte

// NewKey returns a key as ParseKey reads it.
func NewKey() string {
	var key Key
	rand.Read(key[:])
	return base64.StdEncoding.EncodeToString(key[:])
}

// ParseKey reads a key.
func ParseKey(text string) (key Key, err error) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(decoded) != len(key) {
		return key, errors.New("the server's key must be 32 bytes in Base64, as openssl rand -base64 32 gives")
	}
	return Key(decoded), nil
}

func (k Key) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(k[:]) // The size is right, for both.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// Folder is a set of encrypted files. Its owner is a scope, which is empty for the platform.
type Folder struct {
	*Conn
	owner, name string
}

// Folder returns one, which need not have a file yet.
func (c *Conn) Folder(owner, name string) Folder { return Folder{c, owner, name} }

// A blob's first byte says how it is laid out under the encryption.
const (
	plain byte = iota + 1
	zipped
	// worthZipping is a size in bytes.
	worthZipping = 16 << 10
)

// label ties a blob to its place, so that one cannot be passed off as another.
func (f Folder) label(name string) []byte { return []byte(f.owner + "\x00" + f.name + "\x00" + name) }

// Put writes a file.
func (f Folder) Put(name string, data []byte) {
	packed := bytes.NewBuffer([]byte{plain})
	if len(data) < worthZipping {
		packed.Write(data)
	} else {
		packed.Bytes()[0] = zipped
		writer, _ := gzip.NewWriterLevel(packed, gzip.BestSpeed) // The level is valid.
		_, err := writer.Write(data)
		f.Check(errors.Join(err, writer.Close()))
	}
	f.Exec(`INSERT INTO blobs VALUES ($1, $2, $3, $4) ON CONFLICT (owner, folder, name) DO UPDATE SET sealed = excluded.sealed`,
		f.owner, f.name, name, f.db.cipher.Seal(nil, nil, packed.Bytes(), f.label(name)))
}

// ErrKey says that the canary does not open.
var ErrKey = errors.New("the database was encrypted with another key. Every server needs the key of the first")

// ErrDamaged says that a blob does not open, though the key is right.
var ErrDamaged = errors.New("the server's database is damaged, or has been tampered with. Restore a backup of it")

// Get returns nil if there is no such file.
func (f Folder) Get(name string) []byte {
	return f.open(name, Value[[]byte](f.Conn, `SELECT sealed FROM blobs WHERE owner = $1 AND folder = $2 AND name = $3`, f.owner, f.name, name))
}

func (f Folder) open(name string, sealed []byte) []byte {
	if sealed == nil {
		return nil
	}
	packed, err := f.db.cipher.Open(nil, nil, sealed, f.label(name))
	if err != nil {
		f.Check(map[bool]error{true: ErrKey, false: ErrDamaged}[name == canary])
		return nil
	} else if packed[0] == plain {
		return packed[1:]
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed[1:]))
	if !f.Check(err) {
		return nil
	}
	data, err := io.ReadAll(reader)
	f.Check(err)
	return data
}

// Save writes a file as JSON.
func (f Folder) Save(name string, value any) { f.Put(name, []byte(f.JSON(value))) }

// Load reads what Save writes, and reports whether there is such a file.
func (f Folder) Load(name string, into any) bool {
	data := f.Get(name)
	return data != nil && f.Check(json.Unmarshal(data, into))
}

// Names lists the files in order.
func (f Folder) Names() []string {
	return slices.Sorted(slices.Values(Values[string](f.Conn, `SELECT name FROM blobs WHERE owner = $1 AND folder = $2`, f.owner, f.name)))
}

// From returns at most so many files from a name on. The names must be numbers of one length, which every collation orders alike.
func (f Folder) From(first string, limit int) (files [][]byte) {
	var name string
	var sealed []byte
	f.Each(`SELECT name, sealed FROM blobs WHERE owner = $1 AND folder = $2 AND name >= $3 ORDER BY name LIMIT $4`,
		[]any{f.owner, f.name, first, limit}, []any{&name, &sealed}, func() { files = append(files, f.open(name, sealed)) })
	return files
}

// Delete reports whether there was such a file.
func (f Folder) Delete(name string) bool {
	return f.Exec(`DELETE FROM blobs WHERE owner = $1 AND folder = $2 AND name = $3`, f.owner, f.name, name) > 0
}

const canary = "canary"

// checkKey makes a wrong key fail at the start, before anything is written with it.
func (c *Conn) checkKey() error {
	if folder := c.Folder("", "server"); folder.Get(canary) == nil {
		folder.Put(canary, []byte("cairn"))
	}
	return nil
}
