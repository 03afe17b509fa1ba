package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/text"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/store"
)

func (s *Stack) warnAboutInterruption(current *state.State) {
	if current.Journal != "" {
		s.warn("The journal of an unfinished apply is missing",
			"This state was saved in the middle of an apply, and its journal cannot be found. Objects that were made in the last seconds of that run may be missing from it.")
	}
	if len(current.InDoubt) == 0 || (s.Hosted != nil && s.Hosted.Retries) {
		return
	}
	var list strings.Builder
	for _, at := range current.Unfinished() {
		fmt.Fprintf(&list, "  - %s %s\n", current.InDoubt[at], at)
	}
	if file := s.rescuedFor(current); file != "" {
		s.warn("Results are waiting to be pushed", "%s has results that the state lacks. Add them with:\n  cairn state push %[1]s", file)
	}
	advice := "Run cairn recover to see how each is settled."
	if s.Hosted != nil {
		advice = "Import what a create has left with an import block, or have an admin start a retry run."
	}
	s.warn("Operations in doubt", "An apply began these operations, and has recorded no result for them:\n%s\n"+
		"Everything that it reported as complete is in the state. %s", list.String(), advice)
}

// Trouble is what an interrupted apply has left.
type Trouble struct {
	// State has the operations in doubt.
	State *state.State
	// Conflict is set if its journal and the state disagree. It compares the state with the journal's side.
	Conflict *Comparison
	Reason   string
	// Rescued names a file in this folder that settles some of the doubts.
	Rescued string
}

// Diagnose reads the state without the lock, so the operations of a running apply are in doubt too.
func (s *Stack) Diagnose(ctx context.Context) (found Trouble, ok bool) {
	if !s.selectStore(reading) {
		return found, false
	}
	current, err := s.store.Read()
	if conflict, disagree := errors.AsType[*store.ConflictError](err); disagree {
		return Trouble{State: conflict.Journalled, Conflict: s.Compare(ctx, conflict.Stored, conflict.Journalled), Reason: s.relative(conflict.Error())}, true
	}
	if !s.check("Error loading the state", s.advise(s.store, cmp.Or(err, s.store.OutOfReach()))) {
		return found, false
	}
	return Trouble{State: current, Rescued: s.rescuedFor(current)}, true
}

// Retry ends the doubt about creates, so that apply makes them again.
func (s *Stack) Retry(ctx context.Context, instances []addr.Instance) bool {
	current, ok := s.openState(ctx, applying)
	if !ok {
		return false
	}
	if file := s.rescuedFor(current); file != "" {
		return s.fail("Push the waiting results first", "%s knows the outcome of operations in doubt, and repeating one could make a second object. Push that file, or delete it.", file)
	}
	next := current.Clone()
	for _, at := range instances {
		if current.InDoubt[at.Current()] != state.Creating {
			var doubted []string
			for _, other := range current.Unfinished() {
				doubted = append(doubted, other.String())
			}
			return s.fail("No such create in doubt", "No create of %s is in doubt.%s To list those that are, run cairn recover.", at, text.Suggest(at.String(), slices.Values(doubted)))
		}
		delete(next.InDoubt, at.Current())
	}
	_ = s.diags.Take() // The warning that names them is out of date.
	return s.check("Failed to save state", s.store.Write(next))
}

// ResolveConflict takes the journal's side for all objects, or for only the given ones.
func (s *Stack) ResolveConflict(ctx context.Context, all bool, taken []addr.Instance) bool {
	if !s.selectStore(editing) || !s.lockStore(ctx, s.store, editing) {
		return false
	}
	_, err := s.store.Read()
	conflict, disagree := errors.AsType[*store.ConflictError](err)
	if !disagree {
		return s.check("Error loading the state", s.advise(s.store, err)) && s.fail("There is nothing to choose", "No journal disagrees with the state.")
	}
	differing := state.Differences(conflict.Stored, conflict.Journalled)
	for _, at := range taken {
		if !slices.ContainsFunc(differing, func(o addr.Object) bool { return o.Instance == at }) {
			return s.fail("There is nothing to choose", "The journal and the state agree about %s. To see where they do not, run cairn recover.", at)
		}
	}
	return s.check("Failed to save state", s.store.Resolve(conflict, func(at addr.Object) bool { return all || slices.Contains(taken, at.Instance) }))
}

// StartAfresh puts an empty state of a new lineage in the place of one that is lost or damaged.
func (s *Stack) StartAfresh(ctx context.Context) bool {
	if !s.selectStore(editing) || !s.lockStore(ctx, s.store, editing) {
		return false
	}
	current, err := s.store.Read()
	if !isMendable(err) {
		return s.check("Error loading the state", s.advise(s.store, err)) &&
			s.fail("The state is not lost", "-start-afresh replaces only a state that is missing or damaged. To forget objects, run cairn state rm.")
	}
	next := state.New()
	next.Rules = rulesOf(s.store, current)
	return s.permitEdit(s.store, current) && s.check("Failed to save state", s.store.Overwrite(next))
}
