package jinja

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
)

// dateTime is a Python datetime without a time zone. Outside a template it is text.
type dateTime struct {
	time.Time
	// local is the controller's zone, which Python takes such a time to be in.
	local *time.Location
}

func (c Controller) dateTime(moment time.Time, isUTC bool) *dateTime {
	d := &dateTime{moment.UTC(), time.Local}
	if name, isSet := localpath.Getenv(c.Environ, "TZ"); isSet && !strings.Contains(name, "/etc/localtime") {
		var err error
		if d.local, err = time.LoadLocation(strings.TrimPrefix(name, ":")); err != nil {
			fail("TZ must name a time zone, such as Europe/Paris: %w", err)
		}
	}
	if !isUTC {
		d.Time = moment.In(d.local)
	}
	return d
}

func now(c *invocation) any {
	a := c.bind("now", 0, "utc", "fmt")
	d := c.env.dateTime(time.Now(), truth(a[0]))
	if truth(a[1]) {
		return d.format(c, a[1])
	}
	return d
}

func (d *dateTime) String() string { return d.Format(time.DateOnly) + " " + d.clock() }

func (d *dateTime) clock() string {
	return strings.TrimSuffix(d.Format("15:04:05.000000"), ".000000")
}

// wallClock is the moment at which the clocks of a zone show this time.
func (d *dateTime) wallClock(zone *time.Location) time.Time {
	if zone == d.Location() {
		return d.Time
	}
	return time.Date(d.Year(), d.Month(), d.Day(), d.Hour(), d.Minute(), d.Second(), d.Nanosecond(), zone)
}

// format leaves to the filter strftime all that C's function has.
func (d *dateTime) format(c *invocation, format any) any {
	own := strings.NewReplacer("%%", "%%", "%f", fmt.Sprintf("%06d", d.Nanosecond()/1000), "%z", "", "%Z", "", "%s", fmt.Sprint(d.wallClock(d.local).Unix()))
	filter := use{kind: "filter", name: "strftime"}
	call := &invocation{c.frame, []any{own.Replace(asText(format, "the format")), int(d.wallClock(time.UTC).Unix()), true}, nil}
	return call.apply(filter, c.env.Library.find(filter.kind, filter.name))
}

func (d *dateTime) attribute(name string) (any, bool) {
	weekday := (int(d.Weekday()) + 6) % 7
	v, has := map[string]any{
		"year": d.Year(), "month": int(d.Month()), "day": d.Day(), "tzinfo": nil,
		"hour": d.Hour(), "minute": d.Minute(), "second": d.Second(), "microsecond": d.Nanosecond() / 1000,
		"weekday": nullary(name, weekday), "isoweekday": nullary(name, weekday+1),
		"isoformat": nullary(name, d.Format(time.DateOnly)+"T"+d.clock()),
		"timestamp": nullary(name, float64(d.wallClock(d.local).UnixMicro())/1e6),
		"strftime":  function(func(c *invocation) any { return d.format(c, c.bind(name, 1, "format")[0]) }),
	}[name]
	if slices.Contains(strings.Fields("astimezone ctime date isocalendar replace time timetuple toordinal utcoffset"), name) {
		return unsupported("datetime." + name), true
	}
	return v, has
}
