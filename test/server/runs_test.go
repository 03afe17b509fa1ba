//go:build peers && linux

package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/model"
)

func TestApprovalsAndRules(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, flags ...string) {
		s := serve(t, nil, flags...)
		// The repository's own rules would ask for no approval, and lift the denial.
		const lax = "policy {\n  exception \"forbidden_types\" {\n    reason = \"r\"\n    expires = \"2999-01-01\"\n  }\n}\n"
		commit := s.plainGit(files{"web/main.tf": data("a", "1"), "web/cairn.hcl": lax})
		s.addStack("web", model.Settings{})
		one, two := s.member("one", model.Approver), s.member("two", model.Admin)
		s.admin.refused(http.StatusUnprocessableEntity, "signers", "PUT /api/platform/rules", model.Rules{Text: "approvals {\nrequired = 1\nsigners = \"x\"\n}"})
		s.admin.do("PUT /api/platform/rules", model.Rules{Text: `policy { forbidden_types = ["terraform_data"] }`})
		one.await("web", one.start("web", deploy), model.Denied)
		s.admin.do("PUT /api/platform/rules", model.Rules{Text: "approvals { required = 2 }"})

		// A new commit voids the approvals. Plain git finds it by polling.
		one.approve("web", one.start("web", deploy))
		commit(files{"web/main.tf": data("a", "2")})
		one.await("web", 2, model.Superseded)
		two.approve("web", 3)
		matches(t, two.await("web", 3, model.Awaiting).Message, "needs 2 approvals, and has 1")

		// So does a changed variable, and whoever has changed it is an author.
		two.do("PUT /api/stacks/app/web/variables", model.Variable{Name: "UNUSED", Kind: "env", Value: "x"})
		two.refused(http.StatusForbidden, "author", "POST "+runPath("web", 4)+"/approve", control.Decision{Plan: two.await("web", 4, model.Awaiting).Plan})
		two.refused(http.StatusUnprocessableEntity, "cannot be set", "PUT /api/stacks/app/web/variables", model.Variable{Name: "TF_CLI_CONFIG_FILE", Kind: "env", Value: "x"})

		// Runs take turns. From a terminal they are listed, approved and followed.
		if queued := call[model.Run](one, "POST /api/stacks/app/web/runs", model.Request{Kind: model.Destroy}); queued.Status != model.Waiting {
			t.Errorf("a second run is %s", queued.Status)
		}
		s.admin.approve("web", 4)
		terminal := []string{"CAIRN_SERVER=" + s.url, "CAIRN_TOKEN=" + one.token}
		matches(t, run(t, 0, terminal, "remote", "list"), `app/web +waiting`)
		matches(t, run(t, 0, terminal, "remote", "approve", "-auto-approve", "-follow", "app/web", "4"), `terraform_data.a will be created.*Run 4 is approved.*Creation complete.*Run 4 is applied`)
		matches(t, run(t, 2, terminal, "remote", "follow", "app/web", "5"), "1 to destroy.*Run 5 is awaiting")
		matches(t, run(t, 0, terminal, "remote", "reject", "-comment=not now", "app/web", "5"), "rejected. by one@example.com: not now")
		matches(t, run(t, 0, terminal, "remote", "start", "-follow", "app/web"), "Run 6 is unchanged")
		matches(t, run(t, 0, terminal, "remote", "list", "app/web"), `6 +deploy +unchanged.*5 +destroy +rejected`)

		// The platform's list of versions holds before any code runs.
		s.admin.do("PUT /api/platform/rules", model.Rules{Text: "policy {\n  allow { providers = { \"cairn.test/test/modern\" = \">= 2\" } }\n}"})
		commit(files{"web/more.tf": things("cloud") + `resource "modern_thing" "a" { name = "a" }`})
		one.await("web", 7, model.Failed)
		matches(t, one.log("web", 7), "Version 1.0.0 of the provider .* is not among the allowed")
		matches(t, s.admin.text("GET /metrics"), `cairn_stacks\{health="failing"\} 1`, "cairn_http_request_duration_seconds")
	})
}

