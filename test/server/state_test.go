//go:build peers && linux

package server_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
)

func (s *server) backendBlock() string {
	return fmt.Sprintf("terraform {\n  backend \"http\" {\n    address = %q\n    lock_address = %[1]q\n    unlock_address = %[1]q\n    username = \"any\"\n  }\n}\n", s.url+"/state/app/web")
}

func TestAPeerMovesAStateIn(t *testing.T) {
	t.Parallel()
	s, dir := serve(t, nil), t.TempDir()
	config := data("a", `"plain-to-see"`)
	backend := s.backendBlock()
	commit := s.plainGit(files{"web/main.tf": config + backend})
	s.addStack("web", model.Settings{})
	approver := s.member("approver", model.Approver)
	tofu := func(as *user, succeeds bool, args ...string) string {
		t.Helper()
		cmd := exec.Command("tofu", append(args, "-no-color")...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TF_HTTP_PASSWORD=" + as.token, "TF_HTTP_RETRY_MAX=0", "TF_CLI_CONFIG_FILE=" + cliConfig}
		output, err := cmd.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("tofu %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	matches(t, approver.await("web", approver.start("web", deploy), model.Failed).Message, "has not moved")

	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o644))
	tofu(s.admin, true, "apply", "-auto-approve")
	must(t, os.WriteFile(filepath.Join(dir, "backend.tf"), []byte(backend), 0o644))
	tofu(approver, false, "init", "-force-copy")
	tofu(s.admin, true, "init", "-force-copy")
	approver.await("web", approver.start("web", deploy), model.Unchanged)

	// From now on only admins read it, and nobody writes it from outside.
	matches(t, tofu(s.admin, true, "plan"), "No changes")
	if refusal := tofu(s.admin, false, "apply", "-auto-approve", "-replace=terraform_data.a"); strings.Contains(refusal, "Destroying") || !strings.Contains(refusal, "Only an approved run") {
		t.Error(refusal)
	}
	tofu(s.admin, false, "taint", "terraform_data.a")
	approver.refused(http.StatusForbidden, "Only admins", "GET /state/app/web", nil)
	matches(t, s.admin.text("GET /api/stacks/app/web/events"), `"actor":"approver@example.com","action":"state refused"`, `"actor":"admin@localhost","action":"state read"`, `"actor":"run 2","action":"state read"`)
	must(t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.HasPrefix(entry.Name(), db.FileName) && strings.Contains(string(content), "plain-to-see") {
			t.Errorf("%s has the state in the clear", path)
		}
		return err
	}))

	// Where the platform allows writes from outside, a newer state voids the plan that waits.
	s.admin.do("PUT /api/stacks/app/web/rules", model.Governance{Ungoverned: true})
	commit(files{"web/main.tf": data("a", `"second"`)})
	approver.await("web", 3, model.Awaiting)
	tofu(approver, true, "taint", "terraform_data.a")
	approver.await("web", 3, model.Superseded)
	approver.approve("web", 4)
	approver.await("web", 4, model.Applied)
	matches(t, approver.text("GET /api/stacks/app/web/versions/3/diff"), `plain-to-see.*second`)

	// An earlier version comes back through an approved run.
	approver.approve("web", s.admin.start("web", model.Request{Kind: model.Restore, Version: 1}))
	matches(t, s.admin.text("GET /state/app/web"), "plain-to-see")
	if trail := call[control.Trail](approver, "GET /api/stacks/app/web/audit", nil); len(trail.Report.Problems) > 0 || trail.Records[0].Command != "restore" {
		t.Errorf("%+v", trail)
	}
}

const encryption = `
variable "passphrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = var.passphrase }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}`

