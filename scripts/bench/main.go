//go:build linux

// Bench runs cairn, tofu and terraform in turn on the same work. docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/testprovider"
)

var (
	only      = flag.String("only", "", "run only the workloads whose name matches this `regexp`")
	runs      = flag.Int("runs", 5, "the most runs of one command by one tool")
	patience  = flag.Duration("patience", 10*time.Second, "a tool gets no further run of a command once it has had this much time")
	cutOff    = flag.Duration("cut-off", 40*time.Second, "stop terraform after this long, since only being faster matters; one of its applies takes over ten minutes")
	vpcSource = flag.String("vpc-source", "git::https://github.com/terraform-aws-modules/terraform-aws-vpc.git?ref=82d1929e669efef4e2ad00611b8a68e7a56e049c",
		"the module `source` of terraform-aws-vpc")
)

// bench is one run of the benchmarks.
type bench struct {
	dir     string
	environ []string
	// missed lists the targets that were not met, and the work that could not be run.
	missed []string
	// explained lists the growth that is over the target but within that of the state file, whose format is the peers'.
	explained []string
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := &bench{dir: dir}
	if err := b.setUp(); err != nil {
		return err
	}
	for _, table := range []struct {
		heading   string
		workloads []workload
		run       func(workload) error
	}{
		{"Work | cairn | tofu | terraform | Against tofu | Target | Against terraform | Provider calls alone | Peak MB: cairn, tofu, terraform", comparisons(), b.compare},
		{"Work | Small | Ten times as large | Time grows | Peak MB | Memory grows | State grows", growths(), b.grow},
		{"Service | Adaptive | Fixed at 10", rateLimits(), b.throttle},
		{"Program | HCL twin | Go | TypeScript | Against HCL", twins(), b.twin},
		{"Play | cairn, 5 hosts | Ansible | Against Ansible | Target | 20 hosts | 200 hosts | Time grows", convergences(), b.converge},
	} {
		fmt.Printf("\n| %s |\n|%s\n", table.heading, strings.Repeat("---|", strings.Count(table.heading, "|")+1))
		for _, w := range table.workloads {
			if chosen.MatchString(w.name) {
				if err := table.run(w); err != nil {
					b.missed = append(b.missed, fmt.Sprintf("%s could not be run: %s", w.name, err))
				}
			}
		}
	}
	if len(b.explained) > 0 {
		fmt.Printf("\nOver the target, for the reason in docs/performance.md:\n- %s\n", strings.Join(b.explained, "\n- "))
	}
	if len(b.missed) > 0 {
		return errors.New("\nNot met:\n- " + strings.Join(b.missed, "\n- "))
	}
	return nil
}

// setUp builds cairn, and makes an environment with its own home and only local providers.
func (b *bench) setUp() error {
	lab := os.Getenv("CAIRN_LAB")
	if lab == "" {
		return errors.New("the peers are missing: run make bench")
	}
	if output, err := exec.Command("go", "build", "-o", filepath.Join(b.dir, "bin", "cairn"), "./cmd/cairn").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	mirror, err := testprovider.Mirror()
	if err != nil {
		return err
	}
	path, settings := filepath.Join(b.dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"), filepath.Join(b.dir, "cli.tfrc")
	b.environ = []string{"PATH=" + path, "HOME=" + b.dir, "TF_CLI_CONFIG_FILE=" + settings, "TF_INPUT=0", "CHECKPOINT_DISABLE=1"}
	return errors.Join(os.Setenv("PATH", path), os.WriteFile(settings, fmt.Appendf(nil,
		"provider_installation {\n  filesystem_mirror { path = %q }\n  filesystem_mirror { path = %q }\n}\n", mirror, filepath.Join(lab, "mirror")), 0o600))
}

func (b *bench) require(met bool, format string, args ...any) {
	if !met {
		b.missed = append(b.missed, fmt.Sprintf(format, args...))
	}
}
