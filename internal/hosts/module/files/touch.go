package files

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

const usualTimeFormat = "%Y%m%d%H%M.%S"

// times are the modification and the access time that a task asks for: nothing, now, or a stamp for touch -t in the host's zone.
type times [2]string

func timesOf(c *module.Call) (t times, err error) {
	for i, name := range []string{"modification_time", "access_time"} {
		switch text := c.String(name); {
		case text == "now", text == "" && c.String("state") == "touch":
			t[i] = "now"
		case text != "" && text != "preserve":
			if t[i], err = stamp(text, c.String(name+"_format")); err != nil {
				return t, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return t, nil
}

// stamp reads a time by a format of strptime's.
func stamp(text, format string) (string, error) {
	mismatch := fmt.Errorf("the time %q does not have the format %q", text, format)
	parts := map[byte]int{'Y': 1900, 'm': 1, 'd': 1, 'H': 0, 'M': 0, 'S': 0}
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			var matches bool
			if text, matches = strings.CutPrefix(text, format[i:i+1]); !matches {
				return "", mismatch
			}
			continue
		}
		i++
		if _, known := parts[format[i]]; !known {
			return "", fmt.Errorf("%%%c in a time's format is %w", format[i], module.ErrNotNative)
		}
		width := 2
		if format[i] == 'Y' {
			width = 4
		}
		width = min(width, len(text)-len(strings.TrimLeft(text, "0123456789")))
		n, err := strconv.Atoi(text[:width])
		if parts[format[i]], text = n, text[width:]; err != nil {
			return "", mismatch
		}
	}
	stamp := fmt.Sprintf("%04d%02d%02d%02d%02d.%02d", parts['Y'], parts['m'], parts['d'], parts['H'], parts['M'], parts['S'])
	if _, err := time.Parse("200601021504.05", stamp); err != nil || text != "" {
		return "", mismatch
	}
	return stamp, nil
}

func (f *fileTask) setTimes(e *entry) error {
	if e.is(kindLink) {
		return nil
	}
	for i, stamp := range f.times {
		if stamp == "" {
			continue
		}
		current, err := "", error(nil)
		if seconds := [2]float64{e.mtime, e.atime}[i]; stamp != "now" {
			current, err = must(f.c, `date -d "@$1" "$2" 2>/dev/null || date -r "$1" "$2"`, strconv.Itoa(int(seconds)), "+"+usualTimeFormat)
		}
		if current = strings.TrimSpace(current); err == nil && current != stamp {
			err = f.act(`exec touch -c "$1" ${2:+-t "$2"} "$3"`, [2]string{"-m", "-a"}[i], strings.TrimPrefix(stamp, "now"), operand(e.path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fileTask) touch() error {
	if f.target == nil {
		f.diff.note("state", "absent", "touch")
		if err := f.owner.checkAccounts(); err != nil {
			return err
		} else if err := f.act(`exec touch "$1"`, operand(f.path)); err != nil || f.c.Check {
			return err
		} else if err := f.lookAgain(); err != nil {
			return err
		}
	}
	if _, err := f.owner.settleOne(f.at(f.c.Bool("follow")), f.diff); err != nil {
		return err
	}
	err := f.setTimes(f.target)
	if f.changed = f.changed || f.diff.after.Len() > 1; f.changed && !f.diff.after.Has("state") {
		f.diff.note("state", f.self.state(), "touch")
	}
	return err
}
