package facts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (s *survey) platform() {
	s.set("system", s.system, "kernel", s.kernel, "kernel_version", s.kernelVersion, "machine", s.machine, "nodename", s.node, "hostname", before(s.node, "."))
	bits := strings.TrimSpace(s.sections["bits"])
	s.setKnown("userspace_bits", bits)
	s.setKnown("machine_id", s.file("/etc/machine-id"))
	architecture := s.machine
	if slices.Contains([]string{"i486", "i586", "i686"}, architecture) {
		architecture = "i386"
	}
	if s.set("architecture", architecture); architecture == "x86_64" || architecture == "i386" {
		s.setKnown("userspace_architecture", map[string]string{"64": "x86_64", "32": "i386"}[bits])
	}
	// The full name is the first with a dot that the host's own address has.
	if entry, asked := s.sections["names"]; asked {
		fqdn := s.node
		if words := strings.Fields(before(entry, "\n")); len(words) > 1 {
			fqdn = words[1+max(0, slices.IndexFunc(words[1:], func(name string) bool { return strings.Contains(name, ".") }))]
		}
		_, domain, _ := strings.Cut(fqdn, ".")
		s.set("fqdn", fqdn, "domain", domain)
	}
}

func (s *survey) python() {
	words := strings.SplitN(strings.TrimSpace(s.sections["python"]), " ", 7)
	if len(words) < 7 {
		return
	}
	info := []any{number(words[0]), number(words[1]), number(words[2]), words[3], number(words[4])}
	version := value.NewDict("major", info[0], "minor", info[1], "micro", info[2], "releaselevel", info[3], "serial", info[4])
	s.set("python_version", strings.Join(words[:3], "."),
		"python", value.NewDict("version", version, "version_info", value.NewList(info...), "executable", words[6], "type", words[5]))
}

func (s *survey) dateTime() {
	words := strings.Fields(s.sections["date"])
	if len(words) < 3 {
		return
	}
	zone, err := time.Parse("-0700", words[1])
	if err != nil {
		return
	}
	_, offset := zone.Zone()
	// Only GNU's date has nanoseconds.
	now := time.Unix(int64(number(words[0])), int64(number(after(words[2:], words[2])))).In(time.FixedZone(words[2], offset))
	date := value.NewDict("epoch", words[0], "epoch_int", words[0], "tz", words[2], "tz_offset", words[1],
		"weekday_number", strconv.Itoa(int(now.Weekday())), "weeknumber", fmt.Sprintf("%02d", (now.YearDay()+6-(int(now.Weekday())+6)%7)/7),
		"iso8601", now.UTC().Format("2006-01-02T15:04:05Z"), "iso8601_micro", now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601_basic", strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1))
	for pair := range slices.Chunk([]string{"year", "2006", "month", "01", "weekday", "Monday", "day", "02", "hour", "15", "minute", "04", "second", "05",
		"date", time.DateOnly, "time", time.TimeOnly, "iso8601_basic_short", "20060102T150405"}, 2) {
		date.Set(pair[0], now.Format(pair[1]))
	}
	s.set("date_time", date)
}

func (s *survey) env() {
	entries := strings.Split(s.sections["env"], "\x00")
	if len(entries) == 1 {
		entries = lines(entries[0])
	}
	env := value.NewDict()
	for _, entry := range entries {
		if name, text, found := strings.Cut(entry, "="); found {
			env.Set(name, text)
		}
	}
	s.set("env", env)
}

func (s *survey) user() {
	ids := settings(strings.Fields(s.sections["id"]), "=")
	for name, key := range map[string]string{"user_id": "uid", "group_id": "gid"} {
		if id, has := ids[key]; has {
			s.set("real_"+name, number(id), "effective_"+name, number(id))
		}
		if id, has := ids["e"+key]; has {
			s.set("effective_"+name, number(id))
		}
	}
	// BSD's entries have more fields in the middle.
	if entry := strings.Split(before(s.sections["passwd"], "\n"), ":"); len(entry) >= 7 {
		end := entry[len(entry)-3:]
		s.set("user_id", entry[0], "user_uid", number(entry[2]), "user_gid", number(entry[3]), "user_gecos", end[0], "user_dir", end[1], "user_shell", end[2])
	}
}

func (s *survey) cmdline() {
	if s.files["/proc/cmdline"] == nil {
		return
	}
	last, every := value.NewDict(), value.NewDict()
	quoted := false
	for _, word := range strings.FieldsFunc(s.file("/proc/cmdline"), func(r rune) bool { quoted = quoted != (r == '"'); return r == ' ' && !quoted }) {
		name, text, hasValue := strings.Cut(word, "=")
		if !hasValue {
			last.Set(name, true)
			every.Set(name, true)
			continue
		}
		last.Set(name, text)
		switch earlier := every.Get(name).(type) {
		case nil:
			every.Set(name, text)
		case *value.List:
			earlier.Items = append(earlier.Items, text)
		default:
			every.Set(name, value.NewList[any](earlier, text))
		}
	}
	s.set("cmdline", last, "proc_cmdline", every)
}

func (s *survey) load() {
	var one, five, fifteen float64
	if _, err := fmt.Sscan(s.file("/proc/loadavg"), &one, &five, &fifteen); err == nil {
		s.set("loadavg", value.NewDict("1m", one, "5m", five, "15m", fifteen))
	}
}
