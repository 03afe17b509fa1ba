package ansiblecfg

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/lang/text"
)

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const sample = `# comment
[defaults]
Inventory = a,
  b ; comment
forks: 3
remote_user = "deploy"
timeout = 5
private_key_file = key
pipelining = True
[ssh_connection]
timeout = 6
ssh_args = -o A=#b
host_key_checking = off
[privilege_escalation]
become_user = general
[sudo_become_plugin]
user = app
`

func TestLoadHoweverSaved(t *testing.T) {
	wide, err := text.EncodeLike([]byte("\xff\xfe"), []byte(strings.ReplaceAll(sample, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{sample, "\xef\xbb\xbf" + sample, string(wide), strings.ReplaceAll(sample, "\n", "\r")} {
		dir := folder(t, map[string]string{"conf/ansible.cfg": saved})
		c, err := Load(dir, []string{"ANSIBLE_CONFIG=conf", "ANSIBLE_FORKS=9", "ANSIBLE_PRIVATE_KEY_FILE=other", "ANSIBLE_SSH_EXTRA_ARGS=-4", "NO_COLOR=x"})
		if err != nil {
			t.Fatal(err)
		}
		got := []any{c.Inventory, c.Forks, c.User, c.Timeout, c.KeyFile, c.SSHArguments, c.HostKeyChecking, c.BecomeUser, c.NoColor, len(c.Warnings)}
		inventory := []string{filepath.Join(dir, "conf", "a"), filepath.Join(dir, "conf", "b")}
		if want := []any{inventory, 9, "deploy", 6 * time.Second, filepath.Join(dir, "other"), "-o A=#b -4", false, "app", true, 0}; !reflect.DeepEqual(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
}

func TestSearchOrder(t *testing.T) {
	dir := folder(t, map[string]string{"ansible.cfg": "", "named.cfg": "", "home/.ansible.cfg": ""})
	expect := func(named, file, warning string) {
		t.Helper()
		c, err := Load(dir, []string{"HOME=" + filepath.Join(dir, "home"), "ANSIBLE_CONFIG=" + named})
		if err != nil || c.File != filepath.Join(dir, file) || !strings.Contains(strings.Join(c.Warnings, ""), warning) || !c.HostKeyChecking || c.Forks != 0 {
			t.Errorf("got %+v, %v", c, err)
		}
	}
	expect("named.cfg", "named.cfg", "")
	expect("missing.cfg", "ansible.cfg", "no such file")
	if runtime.GOOS != "windows" {
		if err := os.Chmod(dir, 0o777); err != nil {
			t.Fatal(err)
		}
		expect("", "home/.ansible.cfg", "anyone may write")
		expect("ansible.cfg", "ansible.cfg", "")
	}
}

func TestNothingIsPassedOver(t *testing.T) {
	for line, want := range map[string]string{
		"hash_behaviour = replace":                  "",
		"private_role_vars = No":                    "",
		"interpreter_python = auto_silent":          "",
		"[galaxy_server.mine]\ntoken = hunter2":     "",
		"hash_behaviour = merge":                    "error: ansible.cfg:2: hash_behaviour in [defaults] would change",
		"error_on_undefined_vars = 0":               "error: ansible.cfg:2: error_on_undefined_vars",
		"strategy = mitogen_linear":                 "error: ansible.cfg:2: strategy",
		"jinja2_extensions = jinja2.ext.do":         "error: ansible.cfg:2: jinja2_extensions",
		"ansible_managed = {file} on %Y":            "error: ansible.cfg:2: ansible_managed",
		"host_key_checking = True # yes":            "error: ansible.cfg:2: host_key_checking in [defaults] must be true or false",
		"forks = 0":                                 "error: ansible.cfg:2: forks",
		"gathering = some":                          "error: ansible.cfg:2: gathering",
		"forks = 1\nFORKS = 2":                      "error: ansible.cfg:3: forks in [defaults] is already set on line 2",
		"hunter2":                                   "error: ansible.cfg:2: a line must be",
		"[su_become_plugin]\npassword = hunter2":    "error: ansible.cfg:3: password",
		"ANSIBLE_PRIVATE_ROLE_VARS=1":               "error: ANSIBLE_PRIVATE_ROLE_VARS would change",
		"ANSIBLE_PRIVATE_KEY=hunter2":               "error: ANSIBLE_PRIVATE_KEY is not supported",
		"ANSIBLE_LOG_PATH=log":                      "ANSIBLE_LOG_PATH has no effect",
		"strategy = free":                           "ansible.cfg:2: strategy in [defaults] has no effect",
		"library = modules":                         "ansible.cfg:2: library in [defaults] counts only",
		"become = true":                             "ansible.cfg:2: become in [defaults] is not a setting",
		"[colors]\nok = blue\nchanged = bright red": "the choice of colors",
	} {
		file, environ := "[defaults]\n"+line, []string(nil)
		if strings.HasPrefix(line, "ANSIBLE_") {
			file, environ = "", []string{line}
		}
		dir, got := folder(t, map[string]string{"ansible.cfg": file}), ""
		if c, err := Load(dir, environ); err != nil {
			got = "error: " + err.Error()
		} else {
			got = strings.Join(c.Warnings, "\n")
		}
		if got = strings.ReplaceAll(got, dir+string(filepath.Separator), ""); !strings.HasPrefix(got, want) || (want == "" && got != "") || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	f.Add("[DEFAULT]\nrun = 'a', b\n[tags]\n[privilege_escalation]\nbecome_method = a b.c")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := Load(folder(t, map[string]string{"ansible.cfg": content}), nil); err != nil && !strings.Contains(err.Error(), "ansible.cfg") {
			t.Errorf("an error without a place: %v", err)
		}
	})
}
