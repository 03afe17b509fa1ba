package library

import (
	"os"
	"path"
	"path/filepath"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
)

func pathTests() table {
	return withAliases(table{
		"abs":         ofPath(func(_ *call, p string) any { return path.IsAbs(p) || filepath.IsAbs(p) }),
		"exists":      fileTest(os.Stat, func(os.FileInfo) bool { return true }),
		"link_exists": fileTest(os.Lstat, func(os.FileInfo) bool { return true }),
		"file":        fileTest(os.Stat, func(info os.FileInfo) bool { return info.Mode().IsRegular() }),
		"directory":   fileTest(os.Stat, os.FileInfo.IsDir),
		"link":        fileTest(os.Lstat, func(info os.FileInfo) bool { return info.Mode()&os.ModeSymlink != 0 }),
		"mount": ofPath(func(c *call, p string) any {
			info, err := os.Lstat(c.local(p))
			if p == "" || err != nil || !info.IsDir() {
				return false
			}
			parent, err := os.Stat(c.local(p) + "/..")
			return err == nil && (os.SameFile(info, parent) || device(info) != device(parent))
		}),
		"same_file": define("f2", func(c *call) any {
			return os.SameFile(must(os.Stat(c.local(c.inputText()))), must(os.Stat(c.local(asText(c.get("f2"), "the other path")))))
		}),
		"vaulted_file": ofPath(func(c *call, p string) any {
			file := must(os.Open(c.local(p)))
			defer file.Close()
			start := make([]byte, 64)
			n, _ := file.Read(start) // What cannot be read is no vault.
			return vault.IsEncrypted(start[:n])
		}),
	},
		[]string{"abs", "is_abs"}, []string{"file", "is_file"}, []string{"directory", "is_dir"}, []string{"link", "is_link"},
		[]string{"mount", "is_mount"}, []string{"same_file", "is_same_file"},
	)
}

func fileTest(stat func(string) (os.FileInfo, error), holds func(os.FileInfo) bool) jinja.Func {
	return ofPath(func(c *call, p string) any {
		info, err := stat(c.local(p))
		return p != "" && err == nil && holds(info)
	})
}
