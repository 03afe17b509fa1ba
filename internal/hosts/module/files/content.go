package files

import (
	"bytes"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// Read returns the content of a host's file, following links. The path is not expanded.
func Read(c *module.Call, path string) (content []byte, exists bool, err error) {
	s, err := read(c, path)
	if err != nil {
		return nil, false, err
	}
	return []byte(s.extra), s.target != nil, nil
}

// Replace writes a host's file atomically, following links, and keeps what o leaves out. Its folder has to exist. The caller minds check mode.
func Replace(c *module.Call, path string, content []byte, o Ownership) error {
	s, err := look(c, path, thenNothing)
	if err != nil {
		return err
	} else if s.target != nil && !s.target.is(kindRegular) {
		return notRegular(path)
	}
	owner, err := newSettler(c, o, s.umask)
	if err == nil {
		_, _, err = owner.write(replacement{path: s.resolved, old: s.target, content: bytes.NewReader(content), size: len(content)})
	}
	return err
}

// Backup copies a host's file to a dated name beside it, and returns that. Without such a file, it returns nothing.
func Backup(c *module.Call, path string) (string, error) {
	suffix, err := must(c, backupFunction+`if [ -f "$1" ]; then backup "$1"; fi`, operand(path))
	if err != nil || suffix == "" {
		return "", err
	}
	return path + suffix, nil
}
