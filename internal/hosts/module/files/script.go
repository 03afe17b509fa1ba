package files

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
)

// Each dialect sets $_stat to a command that prints what parseEntries reads, and $_read to one that stops just past maxContent if it can.
const (
	gnuDialect     = "_read='head -c 67108865' _stat='stat -c //%f:%u:%g:%s:%h:%i:%d:%b:%o:%.9X:%.9Y:%.9Z:%U:%G:%t:%T:%n'\n"
	busyboxDialect = "_read='head -c 67108865' _stat='stat -c //%f:%u:%g:%s:%h:%i:%d:%b:%o:%X:%Y:%Z:%U:%G:%t:%T:%n'\n"
	bsdDialect     = "_read=cat _stat='stat -f //%Xp:%u:%g:%z:%l:%i:%d:%b:%k:%Fa:%Fm:%Fc:%Su:%Sg:%XHr:%XLr:%N'\n"
)

// hasher sets $_hash to a command that prints the digest of its input, or of each file, first on a line.
const hasher = `hasher() {
	if command -v "$1sum" >/dev/null; then _hash=$1sum
	elif command -v "$1" >/dev/null; then _hash="$1 -q"
	else _hash="openssl dgst -$1 -r"; fi
}
`

func dialect(c *module.Call) (string, error) {
	const key = "files.dialect"
	if known, has := c.Memo[key].(string); has {
		return known, nil
	}
	out, err := c.Try(`LC_ALL=C stat -c 'linux %.1Y' / 2>/dev/null || stat -f bsd /`)
	if err != nil {
		return "", err
	}
	found := busyboxDialect
	switch {
	case out.Status != 0:
		return "", fmt.Errorf("the host's stat does not work: %w", complaint(out))
	case strings.HasPrefix(out.Stdout, "bsd"):
		found = bsdDialect
	case regexp.MustCompile(`^linux \d+\.\d\n$`).MatchString(out.Stdout):
		found = gnuDialect
	}
	if c.Memo != nil {
		c.Memo[key] = found
	}
	return found, nil
}

// try runs a script that may use $_stat and $_read, whatever its status.
func try(c *module.Call, command shell.Command) (shell.Output, error) {
	if slices.ContainsFunc(command.Args, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return shell.Output{}, errors.New("a path cannot hold a NUL character")
	}
	prelude, err := dialect(c)
	if err != nil {
		return shell.Output{}, err
	}
	command.Script = prelude + command.Script
	return c.Exec(command)
}

// must is try for a script that has to succeed.
func must(c *module.Call, script string, args ...string) (string, error) {
	out, err := try(c, shell.Command{Script: script, Args: args})
	if err == nil && out.Status != 0 {
		err = complaint(out)
	}
	return out.Stdout, err
}

func complaint(out shell.Output) error {
	return errors.New(cmp.Or(strings.TrimSpace(out.Stderr), fmt.Sprintf("a command on the host ended with status %d", out.Status)))
}

// batchSize keeps a list of paths within any system's limit on a command line.
const batchSize = 200

// operand makes a path one that no tool takes for an option, and that cd does not look for in CDPATH.
func operand(path string) string {
	if path == "" || path[0] == '/' || strings.HasPrefix(path, "./") {
		return path
	}
	return "./" + path
}

// parent and join do not clean a path, since a/../b is not b where a is a link.
func parent(path string) string {
	path = strings.TrimRight(path, "/")
	i := strings.LastIndex(path, "/")
	if i < 0 && path != "" {
		return "."
	}
	return cmp.Or(strings.TrimRight(path[:max(i, 0)], "/"), "/")
}

func join(folder, name string) string { return strings.TrimRight(folder, "/") + "/" + name }

// digestOf takes the digest from a line of $_hash's. GNU's starts with a backslash if the name has odd characters.
func digestOf(line string) string {
	digest, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return strings.TrimPrefix(digest, `\`)
}
