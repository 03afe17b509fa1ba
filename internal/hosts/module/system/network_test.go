//go:build linux

package system

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestURIKeepsSecretsOffCommandLines(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		w.Header().Set("Failed", "true")
		w.Header().Set("Status", "fine")
		fmt.Fprintf(w, "%s %s %s %s %d", r.Method, r.URL.RawQuery, password, r.Header.Get("X-Token"), len(body))
	}))
	defer server.Close()
	l := newLocal(t)
	l.expect(`uri: {url: "`+server.URL+`?secret", method: put, user: u, password: 'secret"\', force_basic_auth: true, headers: {x-token: secret}, return_content: true, body: `+
		strings.Repeat("secret", 50_000)+`}`, "content", `PUT secret secret"\ secret 300000`, "status", 200, "failed", nil)
	if strings.Contains(strings.Join(l.trips, " "), "secret") {
		t.Errorf("the arguments were %q", l.trips)
	}
	l.expect(`uri: {url: "`+server.URL+`", headers: {a: "b\r\nc: d"}}`, "msg", "line break")
	l.write("kept", "old")
	l.expect(`uri: {url: "`+server.URL+`", dest: ~/kept, force: true, status_code: 201}`, "msg", "Status code was 200 and not [201]")
	l.holds("kept", "old")
}

func TestURINeverEmptiesItsDest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/careless" {
			r.Header.Del("If-Modified-Since")
		}
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("new\x1e\x00"))
	}))
	defer server.Close()
	l := newLocal(t)
	l.write("file", "old")
	l.expect(`uri: {url: "`+server.URL+`", dest: ~/file, status_code: [200, 304]}`, "status", 304, "changed", false)
	l.holds("file", "old")
	l.expect(`uri: {url: "`+server.URL+`/careless", dest: ~/file}`, "changed", true)
	l.holds("file", "new\x1e\x00")
}

func TestURIChecksCertificates(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	l := newLocal(t)
	l.expect(`uri: {url: "`+server.URL+`"}`, "status", -1, "msg", "certificate")
	l.expect(`uri: {url: "`+server.URL+`", validate_certs: false, status_code: 404}`, "status", 404)
}

func TestWaitForAGreeting(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		if connection, err := listener.Accept(); err == nil {
			defer connection.Close()
			fmt.Fprint(connection, "hello 2.0\r\n")
			<-t.Context().Done()
		}
	}()
	l, port := newLocal(t), listener.Addr().(*net.TCPAddr).Port
	l.expect(fmt.Sprintf(`wait_for: {port: %d, search_regex: 'hello (\d)', timeout: 10}`, port), "match_groups", value.NewList("2"))
	listener.Close()
	l.expect(fmt.Sprintf(`wait_for: {port: %d, state: stopped, timeout: 0}`, port), "changed", false)
	l.expect(fmt.Sprintf(`wait_for: {port: %d, timeout: 0}`, port), "msg", "Timeout when waiting for 127.0.0.1")
}

func TestGitFollowsTheOriginAndLosesNoWork(t *testing.T) {
	l := newLocal(t)
	l.write(".gitconfig", "[user]\nname = test\nemail = test@example.test\n[protocol]\nallow = always\n")
	commit := func(folder, text string) {
		l.expect(fmt.Sprintf(`shell: {cmd: "git init -qb main %s; cd %[1]s; echo %s >file; git add .; git commit -qm change"}`, folder, text))
	}
	const task = `git: {repo: "@DIR@/origin", dest: -copy`
	commit("part", "inner")
	commit("origin", "1")
	l.expect(`shell: {cmd: git submodule add ~/part && git commit -m part, chdir: origin}`)
	l.expect(task+"}", "changed", true, "before", nil)
	l.holds("-copy/part/file", "inner\n")
	commit("origin", "2")
	l.expect("{check_mode: true, "+task+"}}", "changed", true)
	l.holds("-copy/file", "1\n")
	l.expect(task+"}", "changed", true)
	l.expect(task+"}", "changed", false)
	l.write("-copy/file", "edit\n")
	l.expect(task+"}", "msg", "Local modifications")
	l.expect("{check_mode: true, "+task+", force: true}}", "changed", true)
	commit("./-copy", "own")
	l.expect(task+"}", "msg", "not pushed")
	l.expect("{check_mode: true, "+task+", version: nope}}", "msg", "no branch or tag nope")
	l.holds("-copy/file", "own\n")
	l.expect(task+", force: true}", "changed", true)
	l.holds("-copy/file", "2\n")
}
