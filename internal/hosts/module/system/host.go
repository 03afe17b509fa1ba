package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/wait"
)

// prelude lets a script find the system's tools, and makes what they print the same in every language.
const prelude = "export LC_ALL=C LANGUAGE=C PATH=\"$PATH:/sbin:/usr/sbin:/usr/local/sbin\"\n"

// feed runs a script with something to read, which is how a secret gets to a program.
func feed(c *module.Call, input, script string, args ...string) (shell.Output, error) {
	command := shell.Command{Script: script, Args: args}
	if input != "" {
		command.Stdin, command.StdinSize = strings.NewReader(input), int64(len(input))
	}
	return c.Exec(command)
}

// ask runs one of the system's tools, whatever its status.
func ask(c *module.Call, words ...string) (shell.Output, error) {
	return c.Try(prelude+`exec "$@"`, words...)
}

// tool runs one of the system's tools, which must succeed.
func tool(c *module.Call, words ...string) (shell.Output, error) {
	out, err := ask(c, words...)
	if err == nil && out.Status != 0 {
		err = complaint(words[0], out)
	}
	return out, err
}

func complaint(who string, out shell.Output) error {
	return fmt.Errorf("%s failed with status %d: %s", who, out.Status, strings.TrimSpace(cmp.Or(out.Stderr, out.Stdout)))
}

// plainNames refuses what a tool would take for an option, or a file for two entries.
func plainNames(names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") || strings.ContainsAny(name, "\r\n\x00") {
			return fmt.Errorf("the name %q starts with a dash or has a line break", name)
		}
	}
	return nil
}

// trimmed returns a list parameter without blanks, and with any item that has commas split.
func trimmed(c *module.Call, name string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(c.Strings(name), ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// switches takes parameters and options in turn, and returns the options of those that are true.
func switches(c *module.Call, pairs ...string) (options []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if c.Bool(pair[0]) {
			options = append(options, pair[1])
		}
	}
	return options
}

// valued takes parameters and options in turn, and returns the options of those that are set, each with its value.
func valued(c *module.Call, pairs ...string) (options []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if given, isSet := c.Args.Lookup(pair[0]); isSet {
			options = append(options, pair[1]+value.Str(given))
		}
	}
	return options
}

// flags declares parameters that are true or false, and have no default.
func flags(names ...string) (params []module.Param) {
	for _, name := range names {
		params = append(params, module.Param{Name: name, Type: module.Bool})
	}
	return params
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// parts splits what a script printed at the n-1 record separators that it put in.
func parts(output string, n int) []string {
	return append(strings.SplitN(output, "\x1e", n), make([]string, n)...)[:n]
}

func pause(c *module.Call, d time.Duration) error {
	wait.For(c.Context, d)
	return c.Context.Err()
}

func notNative(format string, args ...any) error {
	return fmt.Errorf("%s is %w", fmt.Sprintf(format, args...), module.ErrNotNative)
}

// fileLines keeps the empty ones. The programs that read the system's files take neither a byte order mark nor CRLF.
func fileLines(content string) (all []string) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		all = append(all, strings.TrimRight(line, "\r\n"))
	}
	return all
}

func joinLines(all []string) string { return strings.Join(append(slices.Clip(all), ""), "\n") }

func skipped(reason string) *value.Dict {
	return value.NewDict("changed", false, "skipped", true, "msg", reason)
}
