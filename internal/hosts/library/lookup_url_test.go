package library

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func handleURL(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/text":
		fmt.Fprint(w, "{{ 1 }}\r\nb\n")
	case "/who":
		name, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s:%s:%s", name, password, r.Header.Get("X-Token"))
	case "/referer":
		fmt.Fprintf(w, "[%s]", r.Referer())
	case "/move":
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(http.StatusFound)
	case "/silent":
		<-r.Context().Done()
	case "/endless":
		for block := make([]byte, 1<<20); r.Context().Err() == nil; {
			_, _ = w.Write(block)
		}
	default:
		http.NotFound(w, r)
	}
}

func serve(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(handleURL))
	t.Cleanup(server.Close)
	return server.URL
}

func TestURL(t *testing.T) {
	f := newFixture(t, "site", serve(t))
	f.gives("query('url', site ~ '/text')", "['{{ 1 }}', 'b']")
	f.gives("lookup('url', site ~ '/text', split_lines=false)", "{{ 1 }}\r\nb\n")
	f.gives("lookup('url', site ~ '/move?to=/who', username='u', password='p', headers={'X-Token': 't'})", "u:p:t")
	f.fails("lookup('url', site ~ '/move?to=/who', follow_redirects='none')", "302")
	f.fails("lookup('url', site ~ '/silent', timeout=0.05)", "silent for 50ms")
	f.fails("lookup('url', site ~ '/endless')", "64 MiB")
	f.fails("lookup('url', 'file:///a')", "http or https")
	f.env.Environ = []string{"NETRC=" + f.write("netrc", "machine 127.0.0.1 login n password q\n")}
	f.gives("lookup('url', site ~ '/who')", "n:q:")
	f.gives("lookup('url', site ~ '/who', use_netrc=false)", "::")
}

func TestURLKeepsCredentialsToItself(t *testing.T) {
	site := serve(t)
	f := newFixture(t, "site", site, "other", serve(t), "login", strings.Replace(site, "//", "//hunter2:hunter2@", 1))
	f.gives("lookup('url', site ~ '/move?to=' ~ other ~ '/who', username='u', password='p', headers={'X-Token': 't'})", "::")
	f.gives("lookup('url', site ~ '/move?key=k&to=' ~ other ~ '/referer')", "[]")
	for expression, want := range map[string]string{
		"lookup('url', login ~ '/hunter2?key=hunter2')":               "404",
		"lookup('url', login ~ '/silent?key=hunter2', timeout=0.01)":  "silent",
		"lookup('url', login ~ 'hunter2')":                            "well-formed",
		"lookup('url', site ~ '/move?to=/%25zzhunter2')":              "Location",
		"lookup('url', site, headers={'X-Token': 'hunter2\\n\\x00'})": "header",
	} {
		if message := f.fails(expression, want); strings.Contains(message, "hunter2") {
			t.Errorf("the error has a credential: %s", message)
		}
	}
}

func TestURLChecksCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(handleURL))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	f := newFixture(t, "address", server.URL+"/who")
	f.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	f.fails("lookup('url', address)", "certificate")
	f.gives("lookup('url', address, ca_path='ca.pem')", "::")
	f.gives("lookup('url', address, validate_certs=false)", "::")
}
