package cli

import (
	"encoding/json"
	"flag"
	"net/url"
	"slices"
	"time"

	"github.com/cairn-iac/cairn/internal/server/control"
)

var remoteAuditCommand = remoteCommand("audit", "STACK", "List and verify a stack's audit records.", func(flags *flag.FlagSet) func(*remote) (int, error) {
	filter, asJSON := filterFlags(flags), flags.Bool("json", false, "Write JSON.")
	return func(r *remote) (int, error) {
		query := url.Values{"address": {filter.Address}, "person": {filter.Person}}
		for name, moment := range map[string]time.Time{"since": filter.Since, "until": filter.Until} {
			if !moment.IsZero() {
				query.Set(name, moment.Format(time.RFC3339Nano))
			}
		}
		var trail control.Trail
		if err := r.get(r.stack+"/audit?"+query.Encode(), &trail); err != nil {
			return exitError, err
		}
		if slices.Reverse(trail.Records); !*asJSON {
			r.view.Audit(trail.Records)
		} else if err := json.NewEncoder(r.out).Encode(trail.Records); err != nil {
			return exitError, err
		}
		if len(trail.Report.Problems) > 0 {
			return r.failBrokenLog(trail.Report), nil
		} else if !*asJSON && trail.Report.Records > 0 {
			r.view.Text("\n")
			r.showWholeLog("The server's audit log", trail.Report)
		}
		return exitOK, nil
	}
})
