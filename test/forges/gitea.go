//go:build unix && peers

package forges

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/server/forge"
)

const giteaRepo = "/repos/acme/infra"

// Gitea is a repository on a real Gitea.
type Gitea struct {
	t             testing.TB
	url, password string
	account       forge.Account
	work          *clone
	users, forked map[string]bool
	// forkOf names the owner of each branch that has moved to a fork.
	forkOf map[string]string
}

var _ Site = (*Gitea)(nil)

// credentials creates the login on first use.
func (g *Gitea) credentials(login string) string {
	if !g.users[login] {
		g.users[login] = true
		g.call("owner", "POST /admin/users", object{"username": login, "email": login + "@example.com", "password": g.password, "must_change_password": false}, nil)
		g.call("owner", "PUT "+giteaRepo+"/collaborators/"+login, object{"permission": "write"}, nil)
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login+":"+g.password))
}

func (g *Gitea) remote(owner string) string { return g.url + "/" + owner + "/infra.git" }

func (g *Gitea) try(login, route string, in, out any) error {
	method, path, _ := strings.Cut(route, " ")
	body, err := json.Marshal(in)
	must(g.t, err)
	request, err := http.NewRequest(method, g.url+"/api/v1"+path, bytes.NewReader(body))
	must(g.t, err)
	request.Header.Set("Authorization", g.credentials(login))
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	must(g.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	must(g.t, err)
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s: %s: %s", route, response.Status, reply)
	} else if out == nil {
		return nil
	}
	return json.Unmarshal(reply, out)
}

func (g *Gitea) call(login, route string, in, out any) {
	g.t.Helper()
	must(g.t, g.try(login, route, in, out))
}

// eventually waits for work that Gitea queues, such as noting a branch or checking a merge.
func (g *Gitea) eventually(login, route string, in, out any) {
	g.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := g.try(login, route, in, out); err == nil || time.Now().After(deadline) {
			must(g.t, err)
			return
		}
	}
}

// Account implements Site.
func (g *Gitea) Account() forge.Account { return g.account }

// Hook implements Site.
func (g *Gitea) Hook(url string) { g.hook(url, "json") }

// FormHook is Hook with deliveries that are forms.
func (g *Gitea) FormHook(url string) { g.hook(url, "form") }

func (g *Gitea) hook(url, encoding string) {
	g.call("owner", "POST "+giteaRepo+"/hooks", object{
		"type": "gitea", "active": true, "events": []string{"push", "pull_request_only", "pull_request_sync"},
		"config": object{"url": url, "content_type": encoding, "secret": g.account.Secret},
	}, nil)
}

// Commit implements Site.
func (g *Gitea) Commit(login, branch string, files map[string]string) string {
	g.t.Helper()
	return g.work.commit(login, g.remote(cmp.Or(g.forkOf[branch], "acme")), "refs/heads/"+branch, files)
}

// CloneAs makes a clone in which a login can commit and push.
func (g *Gitea) CloneAs(login, dir string) {
	g.t.Helper()
	g.work.git(login, "clone", "-c", "user.name="+login, "-c", "user.email="+login+"@example.com", g.remote("acme"), dir)
	g.work.git(login, "-C", dir, "config", "http.extraHeader", "Authorization: "+g.credentials(login))
}

// Propose opens a pull request on no branch, by a push to refs/for, which needs only the right to read.
func (g *Gitea) Propose(login, topic string, files map[string]string) (commit string) {
	g.t.Helper()
	return g.work.commit(login, g.remote("acme"), "refs/for/main/"+topic, files)
}

// OpenPull implements Site.
func (g *Gitea) OpenPull(login, branch string, fork bool) int {
	g.t.Helper()
	head, ref := branch, "refs/heads/"+branch
	if fork {
		if !g.forked[login] {
			g.call(login, "POST "+giteaRepo+"/forks", object{}, nil)
		}
		g.work.git(login, "fetch", g.remote("acme"), ref)
		g.work.git(login, "push", "--force", g.remote(login), "FETCH_HEAD:"+ref)
		g.work.git(login, "push", g.remote("acme"), ":"+ref)
		head, g.forked[login], g.forkOf[branch] = login+":"+branch, true, login
	}
	var opened struct{ Number int }
	g.eventually(login, "POST "+giteaRepo+"/pulls", object{"title": branch, "head": head, "base": "main"}, &opened)
	return opened.Number
}

// Merge implements Site.
func (g *Gitea) Merge(login string, pull int) {
	g.t.Helper()
	g.eventually(login, fmt.Sprintf("POST %s/pulls/%d/merge", giteaRepo, pull), object{"Do": "merge"}, nil)
}

func (g *Gitea) edit(login string, pull int, change object) {
	g.t.Helper()
	g.call(login, fmt.Sprintf("PATCH %s/pulls/%d", giteaRepo, pull), change, nil)
}

// Close implements Site.
func (g *Gitea) Close(login string, pull int) { g.edit(login, pull, object{"state": "closed"}) }

// Reopen implements Site.
func (g *Gitea) Reopen(login string, pull int) { g.edit(login, pull, object{"state": "open"}) }

// Retarget implements Site.
func (g *Gitea) Retarget(login string, pull int, base string) {
	g.edit(login, pull, object{"base": base})
}

// Statuses implements Site.
func (g *Gitea) Statuses(commit string) (statuses []forge.Status) {
	g.t.Helper()
	for page := 1; ; page++ {
		var combined struct {
			Statuses []struct {
				Context, Description string
				Status               forge.State
				URL                  string `json:"target_url"`
			}
		}
		g.call("owner", fmt.Sprintf("GET %s/commits/%s/status?page=%d", giteaRepo, commit, page), nil, &combined)
		if len(combined.Statuses) == 0 {
			slices.SortFunc(statuses, byName)
			return statuses
		}
		for _, s := range combined.Statuses {
			statuses = append(statuses, forge.Status{Commit: commit, Name: s.Context, Description: s.Description, URL: s.URL, State: s.Status})
		}
	}
}

// Comments implements Site.
func (g *Gitea) Comments(pull int) (bodies []string) {
	g.t.Helper()
	var comments []struct{ Body string }
	g.call("owner", fmt.Sprintf("GET %s/issues/%d/comments", giteaRepo, pull), nil, &comments)
	for _, c := range comments {
		bodies = append(bodies, c.Body)
	}
	return bodies
}

// DeleteComment implements Site.
func (g *Gitea) DeleteComment(id int64) {
	g.t.Helper()
	g.call("owner", fmt.Sprintf("DELETE %s/issues/comments/%d", giteaRepo, id), nil, nil)
}
