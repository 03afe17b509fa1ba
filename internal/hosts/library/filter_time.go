package library

import (
	"math"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
)

func timeFilters() table { return table{"strftime": define("second? utc?", formatTime)} }

// sharedSpecifier matches those for which the library agrees with C.
var sharedSpecifier = pattern(`%(?:[aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%]|-[dHIjmMSUVW])`)

func formatTime(c *call) any {
	format, moment := c.inputText(), time.Now()
	if strings.Contains(sharedSpecifier().ReplaceAllString(format, ""), "%") {
		fail("the format has a %% that is not supported")
	}
	if c.get("second") != nil {
		seconds, isNumber := toFloat(c.get("second"))
		if !isNumber {
			wrongType(c.get("second"), "second", "a number")
		}
		moment = time.Unix(int64(whole(math.Floor(seconds))), 0)
	}
	if c.flag("utc", false) {
		moment = moment.UTC()
	} else if name, isSet := localpath.Getenv(c.env.Environ, "TZ"); isSet && !strings.Contains(name, "/etc/localtime") {
		zone, err := time.LoadLocation(strings.TrimPrefix(name, ":"))
		if err != nil {
			fail("TZ must name a time zone, such as Europe/Paris: %w", err)
		}
		moment = moment.In(zone)
	}
	return strftime.Format(format, moment)
}
