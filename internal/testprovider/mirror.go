// Package testprovider builds the two providers that Cairn's tests run against. README.md describes them.
package testprovider

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/cairn-iac/cairn/internal/lang/addr"
)

// Version is the version of both providers.
const Version = "1.0.0"

// The providers' addresses.
var (
	Modern = addr.Provider{Host: "cairn.test", Namespace: "test", Type: "modern"}
	Legacy = addr.Provider{Host: "cairn.test", Namespace: "test", Type: "legacy"}
)

// These are taken before a test can change them.
var (
	startDir, _        = os.Getwd()
	startEnv           = os.Environ()
	cacheDir, cacheErr = os.UserCacheDir()
)

var mirror = sync.OnceValues(build)

// Mirror returns an unpacked filesystem mirror that holds both providers,
// building them if their source has changed. Test processes share it: do not write to it.
func Mirror() (string, error) { return mirror() }

// Executable returns the path of a provider's program in the mirror.
func Executable(mirror string, p addr.Provider) string {
	name := "terraform-provider-" + p.Type + "_v" + Version
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(mirror, p.Host, p.Namespace, p.Type, Version, runtime.GOOS+"_"+runtime.GOARCH, name)
}

// build names the folder after Go's build IDs, so that a finished one never changes.
func build() (string, error) {
	if cacheErr != nil {
		return "", cacheErr
	}
	ids, err := runGo("list", "-export", "-deps", "-f", "{{.BuildID}}", mainPackage(Modern), mainPackage(Legacy))
	if err != nil {
		return "", err
	}
	root := filepath.Join(cacheDir, "cairn-test-providers")
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(root, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	dir := filepath.Join(root, fmt.Sprintf("%.8x", sha256.Sum256(ids)))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	unfinished := dir + ".tmp"
	for _, p := range []addr.Provider{Modern, Legacy} {
		if _, err := runGo("build", "-ldflags=-s -w", "-o", Executable(unfinished, p), mainPackage(p)); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(unfinished, dir)
}

func mainPackage(p addr.Provider) string {
	return "github.com/cairn-iac/cairn/internal/testprovider/cmd/terraform-provider-" + p.Type
}

func runGo(command string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", append([]string{command, "-buildvcs=false", "-race=false"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = startDir, startEnv, &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("building the test providers: %w\n%s", err, &stderr)
	}
	return output, nil
}
