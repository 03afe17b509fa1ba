package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func fetchModule() *module.Module {
	return &module.Module{Names: []string{"fetch"}, Run: runFetch, Params: []module.Param{
		{Name: "src", Required: true}, {Name: "dest", Required: true}, flag("flat", false), flag("fail_on_missing", true), flag("validate_checksum", true),
	}}
}

func runFetch(c *module.Call) (*value.Dict, error) {
	file, err := c.Path("src")
	if err != nil {
		return nil, err
	}
	result := value.NewDict("changed", false, "file", file)
	s, err := look(c, file, thenDigest, "sha1")
	switch {
	case err != nil && !errors.Is(err, errDenied):
		return nil, err
	case err == nil && s.target == nil:
		err = errors.New("the remote file does not exist, not transferring")
	case err == nil:
		_, err = hostSource(s)
	}
	if err != nil && !c.Bool("fail_on_missing") {
		return result.Set("msg", err.Error()+", ignored"), nil
	} else if err != nil {
		return result, err
	}
	dest, err := fetchDest(c, file)
	if err != nil {
		return result, err
	}
	local, remote := &source{localFile: dest}, digestOf(s.extra)
	if info, err := os.Stat(dest); err == nil && !info.Mode().IsRegular() {
		return result, fmt.Errorf("%w: end dest with a slash to fetch into a directory", notRegular(dest))
	} else if err := local.measure(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	if result.Set("dest", dest); local.sha1 != remote {
		if result.Set("changed", true).Set("remote_checksum", remote).Set("remote_md5sum", nil); c.Check {
			return result, nil
		} else if local, err = receive(c, s, dest); err != nil {
			return result.Set("changed", false), err
		}
	}
	return result.Set("checksum", local.sha1).Set("md5sum", local.md5), nil
}

// fetchDest keeps each host's files within its own folder of dest, whatever it and they are called.
func fetchDest(c *module.Call, file string) (string, error) {
	given := c.String("dest")
	parts := []string{c.Host, strings.TrimLeft(file, "/")}
	if c.Bool("flat") {
		if parts = nil; given != "" && os.IsPathSeparator(given[len(given)-1]) {
			parts = []string{path.Base(file)}
		}
	}
	dest := localpath.Resolve(given, c.PlaybookDir, c.Env.Environ)
	for _, part := range parts {
		if !filepath.IsLocal(part) {
			return "", fmt.Errorf("%q would lead out of %s", part, dest)
		}
		dest = filepath.Join(dest, part)
	}
	return dest, nil
}

// receive replaces dest atomically. A new file is no more open to others than the host's is.
func receive(c *module.Call, s *sight, dest string) (*source, error) {
	perm := fs.FileMode(s.target.perm&0o666 | 0o600)
	if resolved, err := filepath.EvalSymlinks(dest); err == nil {
		dest = resolved
	}
	old, isNew := os.Stat(dest)
	if isNew == nil {
		perm = 0o600
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return nil, err
	}
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(dest), ".cairn-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	defer os.Remove(temp.Name())
	out, err := c.Exec(shell.Command{Script: `exec cat "$1"`, Args: []string{operand(s.path)}, Stdout: temp})
	if err == nil && out.Status != 0 {
		err = complaint(out)
	} else if err == nil && isNew == nil {
		err = temp.Chmod(old.Mode().Perm())
	}
	got := &source{localFile: temp.Name()}
	if err := errors.Join(err, temp.Close(), got.measure()); err != nil {
		return nil, err
	} else if c.Bool("validate_checksum") && got.sha1 != digestOf(s.extra) {
		return nil, fmt.Errorf("checksum mismatch: %s changed while it was fetched", s.path)
	}
	return got, os.Rename(temp.Name(), dest)
}
