package shell

import (
	"context"
	"errors"
	"strings"
)

// StoreEnviron puts variables on the host, as a file for sh's dot command that only that user can read.
// It lasts until the next script, or the end of the connection.
func (s *Shell) StoreEnviron(ctx context.Context, become Become, environ []string) (path string, err error) {
	if err := (Command{Environ: environ}).check(); err != nil {
		return "", err
	}
	text := "export " + Quote(environ...) + "\n"
	out, err := s.Run(ctx, Command{
		Script: `cat >"$_c_folder/environ" && printf %s "$_c_folder/environ"`,
		Stdin:  strings.NewReader(text), StdinSize: int64(len(text)), Become: become,
	})
	if err == nil && out.Status != 0 {
		err = errors.New("the host could not store the task's environment: " + strings.TrimSpace(out.Stderr))
	}
	return out.Stdout, err
}
