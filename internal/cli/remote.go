package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/cairn-iac/cairn/internal/server/client"
	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// remote is one command against a server.
type remote struct {
	*app
	server *client.Client
	// stack is the API's path of the first operand, and run that of the second.
	stack, run string
}

var stackName = regexp.MustCompile(`^[\w-]+/[\w-]+$`)

func remoteCommand(name, operands, summary string, setup func(*flag.FlagSet) func(*remote) (int, error)) command {
	return command{name: "remote " + name, operands: operands, summary: summary, setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		connect, do := serverFlag(flags), setup(flags)
		return func(operands []string) int {
			r, code, err := &remote{app: a}, exitError, error(nil)
			if r.server, err = connect(); err == nil {
				err = r.locate(operands)
			}
			if err == nil {
				code, err = do(r)
			}
			return max(code, a.done("Cannot "+name, err))
		}
	}}
}

func (r *remote) locate(operands []string) error {
	if len(operands) > 0 {
		if r.stack = "/api/stacks/" + operands[0]; !stackName.MatchString(operands[0]) {
			return errors.New("a stack is named TEAM/NAME")
		}
	}
	if len(operands) > 1 {
		if stack := new(model.Stack); operands[1] == "latest" {
			if err := r.get(r.stack, stack); err != nil {
				return err
			} else if stack.Latest == 0 {
				return errors.New("the stack has no run yet")
			}
			operands[1] = strconv.Itoa(stack.Latest)
		}
		if _, err := strconv.ParseUint(operands[1], 10, 31); err != nil {
			return errors.New("a run is named by its number, or as latest")
		}
		r.run = r.stack + "/runs/" + operands[1]
	}
	return nil
}

func (r *remote) get(path string, into any) error {
	return r.server.Call(r.ctx, http.MethodGet, path, nil, into)
}

var remoteListCommand = remoteCommand("list", "[STACK]", "List the stacks on a team server, or the latest runs of one.", func(flags *flag.FlagSet) func(*remote) (int, error) {
	asJSON := flags.Bool("json", false, "Write JSON.")
	return func(r *remote) (int, error) {
		var runs []model.Run
		stacks := []model.Summary{}
		if r.stack != "" {
			if err := r.get(r.stack+"/runs", &runs); err != nil || *asJSON {
				return exitOK, orElse(err, func() error { return json.NewEncoder(r.out).Encode(runs) })
			}
			rows := [][]string{{"RUN", "KIND", "STATUS", "STARTED", "COMMIT", "CAUSE"}}
			for _, run := range runs {
				rows = append(rows, []string{strconv.Itoa(run.Number), string(run.Kind), string(run.Status), run.Created.Format(time.RFC3339), fmt.Sprintf("%.10s", run.Commit), run.Cause})
			}
			r.view.Table(rows)
			return exitOK, nil
		}
		for after := ""; len(stacks)%control.PageSize == 0; after = stacks[len(stacks)-1].ID() {
			var page []model.Summary
			if err := r.get("/api/stacks?after="+url.QueryEscape(after), &page); err != nil {
				return exitError, err
			} else if stacks = append(stacks, page...); len(page) == 0 {
				break
			}
		}
		if *asJSON {
			return exitOK, json.NewEncoder(r.out).Encode(stacks)
		}
		rows := [][]string{{"STACK", "HEALTH", "RESOURCES", "DRIFT", "RUN", "STATUS"}}
		for _, s := range stacks {
			latest, resources := "none", "unknown"
			if s.Resources != model.Uncounted {
				resources = strconv.Itoa(s.Resources)
			}
			if s.Latest > 0 {
				latest = strconv.Itoa(s.Latest)
			}
			rows = append(rows, []string{s.ID(), string(s.Health), resources, strconv.Itoa(s.Findings), latest, string(s.Status)})
		}
		r.view.Table(rows)
		return exitOK, nil
	}
})

func orElse(err error, next func() error) error {
	if err != nil {
		return err
	}
	return next()
}

var remoteStartCommand = remoteCommand("start", "STACK", "Start a run on a team server.", func(flags *flag.FlagSet) func(*remote) (int, error) {
	var request model.Request
	kind := flags.String("kind", string(model.Deploy), "What the run is for, by `KIND`: deploy, destroy, drift, revert, restore, retry or replay.")
	repeated(flags, &request.Addresses, "address", "The `ADDRESS` to revert, or the create in doubt to retry. Repeatable.")
	flags.IntVar(&request.Version, "version", 0, "The `NUMBER` of the state's version to restore.")
	flags.IntVar(&request.Of, "run", 0, "The `NUMBER` of the run to replay.")
	follows := flags.Bool("follow", false, "Go on as remote follow does.")
	return func(r *remote) (int, error) {
		var run model.Run
		request.Kind = model.Kind(*kind)
		if err := r.server.Call(r.ctx, http.MethodPost, r.stack+"/runs", request, &run); err != nil {
			return exitError, err
		}
		if r.view.Line("Started run %d of %s.", run.Number, run.Stack); run.Status == model.Waiting {
			r.view.Line("It waits for an earlier run. See which with: cairn remote list %s", run.Stack)
		}
		if !*follows {
			return exitOK, nil
		}
		r.run = fmt.Sprint(r.stack, "/runs/", run.Number)
		return r.follow(0)
	}
})

var remoteFollowCommand = remoteCommand("follow", "STACK RUN", "Print a run's log until it ends, or exit with 2 once it waits for a person.",
	func(*flag.FlagSet) func(*remote) (int, error) {
		return func(r *remote) (int, error) { return r.follow(0) }
	})

// followPatience is how long following waits for a server that has gone away.
const followPatience = time.Minute

func (r *remote) follow(firstPart int) (int, error) {
	log := model.Log{Next: firstPart}
	for heard := time.Now(); ; {
		from := log.Next
		err := r.get(fmt.Sprintf("%s/log?from=%d&status=%s", r.run, from, log.Status), &log)
		if err != nil && (client.IsFinal(err) || r.ctx.Err() != nil || from == 0 || time.Since(heard) > followPatience) {
			return exitError, err
		} else if err != nil {
			time.Sleep(time.Second)
			continue
		}
		heard = time.Now()
		r.view.Text(log.Text)
		if rests := log.Status.IsOver() || log.Status == model.Awaiting || log.Status == model.Held; rests && log.Next == from {
			return r.conclude()
		} else if rests {
			log.Status = ""
		}
	}
}

func (r *remote) conclude() (int, error) {
	var run model.Run
	if err := r.get(r.run, &run); err != nil {
		return exitError, err
	}
	r.view.Text("\n" + standing(run.Number, run.Status, run.Message))
	if !run.Status.IsOver() {
		return exitChanges, nil
	}
	return exitCode(run.Status.IsGood()), nil
}

func remoteCommands() []command {
	return []command{
		remoteListCommand, remoteStartCommand, remoteFollowCommand, remoteApproveCommand, remoteAuditCommand, remoteVerb(control.Reject, "Reject a run's plan."),
		remoteVerb(control.Cancel, "Cancel a run. An apply keeps what it has done."), remoteVerb(control.Release, "Let a pull request from a fork be planned."),
	}
}

func standing(number int, status model.Status, message string) string {
	if message == "" {
		return fmt.Sprintf("Run %d is %s.\n", number, status)
	}
	return fmt.Sprintf("Run %d is %s: %s\n", number, status, message)
}
