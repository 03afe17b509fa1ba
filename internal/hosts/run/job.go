package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/wait"
)

// job is a task on a host or, within a loop, one item of it.
type job struct {
	*scope
	started *TaskStarted
	// learners get what the task sets: its host, or all if it runs once for them.
	learners []*host
	// leaveFork lets another host's task begin.
	leaveFork func()

	delegate   string
	isItem     bool
	isMessage  bool
	inclusions []inclusion
}

// outcome is a result with what is not for showing.
type outcome struct {
	Result
	whole      *value.Dict
	why        string
	notify     []string
	inclusions []inclusion
}

func failure(err error) *value.Dict {
	if errors.As(err, new(*shell.Unreachable)) {
		return value.NewDict("changed", false, "msg", err.Error(), "unreachable", true)
	}
	return value.NewDict("changed", false, "failed", true, "msg", err.Error())
}

func skipped(unmet any) *value.Dict {
	return value.NewDict("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", unmet)
}

func (j *job) run() *outcome {
	var o *outcome
	if j.task.Loop == nil {
		o = j.judge(j.once())
	} else {
		o = j.loop()
	}
	if name := j.keyword("register"); name != nil {
		var kept any = o.whole
		if j.sawSecret {
			kept = j.sealedCopies(kept)
		}
		for _, h := range j.learners {
			h.remember(value.Str(name), kept)
		}
	}
	return j.conclude(o)
}

func (j *job) conclude(o *outcome) *outcome {
	j.emit(o.Result)
	return o
}

// once runs the action, again until its condition holds.
func (j *job) once() *value.Dict {
	unmet, err := j.holds(conditions(j.task))
	if err = cmp.Or(j.problem, err); err != nil {
		return failure(err)
	} else if unmet != nil {
		return skipped(unmet)
	}
	until, retries, delay := playbook.Listed(j.task.Keyword("until")), 0, seconds(j.number("delay", 5))
	if j.task.Keyword("retries") != nil || until != nil {
		retries = int(j.number("retries", 3))
	}
	for attempt := 1; ; attempt++ {
		result, err := j.act()
		if result = complete(result, err); retries > 0 {
			result.Set("attempts", min(attempt, retries))
		}
		if result.Has("unreachable") || (err != nil && j.problem != nil) {
			return result
		}
		after := j.with(value.NewDict(textOr(j.keyword("register"), "_"), result))
		if err := after.overrule(result); err != nil {
			return result.Update(failure(err))
		} else if j.sawSecret = j.sawSecret || after.sawSecret; retries <= 0 {
			return result
		}
		if unmet, err := after.holds(until); err != nil {
			return result.Update(failure(err))
		} else if unmet == nil && (until != nil || !value.Truth(result.Get("failed"))) {
			return result.Set("attempts", attempt)
		} else if attempt > retries {
			return result.Set("failed", true)
		}
		if j.emit(Retrying{j.host.name, j.started.Name, retries - attempt + 1}); !wait.For(j.ctx, delay) {
			return result.Update(failure(ErrInterrupted))
		}
	}
}

// complete adds what every result has.
func complete(result *value.Dict, err error) *value.Dict {
	if result = cmp.Or(result, value.NewDict()); err != nil {
		isChanged := value.Truth(result.Get("changed"))
		result.Update(failure(err)).Set("changed", isChanged)
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if text, isText := result.Get(stream).(string); isText && !result.Has(stream+"_lines") {
			lines := value.NewList[any]()
			for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
				lines.Items = append(lines.Items, strings.TrimSuffix(line, "\n"))
			}
			result.Set(stream+"_lines", lines)
		}
	}
	if !result.Has("failed") && !result.Has("unreachable") {
		result.Set("failed", result.Has("rc") && value.Str(result.Get("rc")) != "0")
	}
	return result.Set("changed", value.Truth(result.Get("changed")))
}

// overrule applies changed_when and failed_when.
func (s *scope) overrule(result *value.Dict) error {
	for _, verdict := range []string{"changed", "failed"} {
		conditions := playbook.Listed(s.task.Keyword(verdict + "_when"))
		if len(conditions) == 0 || value.Truth(result.Get("skipped")) {
			continue
		}
		unmet, err := s.holds(conditions)
		if err != nil {
			return fmt.Errorf("%s_when cannot be evaluated: %w", verdict, err)
		} else if result.Set(verdict, unmet == nil); verdict == "failed" {
			result.Set("failed_when_result", unmet == nil)
		}
		s.env = s.newEnv() // The old one may remember the result as it was.
	}
	return nil
}

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// judge says what a result means, and what of it may be shown.
func (j *job) judge(result *value.Dict) *outcome {
	is := func(key string) bool { return value.Truth(result.Get(key)) }
	o := &outcome{whole: result, inclusions: j.inclusions}
	o.Result = Result{Task: j.started, Host: j.host.name, Delegate: j.secrets.maskCopies(j.delegate), Status: OK, HasChanged: is("changed"), IsCheck: j.started.IsCheck}
	// A no_log that cannot be evaluated hides too.
	j.problem = nil
	isHidden := j.flag("no_log", j.NoLog) || j.problem != nil
	// If any item changes, each notifies.
	if j.problem = nil; (is("changed") || (j.isItem && !is("skipped"))) && !is("failed") {
		for _, name := range playbook.Listed(j.keyword("notify")) {
			o.notify = append(o.notify, value.Str(name))
		}
	}
	if j.problem != nil {
		result.Set("failed", true).Set("msg", j.problem.Error())
	}
	switch {
	case is("unreachable"):
		o.Status, o.IsIgnored = Unreachable, j.flag("ignore_unreachable", false)
	case is("failed"):
		o.Status, o.IsIgnored = Failed, j.flag("ignore_errors", false)
	case is("skipped"):
		o.Status = Skipped
	case is("changed"):
		o.Status = Changed
	}
	if isHidden {
		o.Values, o.why = value.NewDict("censored", censored, "changed", is("changed")), "hidden by no_log"
		return o
	}
	if o.IsMessage = j.isMessage && o.Status != Skipped; o.Status == Changed && j.flag("diff", j.Diff) {
		o.Diffs = j.diffsOf(result)
	}
	if o.IsMessage || o.Status == Failed || o.Status == Unreachable || j.Verbosity > 0 {
		o.Values = j.visible(result)
		stderr, _ := o.Values.Get("stderr").(string)
		o.why = strings.TrimSpace(textOr(o.Values.Get("msg"), "") + "\n" + stderr)
		o.why = cmp.Or(o.why, "failed_when or until says so")
	}
	return o
}

func (j *job) visible(result *value.Dict) *value.Dict {
	visible := result.Clone()
	for _, key := range result.Keys() {
		isNoise := slices.Contains([]any{"failed", "skipped", "diff", "invocation", "results"}, key) && (key != "results" || j.task.Loop != nil)
		if isNoise || (j.task.Action == "debug" && j.isMessage && key == "changed") {
			visible.Delete(key)
		}
	}
	return j.shown(visible).(*value.Dict)
}
