package files

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
)

// source is content for a host's file: in memory, in a file of the controller's, or in one of the host's.
type source struct {
	content             []byte
	localFile, hostFile string
	// name is what it is called in a destination that is a folder. Without one, there can be no such destination.
	name       string
	size, perm int
	sha1, md5  string
	isSecret   bool
}

func memorySource(content []byte) *source {
	s := &source{content: content}
	_ = s.measure() // Memory cannot fail to be read.
	return s
}

// findLocal returns the controller's file that src stands for.
func findLocal(c *module.Call, subfolder string) (string, fs.FileInfo, error) {
	file, found := c.Env.Find(subfolder, c.String("src"))
	if !found {
		return "", nil, fmt.Errorf("Could not find or access '%s' on the controller", c.String("src")) //nolint:staticcheck // Playbooks match on these words.
	}
	info, err := os.Stat(file)
	return file, info, err
}

// localSource leaves a file on the disk, however large, unless it is a vault's.
func localSource(c *module.Call, file string, info fs.FileInfo) (*source, error) {
	if !info.Mode().IsRegular() {
		return nil, notRegular(file)
	}
	s := &source{localFile: file, name: filepath.Base(file), perm: permOf(info)}
	head, err := s.head(64)
	if err == nil && c.Bool("decrypt") && vault.IsEncrypted(head) {
		s.localFile = ""
		if s.content, s.isSecret, err = c.Env.ReadFile(file); s.isSecret && c.Env.SawSecret != nil {
			c.Env.SawSecret(string(s.content))
		}
	}
	if err != nil {
		return nil, err
	}
	return s, s.measure()
}

func hostSource(s *sight) (*source, error) {
	switch {
	case s.target == nil:
		return nil, fmt.Errorf("Source %s not found", s.path) //nolint:staticcheck // Playbooks match on these words.
	case !s.target.is(kindRegular):
		return nil, notRegular(s.path)
	case s.extra == "":
		return nil, fmt.Errorf("%s is not readable", s.path)
	}
	return &source{hostFile: s.path, name: path.Base(s.path), size: s.target.size, perm: s.target.perm, sha1: digestOf(s.extra)}, nil
}

func permOf(info fs.FileInfo) int {
	perm := int(info.Mode().Perm())
	for bit, special := range map[fs.FileMode]int{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000} {
		if info.Mode()&bit != 0 {
			perm |= special
		}
	}
	return perm
}

func (s *source) open() (io.ReadCloser, error) {
	if s.localFile != "" {
		return os.Open(s.localFile)
	}
	return io.NopCloser(bytes.NewReader(s.content)), nil
}

func (s *source) head(size int64) ([]byte, error) {
	reader, err := s.open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, size))
}

func (s *source) measure() error {
	reader, err := s.open()
	if err != nil {
		return err
	}
	defer reader.Close()
	first, second := sha1.New(), md5.New()
	size, err := io.Copy(io.MultiWriter(first, second), reader)
	s.size, s.sha1, s.md5 = int(size), hex.EncodeToString(first.Sum(nil)), hex.EncodeToString(second.Sum(nil))
	return err
}

// writeTo puts the source in the place of old, which may be nil, with the task's validate and backup.
func (s *source) writeTo(owner *settler, path string, old *entry) (_ *entry, backup string, err error) {
	reader, err := s.open()
	if err != nil {
		return nil, "", err
	}
	defer reader.Close()
	if !old.is(kindRegular) {
		old = nil
	}
	return owner.write(replacement{
		path: path, old: old, content: reader, hostFile: s.hostFile, size: s.size,
		validate: owner.c.String("validate"), backup: owner.c.Bool("backup"),
	})
}

// ownership is the task's, with the source's mode for preserve.
func (s *source) ownership(c *module.Call) Ownership {
	o := ownershipOf(c)
	if o.Mode == "preserve" {
		o.Mode = s.perm
	}
	return o
}
