//go:build peers && linux

package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// worker starts one for this server and the others.
func (s *server) worker(name string, others []*server, flags ...string) *process {
	token := call[control.IssuedToken](s.admin, "POST /api/tokens", control.TokenRequest{Name: name, Worker: true})
	for _, each := range append([]*server{s}, others...) {
		flags = append(flags, "-server", each.url)
	}
	return launch(s.t, []string{"CAIRN_TOKEN=" + token.Secret}, append([]string{"worker", "-runs=1", "-name", name}, flags...)...)
}

// counter stands for a cloud. It counts each call, and keeps the middle one waiting the first time.
type counter struct {
	mu              sync.Mutex
	calls           map[string]int
	reached, resume chan struct{}
}

const objects = 10

func (c *counter) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	c.calls[r.URL.Path[1:]]++
	waits := r.URL.Path == fmt.Sprint("/o", objects/2) && c.calls[r.URL.Path[1:]] == 1
	c.mu.Unlock()
	if waits {
		close(c.reached)
		<-c.resume
	}
}

func TestKillingAnyOneProcessLosesNothing(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"the server in use", "the other server", "the worker", "another worker"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			cloud := &counter{calls: map[string]int{}, reached: make(chan struct{}), resume: make(chan struct{})}
			served := httptest.NewServer(cloud)
			defer served.Close()
			resume := sync.OnceFunc(func() { close(cloud.resume) })
			defer resume()
			config := data("o0", "0")
			for i := 1; i <= objects; i++ {
				config += fmt.Sprintf("resource \"terraform_data\" \"o%d\" {\n  input = terraform_data.o%d.id\n  provisioner \"local-exec\" { command = \"curl -fsS %s/o%[1]d\" }\n}\n", i, i-1, served.URL)
			}
			key, flags := []string{"CAIRN_SERVER_KEY=" + db.NewKey()}, []string{"-database", postgres(t), "-runs=0", "-lease=8s"}
			first := serve(t, key, flags...)
			second := serve(t, key, flags...)
			first.plainGit(files{"web/main.tf": config})
			first.addStack("web", model.Settings{})
			workers := map[string]*process{}
			for _, name := range []string{"a", "b", "c"} {
				workers[name] = first.worker(name, []*server{second})
			}
			admin := first.with(first.admin.token, second)
			admin.approve("web", admin.start("web", deploy))
			<-cloud.reached
			eventually(t, "reported objects", func() bool {
				return strings.Contains(admin.log("web", 1), fmt.Sprintf("o%d: Creation complete", objects/2-1))
			})

			applier := admin.await("web", 1, model.Applying).Worker
			idle := map[bool]string{true: "b", false: "a"}[applier == "a"]
			map[string]*process{"the server in use": first.process, "the other server": second.process, "the worker": workers[applier], "another worker": workers[idle]}[victim].kill()
			resume()
			last := 1
			if victim == "the worker" {
				admin.await("web", 1, model.Interrupted)
				last = 2
				admin.approve("web", last)
			}
			admin.await("web", last, model.Applied)

			state, reported := admin.text("GET /state/app/web"), regexp.MustCompile(`terraform_data.(o\d+): Creation complete.*id=(.*)\]`).FindAllStringSubmatch(admin.log("web", 1), -1)
			cloud.mu.Lock()
			defer cloud.mu.Unlock()
			for _, made := range reported[1:] {
				if !strings.Contains(state, made[2]) || cloud.calls[made[1]] != 1 {
					t.Errorf("%s was made %d times, and the state has it: %t", made[1], cloud.calls[made[1]], strings.Contains(state, made[2]))
				}
			}
			trail, began := call[control.Trail](admin, "GET /api/stacks/app/web/audit", nil), strings.Count(admin.text("GET /api/stacks/app/web/events"), "apply began")
			if len(reported) < objects/2 || len(cloud.calls) != objects || began != last || admin.stack("web").Resources != objects+1 || len(trail.Report.Problems) > 0 {
				t.Errorf("%d reported, the calls %v, %d applies, %v", len(reported), cloud.calls, began, trail.Report.Problems)
			}
		})
	}
}
