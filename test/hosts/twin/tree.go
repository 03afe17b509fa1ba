package twin

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Tree has a line for each entry under a folder of the place's Dir: its name, mode, and content or link. Backups lose their dates.
func Tree(t testing.TB, place Place, folder string) (lines []string) {
	t.Helper()
	root, dated := filepath.Join(place.Dir, folder), regexp.MustCompile(`\.\d+\.[\d-]+@[\d:]+~$`)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content string
		if info.Mode().IsRegular() {
			var data []byte
			if data, err = os.ReadFile(path); len(data) > 400 {
				data = fmt.Appendf(nil, "sha1 %x", sha1.Sum(data))
			}
			content = string(data)
		} else if info.Mode()&fs.ModeSymlink != 0 {
			content, err = os.Readlink(path)
		}
		name := dated.ReplaceAllString(folder+path[len(root):], ".BACKUP")
		lines = append(lines, fmt.Sprintf("%q %s %q", name, info.Mode(), strings.ReplaceAll(content, place.Dir, dirMark)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// Changes returns the lines that only one of two trees has, each after a minus or a plus.
func Changes(before, after []string) (lines []string) {
	for _, line := range before {
		if !slices.Contains(after, line) {
			lines = append(lines, "- "+line)
		}
	}
	for _, line := range after {
		if !slices.Contains(before, line) {
			lines = append(lines, "+ "+line)
		}
	}
	return lines
}
