package shell

import (
	"context"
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

// Command prepares a program of the controller that has no terminal. When the context ends, it is interrupted, and soon after killed.
func (o Options) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = o.Dir, append([]string{}, o.Environ...), apart(), lastWords
	cmd.Cancel = func() error {
		interrupt(cmd.Process, true)
		return nil
	}
	return cmd
}

func getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if key, setting, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return setting
		}
	}
	return ""
}
