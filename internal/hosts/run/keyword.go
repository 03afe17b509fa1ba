package run

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func isUndefined(err error) bool { return errors.As(err, new(*value.Undefined)) }

// resolve returns nil for omit, and keeps the first error as the scope's problem.
func (s *scope) resolve(what string, v any) any {
	if v == nil {
		return nil
	}
	resolved, err := s.env.Resolve(v)
	if err != nil {
		s.problem = cmp.Or(s.problem, fmt.Errorf("%s cannot be evaluated: %w", what, err))
	} else if resolved != (value.Omit{}) {
		return resolved
	}
	return nil
}

// keyword returns the nearest that is not omit.
func (s *scope) keyword(name string) any {
	for t := s.task; t != nil; t = t.Parent {
		if v := s.resolve(name, t.Keys.Get(name)); v != nil {
			return v
		}
	}
	return nil
}

// setting returns the first of the variables that is set, or else the keyword.
func (s *scope) setting(keyword string, variables ...string) any {
	for _, name := range variables {
		for _, layer := range s.layers {
			if v, has := layer.Lookup(name); has {
				if v = s.resolve(name, v); v != nil {
					return v
				}
				break
			}
		}
	}
	return s.keyword(keyword)
}

func textOr(v any, usual string) string {
	if v == nil {
		return usual
	}
	return value.Str(v)
}

func (s *scope) flagOr(what string, v any, usual bool) bool {
	on, isFlag := value.Flag(v)
	if !isFlag && v != nil {
		s.problem = cmp.Or(s.problem, fmt.Errorf("%s must be true or false", what))
	}
	return on || (v == nil && usual)
}

func (s *scope) flag(keyword string, usual bool) bool {
	return s.flagOr(keyword, s.keyword(keyword), usual)
}

func (s *scope) numberOr(what string, v any, usual float64) float64 {
	if v == nil {
		return usual
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	if err != nil {
		s.problem = cmp.Or(s.problem, fmt.Errorf("%s must be a number", what))
	}
	return n
}

func (s *scope) number(keyword string, usual float64) float64 {
	return s.numberOr(keyword, s.keyword(keyword), usual)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// holds returns the first condition that does not, or nil.
func (s *scope) holds(conditions []any) (unmet any, err error) {
	for _, condition := range conditions {
		if condition == nil {
			continue
		} else if isMet, err := s.env.Condition(condition); err != nil || !isMet {
			return asText(condition), err
		}
	}
	return nil, nil
}

func asText(v any) any {
	if text, isText := value.Text(v); isText {
		return text
	}
	return v
}

// conditions returns those of when. A role's do not hold for its handlers.
func conditions(t *playbook.Task) []any {
	if t == nil {
		return nil
	} else if t.IsHandler && !t.Parent.IsHandler {
		return playbook.Listed(t.Keys.Get("when"))
	}
	return append(conditions(t.Parent), playbook.Listed(t.Keys.Get("when"))...)
}

func (r *Run) wantedTags() []string {
	if len(r.Tags) == 0 {
		return []string{"all"}
	}
	return r.Tags
}

func (s *scope) tags() (tags []string) {
	for _, written := range s.task.Every("tags") {
		for _, tag := range playbook.Listed(s.resolve("tags", written)) {
			for part := range strings.SplitSeq(value.Str(tag), ",") {
				tags = append(tags, strings.TrimSpace(part))
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// isSelected follows --tags and --skip-tags.
func (s *scope) isSelected() bool {
	tags := s.tags()
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	names := func(list []string) bool {
		return slices.ContainsFunc(list, has) || slices.Contains(list, map[bool]string{true: "untagged", false: "tagged"}[len(tags) == 0]) && !has("never")
	}
	isWanted := has("always") || names(s.wantedTags()) || (slices.Contains(s.wantedTags(), "all") && !has("never"))
	isSkipped := names(s.SkipTags) || (slices.Contains(s.SkipTags, "all") && !has("always"))
	return s.task.IsHandler || (isWanted && !isSkipped)
}

// title is a task's name as it is shown. What cannot be evaluated in it stays as it is written.
func (s *scope) title() string {
	name := s.task.Keys.Get("name")
	if resolved, err := s.env.Resolve(name); err == nil && s.task.Keyword("no_log") == nil || playbook.IsLiteral(name) {
		name = resolved
	}
	title := strings.TrimSpace(textOr(name, ""))
	if title == "" {
		title = s.task.Written
		if role := s.task.Args.Get("name"); s.task.Action == "include_role" {
			title += " : " + value.Str(role)
		}
	}
	if s.task.Role != nil && (s.task.Action != "include_role" || name != nil) {
		title = s.task.Role.Name + " : " + title
	}
	return s.secrets.maskCopies(title)
}

func (r *Run) getenv(name string) (setting string) {
	for _, entry := range r.Environ {
		if rest, is := strings.CutPrefix(entry, name+"="); is {
			setting = rest
		}
	}
	return setting
}

// pathFrom resolves one on the controller.
func (r *Run) pathFrom(folder, path string) string {
	if rest, isHome := strings.CutPrefix(path, "~/"); isHome {
		return filepath.Join(cmp.Or(r.getenv("HOME"), r.getenv("USERPROFILE")), rest)
	} else if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
