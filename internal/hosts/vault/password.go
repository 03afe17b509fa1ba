package vault

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

const maxPasswordFile = 1 << 20

// ReadPassword reads a password file, or runs it in dir if it is executable. A script named NAME-client is told the label.
func ReadPassword(ctx context.Context, path, label, dir string, environ []string) (password []byte, err error) {
	path = localpath.Resolve(path, dir, environ)
	if localpath.IsProgram(path) {
		password, err = askScript(ctx, path, label, dir, environ)
	} else {
		password, err = text.ReadFile(path, maxPasswordFile)
		password = bytes.Trim(password, " \t\r\n\v\f")
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot get a password: %w", err)
	case len(password) == 0:
		return nil, fmt.Errorf("%s gave an empty password", path)
	case IsEncrypted(password):
		return nil, fmt.Errorf("the password in %s is itself a vault, which is not supported: use a script that prints it", path)
	}
	return password, nil
}

// askScript keeps all that the script prints out of its errors, since a trace of it would show the password.
func askScript(ctx context.Context, path, label, dir string, environ []string) ([]byte, error) {
	script := exec.CommandContext(ctx, path)
	if strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
		script.Args = append(script.Args, "--vault-id", cmp.Or(label, "default"))
	}
	script.Dir, script.Env, script.WaitDelay = dir, append([]string{}, environ...), time.Second
	var printed bytes.Buffer
	script.Stdout = &printed
	// An agent that the script starts may hold the pipe open, which is no failure.
	switch err := script.Run(); {
	case script.ProcessState == nil:
		return nil, fmt.Errorf("%w. A script starts with #! and has no CRLF. If this is none, run chmod -x on it", err)
	case !script.ProcessState.Success():
		return nil, fmt.Errorf("the script %s failed (%w). Run it by itself to see why", path, err)
	}
	return bytes.Trim(printed.Bytes(), "\r\n"), nil
}
