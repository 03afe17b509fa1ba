package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/view/human/style"
)

var auditCommand = command{
	name: "audit", summary: "List the runs that have written the state, or tried to.",
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		asJSON, ofPlays := a.auditFlags(flags)
		filter := filterFlags(flags)
		return func([]string) int {
			a.warnAside()
			list := a.stack.AuditRecords
			if *ofPlays {
				list = a.stack.PlayRecords
			}
			records, ok := list(*filter)
			switch {
			case !ok && records == nil:
			case *asJSON:
				ok = a.written(json.NewEncoder(a.out).Encode(append([]audit.Record{}, records...))) == exitOK && ok
			default:
				a.view.Audit(records)
			}
			return exitCode(ok)
		}
	},
}

var auditVerifyCommand = command{
	name: "audit verify", summary: "Check that no audit record has been edited, removed or cut off.",
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		asJSON, ofPlays := a.auditFlags(flags)
		return func([]string) int {
			a.warnAside()
			verify := a.stack.VerifyAudit
			if *ofPlays {
				verify = a.stack.VerifyPlays
			}
			report, ok := verify()
			if !ok || (*asJSON && a.written(json.NewEncoder(a.out).Encode(report)) != exitOK) {
				return exitError
			}
			for _, note := range report.Notes {
				a.report(diag.AsWarnings(diag.Errorf("The audit log may be incomplete", "%s", diag.Sentence(note))))
			}
			switch {
			case len(report.Problems) > 0:
				return a.failBrokenLog(report)
			case *asJSON:
			case report.Records == 0:
				a.view.Line("No audit records, and the state names none.")
			default:
				a.showWholeLog("The audit log", report)
			}
			return exitOK
		}
	},
}

func (a *app) failBrokenLog(report audit.Report) int {
	return a.failf("The audit log is not whole", "Verifying it found that:\n  - %s", strings.Join(report.Problems, "\n  - "))
}

func (a *app) showWholeLog(name string, report audit.Report) {
	a.view.Success("%s is whole: %s.", name, style.Count(report.Records, "record"))
	a.view.Line("The latest is %s.", report.Head.Hash)
}

func filterFlags(flags *flag.FlagSet) *audit.Filter {
	var filter audit.Filter
	flags.StringVar(&filter.Address, "address", "", "List only what was done to `ADDRESS`, which may be a module or have * in it.")
	flags.StringVar(&filter.Person, "person", "", "List only what someone with `NAME` in their name ran, wrote or approved.")
	flags.Func("since", "List only from `TIME`: a date, an RFC 3339 time, or an age such as 12h or 30d.", momentInto(&filter.Since, 0))
	flags.Func("until", "List only up to `TIME`. A date includes that day.", momentInto(&filter.Until, 1))
	return &filter
}

func (a *app) auditFlags(flags *flag.FlagSet) (asJSON, ofPlays *bool) {
	a.variableFlags(flags)
	a.statePathFlag(flags)
	a.input = false
	return flags.Bool("json", false, "Write JSON."), flags.Bool("plays", false, "Take the log of cairn play, in which an address is a host.")
}

// momentInto parses a time in the past. A date is in UTC, and stands for the start of the day that many days later.
func momentInto(target *time.Time, days int) func(string) error {
	return func(text string) (err error) {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			*target = day.AddDate(0, 0, days)
		} else if span, isSpan := parseSpan(text); isSpan {
			*target = time.Now().Add(-span)
		} else if *target, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("it must be like 2030-01-31, 2030-01-31T18:00:00Z, 12h or 30d")
		}
		return nil
	}
}

// parseSpan reads a duration, which may be in days.
func parseSpan(text string) (time.Duration, bool) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, true
	}
	span, err := time.ParseDuration(text)
	return span, err == nil && span > 0
}
