//go:build peers

package differential

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-iac/cairn/internal/cli"
	"github.com/cairn-iac/cairn/internal/testprovider"
)

// runAsCairn makes the test binary stand in for the command.
const runAsCairn = "DIFFERENTIAL_RUN_AS_CAIRN"

// baseEnv is every tool's environment. It has no credentials and no way to a real registry.
var baseEnv []string

var testMirror string

func TestMain(m *testing.M) {
	if os.Getenv(runAsCairn) != "" {
		os.Exit(cli.Main())
	}
	home, err := os.MkdirTemp("", "differential")
	if err == nil {
		err = setUp(home)
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(home)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func setUp(home string) error {
	if _, err := exec.LookPath("tofu"); err != nil || os.Getenv("CAIRN_LAB") == "" {
		return errors.New(`tofu or the provider mirror is missing: run make test-all, or eval "$(scripts/tools peers)"`)
	}
	var err error
	if testMirror, err = testprovider.Mirror(); err != nil {
		return err
	}
	config := filepath.Join(home, "cli.tfrc")
	baseEnv = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TF_CLI_CONFIG_FILE=" + config, "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "CHECKPOINT_DISABLE=1", "GORACE=" + os.Getenv("GORACE")}
	return os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n  filesystem_mirror { path = %q }\n}\n",
		testMirror, filepath.Join(os.Getenv("CAIRN_LAB"), "mirror")), 0o600)
}

// side is one tool at work in one folder.
type side struct {
	tool, dir string
	env       []string
	stdin     string
}

type result struct {
	code           int
	stdout, stderr string
}

func (s *side) run(t *testing.T, args ...string) result {
	cmd := exec.Command(s.tool, args...)
	cmd.Dir, cmd.Env = s.dir, slices.Concat(baseEnv, s.env)
	if s.tool == "cairn" {
		self, err := os.Executable()
		cmd.Path, cmd.Err, cmd.Env = self, err, append(cmd.Env, runAsCairn+"=1")
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Errorf("running %s: %v", s.tool, err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (s *side) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, name)) // A missing file compares as empty.
	return string(data)
}

// pair is tofu and cairn, each with its own folder.
type pair struct {
	*testing.T
	tofu, cairn *side
	// normalize removes from a document what may differ between two right answers.
	normalize func(document any) any
	// cyclesExpected lets tofu fail with a cycle on a valid edit that cairn plans.
	cyclesExpected bool
	// failed is set if the latest apply failed.
	failed bool
	// last is what the latest command printed, for failure messages.
	last string
}

func newPair(t *testing.T) *pair {
	return &pair{T: t, tofu: &side{tool: "tofu", dir: t.TempDir()}, cairn: &side{tool: "cairn", dir: t.TempDir()}, normalize: normalize}
}

func (p *pair) sides() []*side { return []*side{p.tofu, p.cairn} }

// swap lets each tool take over the other's folder.
func (p *pair) swap() {
	p.tofu.dir, p.cairn.dir = p.cairn.dir, p.tofu.dir
	p.tofu.env, p.cairn.env = p.cairn.env, p.tofu.env
}

func (p *pair) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pair) write(name, content string) {
	for _, s := range p.sides() {
		path := filepath.Join(s.dir, name)
		p.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
}

// both runs a command under both tools.
func (p *pair) both(args ...string) (tofu, cairn result) {
	var running sync.WaitGroup
	running.Go(func() { tofu = p.tofu.run(p.T, args...) })
	cairn = p.cairn.run(p.T, args...)
	running.Wait()
	if args[0] != "show" {
		p.last = fmt.Sprintf("$ %s\n--- tofu (exit %d)\n%s%s\n--- cairn (exit %d)\n%s%s",
			strings.Join(args, " "), tofu.code, tofu.stdout, tofu.stderr, cairn.code, cairn.stdout, cairn.stderr)
	}
	return tofu, cairn
}

// falseCycle stands for the exit codes where only tofu finds a cycle.
const falseCycle = -1

// exit runs a command, and returns the exit code that both must give.
func (p *pair) exit(args ...string) int {
	p.Helper()
	tofu, cairn := p.both(args...)
	if p.cyclesExpected && strings.Contains(tofu.stderr, "Error: Cycle") && cairn.code != 1 {
		return falseCycle
	}
	if tofu.code == 2 && strings.Contains(tofu.stdout, "No changes.") && !strings.Contains(tofu.stdout, "Changes to Outputs") && cairn.code == 0 {
		return 0 // OpenTofu counts its own bookkeeping as a change in a refresh-only plan.
	}
	if tofu.code != cairn.code || strings.Contains(cairn.stderr, "goroutine ") != strings.Contains(tofu.stderr, "goroutine ") {
		p.Fatalf("the outcomes differ\n%s", p.last)
	}
	return tofu.code
}

// sameJSON runs a command that both must succeed at, with equal output.
func (p *pair) sameJSON(args ...string) {
	p.Helper()
	tofu, cairn := p.both(args...)
	if tofu.code != 0 || cairn.code != 0 {
		p.Fatalf("%v failed\ntofu: %s\ncairn: %s", args, tofu.stderr, cairn.stderr)
	}
	p.compare(strings.Join(args, " "), tofu.stdout, cairn.stdout)
}

// plan saves a plan and compares it. It returns the detailed exit code.
func (p *pair) plan(flags ...string) int {
	p.Helper()
	code := p.exit(append([]string{"plan", "-out=saved", "-detailed-exitcode"}, flags...)...)
	if code == 0 || code == 2 {
		if slices.Contains(flags, "-destroy") {
			// OpenTofu takes these from an ordinary plan that it makes and throws away.
			defer p.ignoring("relevant_attributes", "prior_state", "output_changes", "resource_drift", "previous_address")()
		}
		p.sameJSON("show", "-json", "saved")
	}
	return code
}

// applySaved applies the saved plan, and compares what it leaves.
func (p *pair) applySaved() int {
	p.Helper()
	code := p.exit("apply", "saved")
	if p.failed = code != 0; p.failed {
		// An object that was not reached keeps its old dependencies under Cairn, and OpenTofu can lose the other fields.
		p.ignoring("dependencies", "create_before_destroy", "sensitive_attributes")
	}
	p.sameState()
	return code
}

func (p *pair) sameState() {
	p.Helper()
	p.compare("state", p.tofu.read("terraform.tfstate"), p.cairn.read("terraform.tfstate"))
	p.compare("cloud", p.cloud(p.tofu), p.cloud(p.cairn))
}

// cloud returns the test providers' objects as one document.
func (p *pair) cloud(s *side) string {
	paths, err := filepath.Glob(filepath.Join(s.dir, "cloud", "*.json"))
	p.must(err)
	var entries []string
	for _, path := range paths {
		entries = append(entries, fmt.Sprintf("%q: %s", filepath.Base(path), s.read("cloud/"+filepath.Base(path))))
	}
	return "{" + strings.Join(entries, ",") + "}"
}
