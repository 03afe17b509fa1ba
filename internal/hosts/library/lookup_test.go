package library

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestFilesAreTextHoweverTheyWereSaved(t *testing.T) {
	f := newFixture(t)
	utf16 := "\xff\xfe" + strings.Join(strings.Split("[a]\r\nk = {{ 1 }}\r\n", ""), "\x00") + "\x00"
	for _, content := range []string{"[a]\nk = {{ 1 }}\n", "\ufeff[a]\r\nk = {{ 1 }}\r\n", utf16} {
		f.write("files/saved", content)
		f.gives("lookup('ini', 'k section=a file=saved')", "{{ 1 }}")
		f.gives("lookup('csvfile', 'k', file='saved', delimiter=' ', col=3)", "1")
		f.gives("lookup('file', 'saved').splitlines()", "['[a]', 'k = {{ 1 }}']")
	}
}

func TestWhatComesFromAVaultIsSecret(t *testing.T) {
	for expression, want := range map[string]string{
		"lookup('file', 'a.vault')": "[global]\nk=hidden", "lookup('unvault', 'a.vault')": "[global]\nk=hidden",
		"lookup('ini', 'k file=a.vault')": "hidden", "lookup('csvfile', 'k', file='a.vault', delimiter='=')": "hidden",
	} {
		f := newFixture(t)
		f.write("a.vault", "[global]\nk=hidden\n")
		if _, err := f.evaluate(expression); err != nil || !slices.Contains(f.secrets, want) {
			t.Errorf("%s told of %q, %v", expression, f.secrets, err)
		}
	}
}

func TestFirstFoundLooksInTheTasksSubfolderAndSkipsWhatIsUndefined(t *testing.T) {
	f := newFixture(t)
	f.write("files/a.yml", "")
	want, undefined := f.write("vars/a.yml", ""), &value.Undefined{Reason: "x"}
	got, err := New().Lookups["first_found"].Run(&jinja.Call{
		Env: f.env, Args: []any{undefined, value.NewDict("files", value.NewList[any](undefined, "a.yml"))}, Named: value.NewDict("_subfolder", "vars"),
	})
	if err != nil || !value.Equal(got, value.NewList(want)) {
		t.Error(value.Repr(got), err)
	}
}

func TestLoopsThatAnsibleCoreLacksOrThatNeedAnInventory(t *testing.T) {
	f := newFixture(t, "groups", value.NewDict("all", value.NewList("a1", "a2", "b1"), "web", value.NewList("a1", "b1"), "db", value.NewList("a2", "b1")))
	f.gives("query('flattened', [1, [[2], none]], 3)", "[1, 2, 3]")
	for pattern, want := range map[string]string{"db:web": "a2 b1 a1", "!web": "a2", "web,&db": "b1", "a*": "a1 a2 b1", "*2": "a2", "nope": ""} {
		f.gives("query('inventory_hostnames', '"+pattern+"') | join(' ')", want)
	}
	f.fails("query('inventory_hostnames', 'web[0]')", "not supported")
}

func TestCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs sh")
	}
	t.Setenv("OF_THE_PROCESS", "leaked")
	f := newFixture(t)
	f.write("here", "found\n")
	f.gives(`lookup('pipe', 'read line <here; echo "$line$OF_THE_PROCESS"') ~ lookup('env', 'OF_THE_PROCESS')`, "found")
	if message := f.fails("lookup('pipe', 'echo why >&2; exit 3 # hunter2')", "(exit status 3) why"); strings.Contains(message, "hunter2") {
		t.Errorf("the error quotes the command: %s", message)
	}
	f.fails("lookup('pipe', 'exec /bin/cat /dev/zero')", "64 MiB")
	ctx, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	f.env.Context = ctx
	f.fails("lookup('pipe', 'exec /bin/sleep 60')", "deadline")
}

func TestHostsThatShareAPasswordGetTheSameOne(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "password")
	var hosts sync.WaitGroup
	results := make([]any, 8)
	for i := range results {
		f := newFixture(t, "file", file)
		hosts.Go(func() {
			var err error
			if results[i], err = f.evaluate("lookup('password', file ~ ' length=12')"); err != nil || !slices.Contains(f.secrets, value.Str(results[i])) {
				t.Errorf("the password is not secret: %v", err)
			}
		})
	}
	hosts.Wait()
	plain := value.Str(results[0])
	if content, _ := os.ReadFile(file); len(plain) != 12 || len(slices.Compact(results)) != 1 || string(content) != plain+"\n" {
		t.Errorf("%q, and %q is kept", results, content)
	}

	f := newFixture(t, "file", file)
	hash, _ := f.evaluate("lookup('password', file, encrypt='md5_crypt')")
	f.gives("lookup('password', file, encrypt='md5_crypt')", value.Str(hash))
	f.gives("lookup('password', file)", plain)
	if info, err := os.Stat(file); err != nil || (runtime.GOOS != "windows" && info.Mode() != 0o600) {
		t.Error(info, err)
	}
	if left, _ := os.ReadDir(filepath.Dir(file)); len(left) != 1 {
		t.Errorf("the folder has %v", left)
	}
}

func TestAnEncryptedPasswordIsNeverWrittenInTheClear(t *testing.T) {
	f := newFixture(t)
	f.write("a.vault", "hidden\n")
	f.gives("lookup('password', 'a.vault')", "hidden")
	f.fails("lookup('password', 'a.vault encrypt=md5_crypt')", "is encrypted")
}
