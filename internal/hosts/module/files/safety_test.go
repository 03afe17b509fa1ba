//go:build unix

package files_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

func TestNoChangeIsOneRoundTrip(t *testing.T) {
	b := newBench(t)
	for _, task := range []string{
		`file: {path: t/d, state: directory, mode: "0750"}`, `file: {path: t/l, src: plain1, state: link}`, `file: {path: t/plain3, state: absent}`,
		`file: {path: t/walk/a, recurse: true, mode: "g+w"}`, `copy: {src: one.txt, dest: t/other, mode: "0600"}`, `template: {src: loop.j2, dest: t/x}`,
		`lineinfile: {path: t/conf1, line: x}`, `blockinfile: {path: t/conf1, block: x}`, `replace: {path: t/conf1, regexp: top}`,
		`ini_file: {path: t/ini, section: s, option: o, value: v}`,
	} {
		b.expect("changed", task)
		b.sent = nil
		if b.expect("ok", task); len(b.sent) != 1 {
			t.Errorf("%s took %d round trips", task, len(b.sent))
		}
	}
}

func TestContentThatIsCutShortReplacesNothing(t *testing.T) {
	b := newBench(t)
	b.meddle = func(command *shell.Command) {
		if command.Stdin != nil {
			command.StdinSize /= 2
			command.Stdin = io.LimitReader(command.Stdin, command.StdinSize)
		}
	}
	b.unchanged(func() { b.expect("failed: not whole", `copy: {content: the new content, dest: t/plain1}`) })
}

func TestBadInputChangesNothing(t *testing.T) {
	b := newBench(t)
	b.put("t/wide", "\xff\xfea\x00\n\x00")
	b.put("files/cut.tgz", "\x1f\x8b\x08")
	b.put("t/huge", "")
	b.unchanged(func() {
		b.expect("failed: look up user", `file: {path: t/new, state: directory, owner: no-such-user}`)
		b.expect("failed: look up group", `copy: {content: x, dest: t/plain1, group: no-such-group}`)
		b.expect("failed: look up user", `lineinfile: {path: t/new/file, line: x, create: true, owner: no-such-user}`)
		b.expect("failed: look up user", `copy: {src: tree, dest: t/new, owner: no-such-user}`)
		b.expect("failed: octal or symbolic", `file: {path: t/new, state: touch, mode: "0999"}`)
		b.expect("failed: must contain %s", `copy: {content: x, dest: t/plain1, validate: "true"}`)
		b.expect("failed: failed to validate", `lineinfile: {path: t/plain1, line: x, backup: true, validate: "false %s"}`)
		b.expect("failed: regexp is not a valid", `replace: {path: t/plain1, regexp: "("}`)
		b.expect("failed: UTF-16", `lineinfile: {path: t/wide, line: x}`)
		b.expect("failed: NUL", `file: {path: "t/plain1\0x", state: absent}`)
		b.expect("failed: empty", `file: {path: "", state: absent}`)
		b.expect("failed: refusing", `file: {path: t/dir/.., state: absent}`)
		b.expect("failed: not empty", `file: {path: t/full, src: dir, state: link, force: true}`)
		b.expect("failed: could not be unpacked", `unarchive: {src: cut.tgz, dest: t}`)
		b.expect("changed", `unarchive: {src: pack.tgz, dest: t}, check_mode: true`)
		b.expect("changed", `fetch: {src: t/plain1, dest: out}, check_mode: true`)
		b.expect("ok", `tempfile: {path: t}, check_mode: true`)
		if _, err := b.Try(twin.Parse(t, `- unarchive: {src: pack.tgz, dest: t, extra_opts: [-P]}`)[0]); !errors.Is(err, module.ErrNotNative) {
			t.Errorf("tar's -P gave %v", err)
		}
	})
	if err := os.Truncate(b.path("t/huge"), 64<<20+1); err != nil {
		t.Fatal(err)
	}
	b.expect("failed: larger than 64 MiB", `slurp: {src: t/huge}`)
}

func TestRemovingALinkWithASlashKeepsItsFolder(t *testing.T) {
	b := newBench(t)
	b.expect("changed", `file: {path: t/dirlink/, state: absent}`)
	b.has("t/dir/sub/inner", "inner\n")
}

