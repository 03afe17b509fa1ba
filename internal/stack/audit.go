package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/govern/rules"
	"github.com/cairn-iac/cairn/internal/lang/settings"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/store"
	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/store/backend/kinds"
	"github.com/cairn-iac/cairn/internal/store/backend/local"
)

func (s *Stack) hasRules() bool { return s.own.Rules != (settings.Rules{}) || s.Hosted != nil }

// auditPlaces returns where a state's log may be, the preferred place first.
func (s *Stack) auditPlaces(target *store.Store, workspace string, current *state.State) ([]*audit.Log, error) {
	recorded, err := rules.Decode(rulesOf(target, current))
	if err != nil {
		return nil, fmt.Errorf("the recorded rules say where it is, and %w", err)
	} else if recorded != nil {
		return s.placesFor(target, workspace, recorded.Audit)
	}
	// Until an apply has recorded the place that cairn.hcl names, and moved the log there, it may still be beside the state.
	usual, _ := s.placesFor(target, workspace, nil)
	named, err := s.placesFor(target, workspace, s.own.Rules.Audit)
	if err == nil && s.own.Rules.Audit != nil && named[0].IsEmpty() && !firstInUse(usual).IsEmpty() {
		return usual, nil
	}
	return named, err
}

func firstInUse(places []*audit.Log) *audit.Log {
	for _, log := range places {
		if !log.IsEmpty() {
			return log
		}
	}
	return places[len(places)-1]
}

func (s *Stack) placesFor(target *store.Store, workspace string, named *settings.Audit) (places []*audit.Log, err error) {
	switch {
	case named == nil || s.Hosted != nil:
		for _, shelf := range s.shelves(target.Backend(), backend.AuditShelf) {
			places = append(places, &audit.Log{Shelf: shelf})
		}
		return places, nil
	case named.Path != "":
		return []*audit.Log{{Shelf: local.SharedFolder{Folder: local.Folder(filepath.Join(s.Path(named.Path), workspace))}}}, nil
	}
	shelf, err := s.namedShelf(named, workspace)
	return []*audit.Log{{Shelf: shelf}}, err
}

// namedShelf returns the place that a backend would have for the log, if it held the state.
func (s *Stack) namedShelf(named *settings.Audit, workspace string) (backend.Shelf, error) {
	kind, arguments := kinds.Kind(named.Backend), ctyjson.SimpleJSONValue{Value: cty.EmptyObjectVal}
	if named.Arguments != nil {
		if err := arguments.UnmarshalJSON(named.Arguments); err != nil {
			return nil, err
		}
	}
	opened, _, err := s.openElsewhere(context.Background(), kind, arguments.Value, workspace, false)
	if err != nil {
		return nil, err
	}
	s.elsewhere = append(s.elsewhere, opened)
	if shelf := opened.Shelf(backend.AuditShelf); shelf != nil {
		return shelf, nil
	}
	return nil, fmt.Errorf("the %s backend has no place for an audit log", kind)
}

// moveLog takes the log along when an apply records another place for it.
func (s *Stack) moveLog(p *Proposal) bool {
	l, named := s.ledgers[s.store], p.rules.Proposed.Audit
	if s.Hosted != nil || p.rules.Recorded.Audit.Equal(named) {
		return true
	}
	current := l.store.Current()
	next, err := s.placesFor(l.store, l.draft.Workspace, named)
	if err == nil {
		err = l.write(current, func(log *audit.Log) error { return copyLog(log, next) })
	}
	if err == nil {
		if next[0] = firstInUse(next); named != nil || !next[0].IsEmpty() {
			l.places, err = next, next[0].Resume(current)
		}
	}
	return s.check("The audit log cannot be moved", err)
}

func copyLog(from *audit.Log, to []*audit.Log) (err error) {
	for _, place := range to {
		if err = from.CopyTo(place); !errors.Is(err, backend.ErrNoPlace) {
			break
		}
	}
	return err
}

// carryLog copies the log of a state that is copied. If the other state had a log of its own, that goes on.
func (s *Stack) carryLog(from, to *store.Store, workspace string, copied *state.State) bool {
	source, err := s.auditPlaces(from, workspace, copied)
	destination, otherErr := s.auditPlaces(to, workspace, copied)
	if err = cmp.Or(err, otherErr); err == nil && !firstInUse(source).IsEmpty() {
		err = copyLog(firstInUse(source), destination)
	}
	if errors.Is(err, audit.ErrOtherChain) {
		s.warn("The audit log is not copied", "The new place has a log of its own, which goes on. The earlier one stays where it is.")
		return true
	}
	return s.check("Failed to copy the audit log", err)
}

// openLog finds the selected workspace's log. It takes no lock, and does without a state that is lost or damaged.
func (s *Stack) openLog() (*audit.Log, *state.State, bool) {
	if !s.selectStore(reading) {
		return nil, nil, false
	}
	current, err := s.store.Read()
	if isMendable(err) || errors.As(err, new(*store.ConflictError)) {
		s.warn("The state needs attention", "The log cannot be checked against it: %s.", s.relative(err.Error()))
	} else if !s.check("Error loading the state", err) {
		return nil, nil, false
	}
	places, err := s.auditPlaces(s.store, s.place.Workspace, current)
	if !s.check(unreadableLog, err) {
		return nil, nil, false
	}
	return firstInUse(places), current, true
}

const unreadableLog = "The audit log cannot be read"

// AuditRecords returns those that pass a filter, the oldest first. It may return some together with false.
func (s *Stack) AuditRecords(filter audit.Filter) ([]audit.Record, bool) {
	log, _, ok := s.openLog()
	if !ok {
		return nil, false
	}
	records, err := log.Records()
	return filter.Apply(records), s.check(unreadableLog, err)
}

// VerifyAudit checks the chain.
func (s *Stack) VerifyAudit() (report audit.Report, ok bool) {
	log, current, ok := s.openLog()
	if !ok {
		return report, false
	}
	report, err := log.Verify(current)
	if _, isOwn := log.Shelf.(local.Folder); err == nil && isOwn && len(report.Problems) > 0 && s.store.Backend().Shelf(backend.AuditShelf) == nil {
		return report, s.check("The audit log cannot be verified here", fmt.Errorf("this backend has no place for it, so each checkout has only the records of its own runs, and by those %s. "+
			"For a stack on a team server, use cairn remote audit. Otherwise give the log a shared place in cairn.hcl", report.Problems[0]))
	}
	return report, s.check(unreadableLog, err)
}
