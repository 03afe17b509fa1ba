package shell

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// FindProgram looks for a program of the controller by the options' PATH. A path is taken from their Dir.
func (o Options) FindProgram(name string) (path string, isFound bool) {
	folders := slices.DeleteFunc(filepath.SplitList(getenv(o.Environ, "PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	if filepath.IsAbs(name) {
		folders = []string{""}
	} else if filepath.Base(name) != name {
		folders = []string{o.Dir}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, true
		}
	}
	return "", false
}

func getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if key, setting, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return setting
		}
	}
	return ""
}
