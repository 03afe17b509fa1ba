//go:build peers && linux

package guest

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestTwinsDifferOnlyByWhatIsDoneToThem(t *testing.T) {
	var pid int
	t.Run("running", func(t *testing.T) {
		a, b := Start(t), Start(t)
		pid = a.pid
		before := b.Snapshot()
		if diff := Difference(a.Snapshot(), before); diff != "" {
			t.Errorf("fresh twins differ:\n%s", diff)
		}
		a.Run("apt-get update -qq && apt-get install -qq hello && useradd app && echo x >>/etc/motd && systemctl stop cron")
		diff := Difference(before, a.Snapshot())
		for _, want := range []string{"+package hello", "+user app:", "+file /etc/motd content", "-service cron.service active"} {
			if !strings.Contains(diff, want) {
				t.Errorf("%s is not in\n%s", want, diff)
			}
		}
		b.Run("! id app")
	})
	if _, err := os.Stat("/proc/" + strconv.Itoa(pid) + "/ns/net"); err == nil {
		t.Error("the guest outlived its test")
	}
}
