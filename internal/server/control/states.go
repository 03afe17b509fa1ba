package control

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strings"

	"github.com/cairn-iac/cairn/internal/lang/schema"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/view/human"
)

const (
	statesFolder = "states"
	diffsFolder  = "diffs"
	keptVersions = 100
)

// stateHeader is in the clear even in a state that its configuration encrypts.
type stateHeader struct {
	Serial  uint64 `json:"serial"`
	Lineage string `json:"lineage"`
}

func headerOf(data []byte) (header stateHeader, err error) {
	if json.Unmarshal(data, &header) != nil || header.Lineage == "" {
		return header, invalid("That is not a state.")
	}
	return header, nil
}

func (c *change) state() []byte { return c.folder(statesFolder).Get(numbered(c.stack.Version)) }

func (c *change) lastVersion() *model.Version {
	return db.Doc[model.Version](c.Conn, `SELECT doc FROM versions WHERE stack = $1 AND number = $2`, c.stack.ID(), c.stack.Version)
}

// putState stores a state. The writes of one writer make one version, and an empty writer is like no other.
func (c *change) putState(data []byte, writer string, run int) error {
	header, err := headerOf(data)
	if err != nil {
		return err
	}
	if last := c.lastVersion(); last == nil || last.Writer != writer || writer == "" {
		c.stack.Version++
		c.Exec(`DELETE FROM versions WHERE stack = $1 AND number = $2`, c.stack.ID(), c.stack.Version-keptVersions)
		c.folder(statesFolder).Delete(numbered(c.stack.Version - keptVersions))
		c.folder(diffsFolder).Delete(numbered(c.stack.Version - keptVersions))
	}
	c.stack.Revision++
	c.folder(statesFolder).Put(numbered(c.stack.Version), data)
	c.saveVersion(&model.Version{Number: c.stack.Version, Serial: header.Serial, Lineage: header.Lineage, Time: c.now, By: c.actor, Run: run, Writer: writer, Resources: c.stack.Resources})
	return nil
}

func (c *change) saveVersion(v *model.Version) {
	c.Exec(`INSERT INTO versions VALUES ($1, $2, $3) ON CONFLICT (stack, number) DO UPDATE SET doc = excluded.doc`, c.stack.ID(), v.Number, c.JSON(v))
}

// learn takes in what a new state says.
func (c *change) learn(facts *model.Facts) {
	c.stack.Resources, c.stack.Doubts = facts.Resources, facts.Doubts
	if last := c.lastVersion(); last != nil {
		last.Resources = facts.Resources
		c.saveVersion(last)
	}
	c.folder(sharedFolder).Put(outputsFile, facts.Outputs)
	c.publish()
	c.own(facts.Objects)
}

// learnFrom takes a state that it cannot read for one that has objects.
func (c *change) learnFrom(data []byte) {
	current, err := state.Decode(data)
	if err != nil {
		c.stack.Resources = cmp.Or(c.stack.Resources, model.Uncounted)
	} else if facts, err := model.FactsOf(current); c.Check(err) {
		c.learn(facts)
	}
}

// Versions lists those before a number, or the latest, from the latest on.
func (s *Service) Versions(ctx context.Context, stack *model.Stack, before int) ([]model.Version, error) {
	return read(ctx, s, func(c *db.Conn) ([]model.Version, error) {
		return db.Docs[model.Version](c, `SELECT doc FROM versions WHERE stack = $1 AND number < $2 ORDER BY number DESC LIMIT $3`, stack.ID(), cmp.Or(before, math.MaxInt32), PageSize), nil
	})
}

// VersionDiff returns how a version differs from the one before. It holds no secret.
func (s *Service) VersionDiff(ctx context.Context, by *Caller, stack *model.Stack, number int) (lines []string, err error) {
	err = s.onStack(ctx, by.Name(), stack.ID(), func(c *change) error {
		data := c.folder(statesFolder).Get(numbered(number))
		if data == nil {
			return missing("version")
		}
		if c.record("state read", "the changes in version %d", number); c.folder(diffsFolder).Load(numbered(number), &lines) {
			return nil
		}
		after, err := state.Decode(data)
		if err != nil {
			lines = []string{"The configuration encrypts this version, so the server cannot compare it."}
			return nil //nolint:nilerr // That is the answer.
		}
		before, _ := state.Decode(c.folder(statesFolder).Get(numbered(number - 1))) // Without one, all is new.
		lines = namesDiff(cmp.Or(before, state.New()), after)
		return nil
	})
	return append([]string{}, lines...), err
}

