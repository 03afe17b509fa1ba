package control

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/wait"
)

func runName(number int) string { return fmt.Sprint("run ", number) }

// runFolder holds a run's plan, report and files.
func runFolder(number int) string { return fmt.Sprint("run/", number) }

func logFolder(number int) string { return fmt.Sprint("log/", number) }

const (
	reportFile   = "report"
	markdownFile = "markdown"
)

// RunURL is a run's page.
func (s *Service) RunURL(r *model.Run) string {
	return fmt.Sprintf("%s/stacks/%s/runs/%d", s.URL, r.Stack, r.Number)
}

func runOf(c *db.Conn, stack string, number int) (*model.Run, error) {
	if run := db.Doc[model.Run](c, `SELECT doc FROM runs WHERE stack = $1 AND number = $2`, stack, number); run != nil {
		return run, nil
	}
	return nil, missing("run")
}

// Run returns one.
func (s *Service) Run(ctx context.Context, stack *model.Stack, number int) (*model.Run, error) {
	return read(ctx, s, func(c *db.Conn) (*model.Run, error) { return runOf(c, stack.ID(), number) })
}

// Runs lists those before a number, or the latest, from the latest on.
func (s *Service) Runs(ctx context.Context, stack *model.Stack, before int) ([]model.Run, error) {
	return read(ctx, s, func(c *db.Conn) ([]model.Run, error) {
		return db.Docs[model.Run](c, `SELECT doc FROM runs WHERE stack = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, stack.ID(), cmp.Or(before, math.MaxInt32), PageSize), nil
	})
}

// Report returns nil for a run that has no plan.
func (s *Service) Report(ctx context.Context, run *model.Run) (*model.Report, error) {
	return read(ctx, s, func(c *db.Conn) (report *model.Report, _ error) {
		c.Folder(run.Stack, runFolder(run.Number)).Load(reportFile, &report)
		return report, nil
	})
}

// Tally says what a run's approvals come to now.
func (s *Service) Tally(ctx context.Context, stack *model.Stack, run *model.Run) (approval.Tally, error) {
	return read(ctx, s, func(c *db.Conn) (approval.Tally, error) { return tally(c, stack, run), nil })
}

func tally(c *db.Conn, stack *model.Stack, run *model.Run) approval.Tally {
	_, signing := imposed(c, stack)
	// The plain number does not rest on anything that a worker has said.
	needs := run.Needs
	if plain := (approval.Need{Count: signing.Required}); plain.Count > 0 && !slices.Contains(needs, plain) {
		needs = append([]approval.Need{plain}, needs...)
	}
	return signing.TallyAccounts(needs, run.Plan, run.Approvals, run.Authors, time.Now())
}

const (
	logPartsAtOnce = 200
	logPatience    = 20 * time.Second
	logPause       = 200 * time.Millisecond
)

// ReadLog returns a run's output from a part on. If it is told the status that the caller knows, it waits a while for news.
func (s *Service) ReadLog(ctx context.Context, stack *model.Stack, number, from int, known model.Status) (log model.Log, err error) {
	for deadline := time.Now().Add(logPatience); ; {
		log, err = read(ctx, s, func(c *db.Conn) (model.Log, error) {
			// The status goes first: once it is over, the log is whole.
			run, err := runOf(c, stack.ID(), number)
			if err != nil {
				return log, err
			}
			parts := c.Folder(stack.ID(), logFolder(number)).From(numbered(from), logPartsAtOnce)
			return model.Log{Text: string(slices.Concat(parts...)), Next: from + len(parts), Status: run.Status}, nil
		})
		if err != nil || log.Next > from || log.Status != known || known.IsOver() || time.Now().After(deadline) || !wait.For(ctx, logPause) {
			return log, err
		}
	}
}

// Start queues a run at the branch's tip.
func (s *Service) Start(ctx context.Context, by *Caller, stack *model.Stack, request model.Request) (run *model.Run, err error) {
	for _, address := range request.Addresses {
		if _, err := addr.ParseTarget(address); err != nil {
			return nil, invalid("%q is not an address.", address)
		}
	}
	takesAddresses := request.Kind == model.Revert || request.Kind == model.Retry
	switch {
	case len(request.Addresses) > 0 && !takesAddresses:
		return nil, invalid("Only revert and retry take addresses.")
	case (request.Version != 0) != (request.Kind == model.Restore):
		return nil, invalid("A restore needs -version, the number of a version on the stack's page, and no other kind takes it.")
	case (request.Of != 0) != (request.Kind == model.Replay):
		return nil, invalid("A replay needs -run, the number of an earlier run, and no other kind takes it.")
	case request.Kind == model.Retry && len(request.Addresses) == 0:
		return nil, invalid("Name creates that are in doubt.")
	case (request.Kind == model.Restore || request.Kind == model.Retry) && by.Role(stack.Scope()) != model.Admin:
		return nil, forbidden("Changing the state by hand needs the role admin.")
	case request.Kind.Deploys() || request.Kind == model.Destroy:
		if err := s.syncBranches(ctx, stack.Settings.Repository, nil); err != nil {
			return nil, conflict("The repository cannot be read: %s.", err)
		}
	}
	err = s.onStack(ctx, by.Name(), stack.ID(), func(c *change) (err error) {
		run, err = c.start(request)
		return err
	})
	return run, err
}

// mostOpen keeps one stack from filling the queue.
const mostOpen = 50

func (c *change) start(request model.Request) (*model.Run, error) {
	open := c.openRuns()
	run := &model.Run{Request: request, Commit: c.stack.Seen, Cause: "started by " + c.actor}
	switch request.Kind {
	case model.Deploy:
		// A push has often just started one, behind which this would wait until that is approved.
		if i := slices.IndexFunc(open, func(r *model.Run) bool {
			return r.Kind == model.Deploy && r.Commit == run.Commit && (r.Status == model.Planning || r.Status == model.Queued || r.Status == model.Waiting)
		}); i >= 0 {
			return open[i], nil
		}
	case model.Drift, model.Revert:
		if run.Commit = cmp.Or(c.stack.Deployed, run.Commit); c.stack.Version == 0 {
			return nil, conflict("The stack has no state yet.")
		}
	case model.Destroy:
		if err := c.refuseWithConsumers(); err != nil {
			return nil, err
		}
		run.Authors = []string{c.actor}
	case model.Replay:
		if err := c.prepareReplay(run); err != nil {
			return nil, err
		}
	case model.Retry:
		c.supersede("a retry takes its place", func(r *model.Run) bool { return r.Kind == model.Deploy })
		run.Authors = []string{c.actor}
	default:
		if _, _, err := c.restored(run); err != nil {
			return nil, err
		}
		run.Authors = []string{c.actor}
	}
	if len(open) >= mostOpen {
		return nil, conflict("The stack has %d runs that are not over. Cancel some.", len(open))
	}
	c.add(run)
	return run, nil
}

// Decision is what someone says of a run.
type Decision struct {
	Plan    string `json:"plan,omitempty" doc:"The digest of the plan that was reviewed. An approval needs it."`
	Comment string `json:"comment,omitempty" maxLength:"1000"`
}

// Verb is one thing that a person can do to a run.
type Verb string

// The verbs. Release lets a fork's pull request be planned.
const (
	Approve Verb = "approve"
	Reject  Verb = "reject"
	Cancel  Verb = "cancel"
	Release Verb = "release"
)

// Act does a verb to a run, and returns it as it then is.
func (s *Service) Act(ctx context.Context, by *Caller, stack *model.Stack, number int, verb Verb, d Decision) (run *model.Run, err error) {
	err = s.onStack(ctx, by.Name(), stack.ID(), func(c *change) error {
		if run, err = runOf(c.Conn, stack.ID(), number); err != nil {
			return err
		}
		said := strings.TrimSuffix(by.Name()+": "+d.Comment, ": ")
		switch {
		case verb == Approve && run.Status == model.Awaiting:
			if err := c.approve(by, run, d.Plan); err != nil {
				return err
			}
		case verb == Reject && (run.Status == model.Awaiting || run.Status == model.Approved):
			c.move(run, model.Rejected, "by "+said)
		case verb == Release && run.Status == model.Held:
			c.move(run, model.Queued, "")
		case verb == Cancel && run.Status == model.Applying:
			// The worker lets the operations under way finish, and keeps their results.
			run.Cancelling = true
			c.move(run, run.Status, "cancelled by "+said)
		case verb == Cancel && !run.Status.IsOver():
			c.move(run, model.Cancelled, "by "+said)
		default:
			return conflict("Run %d is %s, so nobody can %s it.", number, run.Status, verb)
		}
		c.record("run "+map[Verb]string{Approve: "approved", Reject: "rejected", Cancel: "cancelled", Release: "released"}[verb], "%s", strings.TrimSpace(runName(number)+" "+run.Plan+" "+d.Comment))
		return nil
	})
	return run, err
}

func (c *change) approve(by *Caller, run *model.Run, digest string) error {
	if digest != run.Plan {
		return conflict("That is not the digest of this run's plan. Review the plan, and name its digest.")
	} else if by.HasWritten(run) {
		return forbidden("You are an author of this change, so someone else must approve it.")
	}
	run.Approvals = append(slices.DeleteFunc(run.Approvals, func(a approval.Approver) bool { return a.Name == by.Name() }),
		approval.Approver{Name: by.Name(), Aliases: by.aliases(), Groups: by.User.Groups, Signed: approval.Signed{Plan: digest, Time: c.now}})
	c.decide(run)
	return nil
}
