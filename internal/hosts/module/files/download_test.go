//go:build unix

package files_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const password = `p"a\ss #word`

func downloads() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader("body"))
	})
	mux.Handle("/moved", http.RedirectHandler("/file", http.StatusFound))
	mux.HandleFunc("/sums", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "00  other\r\n%x *file\r\n", sha256.Sum256([]byte("body")))
	})
	mux.HandleFunc("/named", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../offered"`)
		fmt.Fprint(w, "named")
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "part")
	})
	mux.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="files"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.Header.Get("X-Token"))
	})
	mux.HandleFunc("/pack.zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		for _, name := range []string{"in/a", "in/b"} {
			if file, err := archive.Create(name); err == nil {
				fmt.Fprint(file, name)
			}
		}
	})
	return mux
}

func TestGetURL(t *testing.T) {
	server, untrusted := httptest.NewServer(downloads()), httptest.NewUnstartedServer(downloads())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer server.Close()
	defer untrusted.Close()
	for _, program := range []string{"curl", "wget"} {
		t.Run(program, func(t *testing.T) {
			scratch := t.TempDir()
			tools := toolsFolder(t, strings.Fields(program+" sh stat cat sed grep wc rm mv cp mkdir chmod chown date head sha1sum md5sum sha256sum")...)
			b := newBench(t, "no_proxy=127.0.0.1")
			b.Call.Environ = []string{"PATH=" + tools, "TMPDIR=" + scratch}
			get := func(outcome, path, args string) *value.Dict {
				t.Helper()
				return b.expect(outcome, `get_url: {url: "`+server.URL+path+`", `+args+`}`)
			}
			if get("changed", "/file", "dest: t/got"); get("ok", "/file", "dest: t/got").Get("status_code") != 304 {
				t.Error("an old file was sent again")
			}
			get("ok", "/file", "dest: t/got, force: true")
			get("changed", "/file", "dest: t/plain1, checksum: 'sha256:"+server.URL+"/sums'")
			get("changed", "/moved", "dest: t/other")
			get("changed", "/named", "dest: t/other")
			get("changed", "/private", "dest: t/private, username: me, password: '"+password+"', headers: {X-Token: 'to\"ken'}")
			b.expect("changed", `get_url: {url: "`+untrusted.URL+`/file", dest: t/trusting, validate_certs: false}`)
			for name, want := range map[string]string{"got": "body", "plain1": "body", "other/file": "body", "other/offered": "named", "private": `to"ken`} {
				b.has("t/"+name, want)
			}
			b.unchanged(func() {
				get("failed: did not match", "/file", "dest: t/plain2, checksum: 'sha1:00'")
				get("failed: 404", "/absent", "dest: t/plain2, force: true")
				get("failed: 401", "/private", "dest: t/plain2")
				get("failed: Request failed", "/cut", "dest: t/plain2")
				get("failed: line break", "/file", `dest: t/new, headers: {A: "b\noutput = t/x"}`)
				b.expect("failed: Request failed", `get_url: {url: "`+untrusted.URL+`/file", dest: t/new}`)
				b.expect("changed", `get_url: {url: "`+server.URL+`/file", dest: t/new}, check_mode: true`)
			})
			b.neverSent("#word")
			b.neverSent(server.URL)
			if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
				t.Errorf("left behind: %v, %v", left, err)
			}
		})
	}
}

func TestUnarchiveMendsWhatDiffersFromAZip(t *testing.T) {
	toolsFolder(t, "unzip", "curl")
	server := httptest.NewServer(downloads())
	defer server.Close()
	b := newBench(t, "no_proxy=127.0.0.1")
	task := `unarchive: {src: "` + server.URL + `/pack.zip", dest: t/x1, remote_src: true, exclude: [in/b], list_files: true}`
	if got := value.Repr(b.expect("changed", task).Get("files")); got != "['in/a']" {
		t.Errorf("the files are %s", got)
	}
	b.expect("ok", task)
	b.put("t/x1/in/a", "in/x")
	b.expect("changed", task)
	b.has("t/x1/in/a", "in/a")
}