// namesDiff shows no value, since only a run knows which of them are secrets.
func namesDiff(before, after *state.State) []string {
	hidden := func(s *state.State) *state.State {
		s = s.Clone()
		for name, output := range s.Outputs {
			output.Sensitive = true
			s.Outputs[name] = output
		}
		return s
	}
	lines := human.Lines(func(v *human.View) { v.StateDiff(hidden(before), hidden(after), schema.Catalog{}) })
	for i, line := range lines {
		lines[i] = strings.Replace(line, "no installed provider has its schema", "only a run knows which are secrets", 1)
	}
	return lines
}

// mayUseState says who can read or write from outside a run. On a governed stack the one write is a state's moving in.
func (c *change) mayUseState(by *Caller, toWrite bool) error {
	role, lock := by.Role(c.stack.Scope()), c.lock()
	switch {
	case c.stack.Governance.Ungoverned && (role.Includes(model.Approver) || (role == model.Planner && !toWrite)):
	case c.stack.Governance.Ungoverned:
		return forbidden("Reading this state needs the role planner, and writing it approver.")
	case role != model.Admin:
		return forbidden("Only admins can download the state of a governed stack.")
	case toWrite && c.stack.Version > 0 && (lock == nil || !lock.MovingIn || lock.By != by.Name()):
		return forbidden("Only an approved run can write the state of a governed stack. Start one with cairn remote start.")
	}
	return nil
}

// onState is onStack for an outside client. A refusal is recorded too.
func (s *Service) onState(ctx context.Context, by *Caller, stack *model.Stack, toWrite bool, f func(*change) error) error {
	var refusal error
	err := s.onStack(ctx, by.Name(), stack.ID(), func(c *change) error {
		if refusal = c.mayUseState(by, toWrite); refusal != nil {
			c.record("state refused", "%s", refusal)
			return nil
		}
		return f(c)
	})
	return cmp.Or(err, refusal)
}

// DownloadState returns a version, or the latest for zero. It is nil if the stack has no state.
func (s *Service) DownloadState(ctx context.Context, by *Caller, stack *model.Stack, version int) (data []byte, err error) {
	err = s.onState(ctx, by, stack, false, func(c *change) error {
		if version = cmp.Or(version, c.stack.Version); version == c.stack.Version && c.isUnsettled() {
			return errUnsettled
		}
		if data = c.folder(statesFolder).Get(numbered(version)); data != nil {
			c.record("state read", "version %d was downloaded", version)
		}
		return nil
	})
	return data, err
}

// UploadState is a write by an outside client, which names its lock if it has one.
func (s *Service) UploadState(ctx context.Context, by *Caller, stack *model.Stack, data []byte, lockID string) error {
	return s.onState(ctx, by, stack, true, func(c *change) error {
		header, err := headerOf(data)
		if err != nil {
			return err
		}
		lock, last := c.holder(), c.lastVersion()
		switch {
		case c.isUnsettled():
			return errUnsettled
		case (lock == nil) != (lockID == "") || (lock != nil && (lock != c.stack.Lock || lock.Info.ID != lockID)):
			return &LockedError{lock}
		case last != nil && c.stack.Resources != 0 && (header.Lineage != last.Lineage || header.Serial < last.Serial):
			return invalid("That state is of another lineage, or older, so storing it could lose track of objects.")
		case lock != nil:
			lock.Renewed = c.now
		}
		if moved, err := state.Decode(data); err == nil && len(c.folder(auditFolder).Names()) == 0 {
			c.stack.AuditBase = moved.Audit.Number
		}
		if err := c.putState(data, lockID, 0); err != nil {
			return err
		}
		c.learnFrom(data)
		c.record("state written", "version %d, serial %d, from outside", c.stack.Version, header.Serial)
		c.replan("the state changed")
		c.scheduleDrift()
		return nil
	})
}
