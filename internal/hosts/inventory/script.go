package inventory

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func (l loader) loadScript(ctx context.Context, path string) error {
	listing, err := l.ask(ctx, path, "--list")
	if err != nil {
		return err
	}
	return l.loadListing(listing, func(host string) (*value.Dict, error) { return l.ask(ctx, path, "--host", host) })
}

// cappedBuffer refuses more than an answer may have, which closes the script's pipe.
type cappedBuffer struct {
	data   []byte
	isOver bool
}

func (b *cappedBuffer) Write(more []byte) (int, error) {
	if b.isOver = len(b.data)+len(more) > yamlfile.MaxSize; b.isOver {
		return 0, io.ErrShortWrite
	}
	b.data = append(b.data, more...)
	return len(more), nil
}

func (l loader) ask(ctx context.Context, path string, args ...string) (*value.Dict, error) {
	var answer, complaints cappedBuffer
	script := exec.CommandContext(ctx, path, args...)
	script.Dir, script.Env, script.WaitDelay = l.options.Dir, append([]string{}, l.options.Environ...), time.Second
	script.Stdout, script.Stderr = &answer, &complaints
	err := script.Run()
	call := path + " " + strings.Join(args, " ")
	switch {
	case script.ProcessState == nil:
		return nil, fmt.Errorf("cannot start the inventory script: %w. Its first line must name a program that exists, and not end in CRLF", err)
	case answer.isOver:
		return nil, fmt.Errorf("%s printed more than %d MiB", call, yamlfile.MaxSize>>20)
	case !script.ProcessState.Success():
		return nil, fmt.Errorf("%s failed (%w)%s", call, err, lastLine(complaints.data))
	case len(bytes.TrimSpace(complaints.data)) > 0:
		l.warnings = append(l.warnings, call+lastLine(complaints.data))
	}
	if len(bytes.TrimSpace(answer.data)) == 0 && args[0] == "--host" {
		return nil, nil
	}
	content, err := yamlfile.Parse(call, answer.data, l.yamlOptions())
	entries, isMapping := content.(*value.Dict)
	if err != nil || !isMapping {
		return nil, fmt.Errorf("%s did not print a JSON object", call)
	}
	return entries, nil
}

// lastLine is where a script says what went wrong. What comes before may be a trace, with secrets.
func lastLine(printed []byte) string {
	lines := strings.TrimSpace(string(printed))
	if lines == "" {
		return ""
	}
	return fmt.Sprintf(": %.500s", text.HideURLSecrets(lines[strings.LastIndex(lines, "\n")+1:]))
}