func TestAStateThatItsConfigurationEncrypts(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	s.plainGit(files{"web/main.tf": data("a", `"plain-to-see"`) + encryption})
	s.addStack("web", model.Settings{})
	s.admin.do("PUT /api/teams/app/variables", model.Variable{Name: "passphrase", Kind: "input", Secret: true, Value: "a long enough passphrase"})
	s.member("reviewer", model.Approver).ship("web")
	matches(t, s.admin.text("GET /state/app/web"), "encrypted_data", "!plain-to-see")
	if matches(t, s.admin.text("GET /api/stacks/app/web/versions/1/diff"), "plain-to-see"); s.admin.stack("web").Resources != 1 {
		t.Error("the server has not learnt what the state holds")
	}
}

func TestAnEncryptedStateIsNotHandedOutWithoutItsJournal(t *testing.T) {
	t.Parallel()
	s, cloud, dir := serve(t, nil, "-runs=0", "-lease=5s"), t.TempDir(), t.TempDir()
	commit := s.plainGit(files{"web/main.tf": things(cloud) + chain + encryption})
	s.addStack("web", model.Settings{})
	s.admin.do("PUT /api/teams/app/variables", model.Variable{Name: "passphrase", Kind: "input", Secret: true, Value: "a long enough passphrase"})
	reviewer := s.member("reviewer", model.Approver)
	killFirstApply(t, s, reviewer, cloud)
	s.worker("next", nil, "-isolation=none")
	reviewer.await("web", 2, model.Awaiting)

	backend := s.backendBlock()
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(backend+encryption), 0o644))
	local := func(code int, args ...string) string {
		return run(t, code, []string{"TF_HTTP_PASSWORD=" + s.admin.token, "TF_VAR_passphrase=a long enough passphrase"}, append([]string{"-chdir=" + dir}, args...)...)
	}
	s.admin.refused(http.StatusConflict, "approved first", "GET /state/app/web", nil)
	reviewer.refused(http.StatusConflict, "journal of an interrupted apply", "POST /api/stacks/app/web/runs", model.Request{Kind: model.Replay, Of: 2})

	// Even a plan with no changes is then applied, or nothing would ever let the state out.
	commit(files{"web/main.tf": things(cloud) + regexp.MustCompile(`(?s)resource "modern_thing" "b".*`).ReplaceAllString(chain, "") + encryption})
	reviewer.approve("web", 3)
	reviewer.await("web", 3, model.Applied)
	local(0, "init")
	matches(t, local(0, "state", "list"), "modern_thing.a")
	matches(t, local(1, "apply", "-auto-approve"), "cairn remote start", "!force-unlock")
	matches(t, local(1, "audit", "verify"), "cairn remote audit", "!not whole")
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	commit := s.plainGit(files{"web/main.tf": data("a", "1")})
	s.addStack("web", model.Settings{})
	s.admin.ship("web")
	commit(files{"web/main.tf": data("a", "2")})
	s.admin.await("web", 2, model.Awaiting)
	backup, database, folder := filepath.Join(t.TempDir(), "backup"), postgres(t), t.TempDir()
	run(t, 0, nil, "server", "backup", "-data", s.data, backup)
	matches(t, run(t, 1, nil, "server", "restore", "-data", s.data, backup), "nothing in it is replaced")
	matches(t, run(t, 1, []string{"CAIRN_SERVER_KEY=" + db.NewKey()}, "server", "restore", "-data", folder, "-database", database, backup), "another key")

	// It moves to the other kind of database, where the plan that waits can still be applied.
	flags := []string{"-data", folder, "-database", database, "-key-file", filepath.Join(s.data, "key")}
	run(t, 0, nil, append(append([]string{"server", "restore"}, flags...), backup)...)
	matches(t, run(t, 1, nil, "server", "-listen=127.0.0.1:0", "-data", t.TempDir(), "-database", database), "is missing")
	moved := serve(t, nil, flags...)
	admin := moved.signIn(strings.TrimSpace(run(t, 0, nil, append([]string{"server", "admin", "-url", moved.url}, flags...)...)))
	admin.approve("web", 2)
	admin.await("web", 2, model.Applied)
}