// hold has creates of the thing "b" wait until the returned function is called.
func hold(t *testing.T, cloud string) (begun func(times int), release func()) {
	faults := filepath.Join(cloud, "faults")
	must(t, os.WriteFile(faults, []byte("create b stuck\n"), 0o644))
	return func(times int) {
		eventually(t, "the create", func() bool {
			calls, _ := os.ReadFile(filepath.Join(cloud, "calls.log")) // It may not be there yet.
			return strings.Count(string(calls), "create b start") == times
		})
	}, func() { must(t, os.Remove(faults)) }
}

const chain = `
resource "modern_thing" "a" { name = "a" }
resource "modern_thing" "b" {
  name  = "b"
  value = modern_thing.a.id
}
resource "modern_thing" "c" {
  name  = "c"
  value = modern_thing.b.id
}`

func TestCancellingKeepsWhatIsDone(t *testing.T) {
	t.Parallel()
	s, cloud := serve(t, nil, "-isolation=none"), t.TempDir()
	s.plainGit(files{"web/main.tf": things(cloud) + chain})
	s.addStack("web", model.Settings{})
	begun, release := hold(t, cloud)
	s.admin.approve("web", s.admin.start("web", deploy))
	begun(1)
	eventually(t, "a live log", func() bool { return strings.Contains(s.admin.log("web", 1), "modern_thing.a: Creation complete") })
	s.admin.do("POST "+runPath("web", 1)+"/cancel", control.Decision{})
	eventually(t, "a stop", func() bool { return strings.Contains(s.admin.log("web", 1), "Stopping") })
	release()
	s.admin.await("web", 1, model.Cancelled)
	matches(t, s.admin.text("GET /state/app/web"), `"name":"b"`, `!"name":"c"`)
}

func TestShutdownFinishesAnApply(t *testing.T) {
	t.Parallel()
	s, cloud := serve(t, nil, "-isolation=none"), t.TempDir()
	s.plainGit(files{"web/main.tf": things(cloud) + chain})
	s.addStack("web", model.Settings{})
	begun, release := hold(t, cloud)
	s.admin.approve("web", s.admin.start("web", deploy))
	begun(1)
	must(t, s.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "a shutdown", func() bool { return strings.Contains(s.output(), "stopping") })
	if release(); s.wait() != 0 {
		t.Error("the server did not stop cleanly")
	}
	again := serve(t, nil, "-data", s.data)
	if again.with(s.admin.token).await("web", 1, model.Applied); again.admin != nil {
		t.Error("a server that has an admin offers another link")
	}
}

// killFirstApply leaves the chain with its first object made, and its second in doubt.
func killFirstApply(t *testing.T, s *server, reviewer *user, cloud string) {
	begun, release := hold(t, cloud)
	doomed := s.worker("doomed", nil, "-isolation=none")
	reviewer.approve("web", reviewer.start("web", deploy))
	begun(1)
	doomed.kill()
	reviewer.await("web", 1, model.Interrupted)
	release()
}

func TestACreateInDoubtWaitsForAnApprovedRetry(t *testing.T) {
	t.Parallel()
	s, cloud := serve(t, nil, "-runs=0", "-lease=5s"), t.TempDir()
	s.plainGit(files{"web/main.tf": things(cloud) + chain})
	s.addStack("web", model.Settings{})
	reviewer := s.member("reviewer", model.Approver)
	killFirstApply(t, s, reviewer, cloud)
	if stack := reviewer.stack("web"); strings.Join(stack.Doubts, "") != "modern_thing.b" || stack.Resources != 1 || stack.Health != model.Failing {
		t.Fatalf("%+v", stack)
	}
	retry := model.Request{Kind: model.Retry, Addresses: []string{"modern_thing.b"}}
	reviewer.refused(http.StatusForbidden, "admin", "POST /api/stacks/app/web/runs", retry)
	s.worker("next", nil, "-isolation=none")
	mistyped := model.Request{Kind: model.Retry, Addresses: []string{"modern_thing.a"}}
	matches(t, reviewer.await("web", s.admin.start("web", mistyped), model.Failed).Message, "No such create in doubt")
	reviewer.approve("web", s.admin.start("web", retry))
	reviewer.await("web", 3, model.Applied)
	if trail := call[control.Trail](reviewer, "GET /api/stacks/app/web/audit", nil); len(trail.Report.Problems)+len(trail.Report.Notes) > 0 || trail.Records[2].Outcome != "interrupted" || len(reviewer.stack("web").Doubts) > 0 {
		t.Errorf("%+v", trail)
	}
}
