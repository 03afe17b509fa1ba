//go:build peers && linux

package system

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/facts"
	"github.com/cairn-iac/cairn/internal/hosts/module/system"
	"github.com/cairn-iac/cairn/test/hosts/twin"
)

var full = flag.Bool("full", false, "compare every task with Ansible, which takes minutes")

func modules() []*module.Module { return slices.Concat(system.Modules(), facts.Modules()) }

// usualKeys are compared for a task that names none.
var usualKeys = map[string]string{
	"command shell":                   "cmd rc stdout stderr msg skipped",
	"ping":                            "ping",
	"getent":                          "ansible_facts",
	"group":                           "name state gid system",
	"user":                            "name state uid group groups home shell comment password system create_home append move_home remove",
	"apt package":                     "cache_updated",
	"service systemd systemd_service": "name state enabled status.ActiveState status.UnitFileState",
	"cron":                            "jobs envs cron_file diff.before diff.after",
	"git":                             "before after",
	"uri":                             "status url redirected content json content_type cookies msg path stdout skipped",
	"wait_for":                        "state port path match_groups match_groupdict msg skipped",
}

func load(t *testing.T, name string, replacements ...string) []twin.Task {
	source, err := os.ReadFile("testdata/" + name + ".yml")
	if err != nil {
		t.Fatal(err)
	}
	tasks := twin.Parse(t, strings.NewReplacer(replacements...).Replace(string(source)))
	for i, task := range tasks {
		for names, keys := range usualKeys {
			if task.Keys == nil && slices.Contains(strings.Fields(names), task.Module) {
				tasks[i].Keys = strings.Fields(keys)
			}
		}
	}
	return tasks
}

func compare(t *testing.T, newPlace func(testing.TB) twin.Place, tasks []twin.Task) {
	native := twin.Native(t, newPlace(t), modules(), tasks)
	twin.Compare(t, tasks, twin.Ansible(t, newPlace(t), tasks), native)
}

func TestChosenTasksAgreeWithAnsible(t *testing.T) { compare(t, newGuest, load(t, "chosen")) }

func TestAllTasksAgreeWithAnsible(t *testing.T) {
	if !*full {
		t.Skip("needs -full")
	}
	for _, name := range []string{"commands", "accounts", "packages", "sources", "services", "git"} {
		t.Run(name, func(t *testing.T) { compare(t, newGuest, twin.Thrice(load(t, name))) })
	}
	t.Run("requests", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(serve))
		defer server.Close()
		compare(t, twin.Local, load(t, "requests", "@URL@", server.URL, "@PORT@", server.URL[strings.LastIndex(server.URL, ":")+1:]))
	})
}

func serve(w http.ResponseWriter, r *http.Request) {
	switch _, password, _ := r.BasicAuth(); {
	case r.URL.Path == "/moved":
		http.Redirect(w, r, "/echo", http.StatusFound)
	case r.URL.Path == "/private" && password != "right-word":
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/nope":
		http.NotFound(w, r)
	default:
		body, _ := io.ReadAll(r.Body)
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1"})
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{
			"method": r.Method, "query": r.URL.RawQuery, "body": string(body), "type": r.Header.Get("Content-Type"), "token": r.Header.Get("X-Token"), "agent": r.UserAgent(),
		})
	}
}
