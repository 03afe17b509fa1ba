// Package yamlfile reads YAML 1.1 and JSON into the values of playbooks.
package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

// MaxSize is the most bytes that a source may have.
const MaxSize = 32 << 20

// Options say what a source's strings become.
type Options struct {
	// Trusted makes each string a value.Template, but for keys and what is under !unsafe.
	Trusted bool
	Vault   *vault.Keyring
	// RevealFile leaves the strings and numbers of a wholly encrypted file as they are, and not each in a value.Secret.
	RevealFile bool
	// Warn may be nil.
	Warn func(string)
}

// Source is the text of a file.
type Source struct {
	Name string
	// Text is UTF-8 without a byte order mark.
	Text []byte
	// IsSecret is set for a file that was encrypted. No error may quote it.
	IsSecret bool
}

// Read gives the one document of a file, or nil for an empty file. A missing one gives fs.ErrNotExist.
func Read(path string, o Options) (any, error) {
	source, err := ReadSource(path, o.Vault)
	if err != nil {
		return nil, err
	}
	return source.Parse(o)
}

// Parse is Read for what is in memory.
func Parse(name string, source []byte, o Options) (any, error) {
	s, err := newSource(name, source, o.Vault)
	if err != nil {
		return nil, err
	}
	return s.Parse(o)
}

// ParseAll gives each document of a stream.
func ParseAll(name string, source []byte, o Options) ([]any, error) {
	s, err := newSource(name, source, o.Vault)
	if err != nil {
		return nil, err
	}
	roots, err := s.roots()
	if err != nil {
		return nil, err
	}
	return s.build(roots, o)
}

// ReadSource reads a file of text, and decrypts it if it is a vault.
func ReadSource(path string, keyring *vault.Keyring) (*Source, error) {
	data, err := text.ReadFile(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return newSource(path, data, keyring)
}

func newSource(name string, data []byte, keyring *vault.Keyring) (s *Source, err error) {
	if len(data) > MaxSize {
		return nil, value.Errorf(value.Place{File: name}, "the text is larger than %d MiB", MaxSize>>20)
	}
	s = &Source{Name: name, IsSecret: vault.IsEncrypted(data)}
	if s.IsSecret {
		if data, err = keyring.Decrypt(data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if s.Text, err = text.Decode(data); err != nil {
		return nil, value.Errorf(value.Place{File: name}, "%v", err)
	}
	at := value.Place{File: name}
	for line := range bytes.Lines(s.Text) {
		if at.Line++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, value.Errorf(at, "this is not UTF-8 text. Save the file as UTF-8")
		}
	}
	return s, nil
}

// Parse gives the source's one document, or nil if it has none.
func (s *Source) Parse(o Options) (any, error) {
	roots, err := s.roots()
	switch {
	case err != nil || len(roots) == 0:
		return nil, err
	case len(roots) > 1:
		return nil, value.Errorf(s.place(roots[1]), "a second YAML document starts here, and only one is allowed. Remove its ---")
	case roots[0].Style == 0 && vault.IsEncrypted([]byte(roots[0].Value)):
		return nil, value.Errorf(s.place(roots[0]), "this vault does not start on the file's first line. Remove what comes before it")
	}
	documents, err := s.build(roots, o)
	if err != nil {
		return nil, err
	}
	return documents[0], nil
}

// roots tries JSON first, since YAML 1.1 takes 1e3 for a string, and refuses tabs and surrogate pairs.
func (s *Source) roots() ([]*yaml.Node, error) {
	if start := bytes.TrimSpace(s.Text); len(start) > 0 && (start[0] == '{' || start[0] == '[') && json.Valid(start) {
		root, err := newJSONReader(s.Text).node()
		return []*yaml.Node{root}, err
	}
	return s.yamlRoots()
}

func (s *Source) place(n *yaml.Node) value.Place {
	return value.Place{File: s.Name, Line: n.Line, Column: n.Column}
}