func TestALinkThatLeadsNowhereIsFollowedFromItsFolder(t *testing.T) {
	b := newBench(t)
	b.expect("changed", `file: {path: t/dir/first, src: ../dangling, state: link, force: true}`)
	b.expect("changed", `lineinfile: {path: t/dir/first, line: x, create: true}`)
	b.has("t/nowhere", "x\n")
}

func TestFetchStaysInItsHostsFolder(t *testing.T) {
	b := newBench(t)
	b.unchanged(func() {
		b.expect("failed: lead out of", `fetch: {src: "/../..@DIR@/t/plain1", dest: t/deep/er/out}`)
		b.Call.Host = "../other"
		b.expect("failed: lead out of", `fetch: {src: t/plain1, dest: t/out}`)
	})
}

func TestSecretsStayOutOfDiffsAndArguments(t *testing.T) {
	b := newBench(t)
	b.put("files/vaulted", "$ANSIBLE_VAULT;1.1;AES256\n00\n")
	var told []string
	b.Call.Env.SawSecret = func(text string) { told = append(told, text) }
	b.Call.Env.ReadFile = func(string) ([]byte, bool, error) { return []byte("hush"), true, nil }
	for _, name := range []string{"copy", "template"} {
		told = nil
		result := b.expect("changed", name+`: {src: files/vaulted, dest: t/`+name+`}`)
		if b.has("t/"+name, "hush"); len(told) == 0 || strings.Contains(value.Repr(result), "hush") {
			t.Errorf("%s told of %q, and returned %s", name, told, value.Repr(result))
		}
	}
	b.neverSent("hush")
}

func (b *bench) neverSent(secret string) {
	for _, command := range b.sent {
		if strings.Contains(command.Script+strings.Join(command.Args, " "), secret) {
			b.Errorf("%s is in a command: %q", secret, command.Args)
		}
	}
}

func TestBackupsInOneSecondAreAllKept(t *testing.T) {
	b := newBench(t)
	first := b.expect("changed", `copy: {content: second, dest: t/plain1, backup: true}`)
	second, err := files.Backup(&b.Call, "t/plain1")
	if err := errors.Join(err, files.Replace(&b.Call, "t/link1", []byte("third"), files.Ownership{})); err != nil {
		t.Fatal(err)
	}
	b.has(value.Str(first.Get("backup_file")), "plain\n")
	b.has(second, "second")
	b.has("t/plain1", "third")
}

func TestTempfilesArePrivate(t *testing.T) {
	b := newBench(t)
	for state, mode := range map[string]string{"file": "0600", "directory": "0700"} {
		result := b.expect("changed", `tempfile: {path: t, suffix: .x, state: `+state+`}`)
		if path := value.Str(result.Get("path")); result.Get("mode") != mode || result.Get("state") != state || !strings.HasPrefix(path, "@DIR@/t/ansible.") {
			t.Errorf("got %s", value.Repr(result))
		}
	}
}

func TestOwners(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root gives files away")
	}
	b := newBench(t)
	for _, step := range [][2]string{
		{`file: {path: t/plain1, owner: daemon, group: 2, mode: "4755"}`, "1 2 04755"},
		{`copy: {content: kept, dest: t/plain1}`, "1 2 04755"},
		{`file: {path: t/plain1, owner: "54321", mode: "4755"}`, "54321 2 04755"},
		{`copy: {content: given, dest: t/plain1, owner: root}`, "0 2 0755"},
		{`copy: {content: new, dest: t/new, group: daemon}`, "0 1 0644"},
		{`file: {path: t/link2, src: plain2, state: link, follow: false, owner: daemon}`, "1 0 0777"},
	} {
		b.expect("changed", step[0])
		result := b.expect("ok", step[0])
		if got := value.Str(result.Get("uid")) + " " + value.Str(result.Get("gid")) + " " + value.Str(result.Get("mode")); got != step[1] {
			t.Errorf("%s gave %s, want %s", step[0], got, step[1])
		}
	}
	b.expect("ok", `file: {path: t/plain2, owner: root}`)
	b.expect("changed", `file: {path: t/plain2, owner: no-such-user}, check_mode: true`)
}
