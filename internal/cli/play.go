package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/run"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/stack"
	"github.com/cairn-iac/cairn/internal/view/human/style"
	"github.com/cairn-iac/cairn/internal/view/play"
)

// These are ansible-playbook's. It has 4 for a playbook that it cannot read too.
const (
	exitHostFailed  = 2
	exitUnreachable = 4
	exitUnreadable  = 4
	exitInterrupted = 99
)

var playCommand = command{
	name: "play", operands: "PLAYBOOK...", summary: "Run Ansible playbooks on hosts.", rewrite: separateLetters,
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		p := &player{app: a}
		p.declare(flags)
		return func(playbooks []string) int {
			code, err := p.play(playbooks)
			if err != nil {
				fmt.Fprintln(a.err, "[ERROR]: "+style.SafeLines(err.Error()))
			}
			if p.detailed && err != nil {
				return exitError
			}
			return code
		}
	},
}

type player struct {
	*app
	playFlags
	text   *play.Text
	shown  play.View
	record *stack.PlayRecord
}

func (p *player) play(playbooks []string) (int, error) {
	for i, path := range playbooks {
		playbooks[i] = p.relative(path)
	}
	o := &p.options
	if p.asJSON && (p.reports || p.lists != (play.Lists{})) {
		return exitError, errors.New("--json is for a run, and not for --report or a list")
	} else if err := p.readSettings(&p.playFlags); err != nil {
		return exitError, err
	}
	p.text = &play.Text{
		Out: p.out, Err: p.err, Colors: style.Palette((p.display.Color && !o.NoColor) || (o.ForceColor && !p.noColor)), Width: p.display.Width,
		Verbosity: o.Verbosity, DiffContext: o.DiffContext, ShowsSkipped: o.DisplaySkipped, ShowsClean: o.DisplayOK,
	}
	if p.shown, o.Events = p.text, p.event; p.asJSON {
		p.shown = play.JSON{Out: p.out, DiffContext: o.DiffContext}
	}
	if err := p.readPasswords(&p.playFlags); err != nil {
		return exitError, err
	} else if err := cmp.Or(p.readHosts(&p.playFlags), p.chooseFailed(playbooks)); err != nil {
		return exitError, err
	} else if o.Only != nil && len(o.Only) == 0 {
		p.event(run.Notice{Text: "No host failed in its last run."})
		return exitOK, nil
	}
	for _, warning := range slices.Concat(o.Warnings, o.Hosts.Warnings()) {
		p.event(run.Notice{Text: warning, IsWarning: true})
	}
	running := run.New(p.ctx, *o)
	defer running.Close()
	plays, code, err := p.load(running, playbooks)
	if plays == nil {
		return code, err
	}
	return p.carryOut(running, plays, playbooks)
}

// load returns no plays if the flags ask only for a list.
func (p *player) load(running *run.Run, playbooks []string) (plays []*playbook.Play, code int, err error) {
	var outlines []run.Outline
	onlyLists := p.lists != (play.Lists{}) || p.checksSyntax
	for _, name := range playbooks {
		outline, err := running.Survey(p.stack.Path(name))
		more, loadErr := running.Load(p.stack.Path(name))
		if err = cmp.Or(loadErr, err); errors.As(err, new(*value.Error)) {
			return nil, exitUnreadable, err
		} else if err != nil {
			return nil, exitError, err
		} else if plays, outlines = append(plays, more...), append(outlines, outline...); onlyLists {
			p.text.List(name, outline, p.lists)
		}
	}
	if p.reports {
		p.text.Report(outlines, func(at value.Place) string {
			at.File = p.relative(at.File)
			return at.String()
		})
	}
	if p.reports || p.lists != (play.Lists{}) {
		return nil, exitOK, nil
	} else if err := running.Vet(outlines); err != nil || onlyLists {
		return nil, map[bool]int{true: exitUnreadable}[err != nil], err
	}
	return plays, exitOK, nil
}

func (p *player) relative(path string) string {
	if relative, err := filepath.Rel(p.settings.Dir, p.stack.Path(path)); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

func (p *player) command() string {
	return "play" + map[bool]string{true: " --check"}[p.options.Check]
}

// chooseFailed follows --retry-failed, by each host's last run. A check counts only for another check.
func (p *player) chooseFailed(playbooks []string) error {
	if !p.retries {
		return nil
	}
	records, _ := p.stack.PlayRecords(audit.Filter{}) // A damaged record is reported at the end.
	last := map[string]audit.Outcome{}
	for _, r := range slices.Backward(records) {
		if !slices.Equal(r.Playbooks, playbooks) || (r.Command != "play" && r.Command != p.command()) {
			continue
		} else if r.Outcome == audit.Interrupted && p.options.Only == nil {
			return errors.New("the last run of these playbooks was interrupted, so any host may be unfinished. Run them without --retry-failed")
		}
		p.options.Only = append([]string{}, p.options.Only...)
		for _, h := range r.Hosts {
			if last[h.Name] = cmp.Or(last[h.Name], h.Outcome); last[h.Name] != audit.Succeeded && !slices.Contains(p.options.Only, h.Name) {
				p.options.Only = append(p.options.Only, h.Name)
			}
		}
	}
	if p.options.Only != nil {
		return nil
	}
	return errors.New("--retry-failed finds no earlier run of these playbooks in this folder's audit log")
}

func (p *player) event(e run.Event) {
	r, isResult := e.(run.Result)
	if isResult && p.record != nil && !r.IsItem && (r.HasChanged || (r.Status == run.Failed && !r.IsIgnored)) {
		action := audit.Action{Address: r.Host, Action: r.Task.Action, Task: r.Task.Name, Outcome: audit.Done}
		if r.Status == run.Failed {
			action.Outcome = audit.Failed
		} else if r.IsCheck {
			action.Outcome = audit.NotRun
		}
		p.record.Add(action)
	}
	p.shown.Event(e)
}

func (p *player) carryOut(running *run.Run, plays []*playbook.Play, playbooks []string) (code int, err error) {
	if p.record, err = p.stack.BeginPlay(p.command(), playbooks); err != nil {
		return exitError, fmt.Errorf("the audit log cannot be written, so nothing was run: %w. CAIRN_PLAY_AUDIT names another folder for it", err)
	}
	outliveReader()
	err = running.Plays(plays)
	tallies, hasChanged := running.Recap(), false
	p.shown.Recap(tallies)
	for _, h := range tallies {
		outcome := audit.Succeeded
		if hasChanged = hasChanged || h.Changed > 0; h.Task != "" && h.Unreachable > 0 {
			outcome, code = audit.Unreachable, exitUnreachable
		} else if h.Task != "" {
			outcome, code = audit.Failed, max(code, exitHostFailed)
		} else if h.IsUnfinished {
			outcome = audit.NotRun
		}
		p.record.Hosts = append(p.record.Hosts, audit.Host{Name: h.Host, Outcome: outcome})
	}
	switch p.record.Outcome = audit.Failed; {
	case errors.Is(err, run.ErrInterrupted):
		code, p.record.Outcome = exitInterrupted, audit.Interrupted
	case err != nil || (code != exitOK && p.detailed):
		code = exitError
	case code == exitOK:
		if p.record.Outcome = audit.Succeeded; p.detailed && hasChanged {
			code = exitChanges
		}
	}
	if recordErr := p.record.End(); recordErr != nil {
		return exitError, errors.Join(err, fmt.Errorf("the audit log cannot be written: %w", recordErr))
	}
	return code, err
}
