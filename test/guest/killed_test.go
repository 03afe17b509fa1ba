//go:build peers && linux

package guest

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestKilledTestLeavesNothing(t *testing.T) {
	if os.Getenv("CAIRN_TEST_KILLED") != "" {
		g := Start(t)
		fmt.Println(g.SSHConfig, "/proc/"+fmt.Sprint(g.pid)+"/ns/net", Light(t, 1)[0].SSHConfig)
		must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	} else if os.Geteuid() != 0 {
		t.Skip("only root can boot a guest")
	}
	killed := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	killed.Env = append(os.Environ(), "CAIRN_TEST_KILLED=1")
	printed, _ := killed.Output()
	var paths [3]string
	if _, err := fmt.Sscan(string(printed), &paths[0], &paths[1], &paths[2]); err != nil || paths[0][0] != '/' {
		t.Fatalf("%s", printed)
	}
	deadline := time.Now().Add(20 * time.Second)
	for _, path := range paths {
		for _, err := os.Stat(path); err == nil; _, err = os.Stat(path) {
			if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
				t.Fatal(path + " is still there")
			}
		}
	}
}
