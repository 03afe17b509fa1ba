//go:build unix

package fallback

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// standIn returns an Ansible that is a script, with $LOG to write to.
func standIn(t *testing.T, script string) (ansible *Ansible, log func() string) {
	dir := t.TempDir()
	for _, name := range []string{"ansible", "ansible-playbook"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ansible, _ = Find([]string{"PATH=" + dir + ":" + os.Getenv("PATH"), "LOG=" + dir + "/log"})
	return ansible, func() string {
		written, _ := os.ReadFile(dir + "/log")
		return string(written)
	}
}

func TestSecretsAreOnlyInPrivateFiles(t *testing.T) {
	ansible, log := standIn(t, `{ echo "$@"; env; ls -ld "${3%/*}"; } >"$LOG"; printf '[ERROR]: bad task\n\n1 password: hunter2\n' >&2; exit 4`)
	_, err := ansible.Run(t.Context(), Task{
		Module: "mysql_user", Args: value.NewDict("password", "hunter2"), Target: shell.Target{Host: "web", Password: "hunter2"}, Become: shell.Become{Password: "hunter2"},
	})
	if err == nil || !strings.HasSuffix(err.Error(), "mysql_user: bad task") || strings.Contains(log(), "hunter2") || !strings.Contains(log(), "drwx------") {
		t.Errorf("got %v, after\n%s", err, log())
	}
}

func TestHasAsksOnce(t *testing.T) {
	ansible, log := standIn(t, `echo asked >>"$LOG"`)
	for range 2 {
		if has, err := ansible.Has(t.Context(), "ufw"); !has || err != nil || log() != "asked\n" {
			t.Errorf("got %t, %v, %q", has, err, log())
		}
	}
}

func TestCancellingEndsAnsible(t *testing.T) {
	ansible, _ := standIn(t, "sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := ansible.Run(ctx, Task{Module: "ufw", Target: shell.Target{Local: true}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	ansible, log := standIn(t, `echo ran >"$LOG"`)
	for _, v := range []any{"\xff", value.Template{Text: "{{ x }}"}, &value.Undefined{Reason: "x is undefined"}} {
		if _, err := ansible.Run(t.Context(), Task{Module: "ufw", Args: value.NewDict("rule", v), Target: shell.Target{Local: true}}); err == nil || log() != "" {
			t.Errorf("%#v gave %v, and %q", v, err, log())
		}
	}
}

func TestFindUsesOnlyTheGivenPath(t *testing.T) {
	if _, isFound := Find([]string{"PATH=" + t.TempDir()}); isFound {
		t.Error("found one in an empty folder")
	}
}
