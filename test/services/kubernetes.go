//go:build unix && peers

package services

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Kubernetes starts an API server, and returns the provider's environment for it. No controller runs, so a namespace's deletion is finished here.
func Kubernetes(t testing.TB) (environ []string) {
	dir, token := t.TempDir(), rand.Text()
	program := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(os.Getenv("CAIRN_KUBERNETES"), "bin", name), args...)
		cmd.Dir, cmd.Env = dir, []string{}
		return cmd
	}
	etcd, port := "http://127.0.0.1:"+freePort(), freePort()
	run(t, program("etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://127.0.0.1:"+freePort()),
		syscall.SIGKILL, func() bool { return succeeds(http.MethodGet, etcd+"/health", "") })

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte(token+",admin,1,system:masters\n"), 0o600))
	api := &cluster{url: "https://127.0.0.1:" + port, token: token}
	var authority []byte
	run(t, program("kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--secure-port="+port,
		"--cert-dir=.", "--token-auth-file=tokens", "--service-cluster-ip-range=10.96.0.0/24", "--service-account-issuer=https://issuer.invalid",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"),
		syscall.SIGKILL, func() bool {
			authority, _ = os.ReadFile(filepath.Join(dir, "apiserver.crt")) // It is not there at first.
			trusted := x509.NewCertPool()
			api.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}}}
			return trusted.AppendCertsFromPEM(authority) && api.call(http.MethodGet, "/api/v1/namespaces/default", nil, nil)
		})
	go api.finishDeletions(t.Context())
	return []string{"KUBE_HOST=" + api.url, "KUBE_TOKEN=" + token, "KUBE_CLUSTER_CA_CERT_DATA=" + string(authority)}
}

type cluster struct {
	url, token string
	client     *http.Client
}

func (c *cluster) call(method, path string, in, out any) bool {
	body, _ := json.Marshal(in)                                              // It came from JSON.
	request, _ := http.NewRequest(method, c.url+path, bytes.NewReader(body)) // The address is valid.
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	response, err := c.client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && (out == nil || json.NewDecoder(response.Body).Decode(out) == nil)
}

func (c *cluster) finishDeletions(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		var ending struct {
			Items []struct {
				Metadata map[string]any `json:"metadata"`
			}
		}
		c.call(http.MethodGet, "/api/v1/namespaces?fieldSelector=status.phase=Terminating", nil, &ending)
		for _, namespace := range ending.Items {
			c.call(http.MethodPut, fmt.Sprint("/api/v1/namespaces/", namespace.Metadata["name"], "/finalize"), namespace, nil)
		}
	}
}
