package control

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/store"
	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/store/backend/remote"
)

const (
	journalFolder = "journal"
	auditFolder   = backend.AuditShelf
)

var errReadOnly = forbidden("A run writes nothing until its plan is approved.")

// RunState returns the state for a run, with what names this very write of it.
func (s *Service) RunState(ctx context.Context, by *Caller) (data []byte, revision string, err error) {
	err = s.onRun(ctx, by, func(c *change, run *model.Run) error {
		version := c.stack.Version
		if run.Kind == model.Replay {
			version = run.Basis
		}
		if data, revision = c.folder(statesFolder).Get(numbered(version)), strconv.FormatInt(c.stack.Revision, 10); data != nil {
			c.record("state read", "version %d, to %s", version, by.Token.Phase)
		}
		return nil
	})
	return data, revision, err
}

// PutRunState replaces the state if it still has a revision.
func (s *Service) PutRunState(ctx context.Context, by *Caller, data []byte, replaced string) (revision string, err error) {
	err = s.onRun(ctx, by, func(c *change, run *model.Run) error {
		if by.Token.Phase != model.ApplyPhase {
			return errReadOnly
		} else if replaced != strconv.FormatInt(c.stack.Revision, 10) {
			return model.Refuse(http.StatusPreconditionFailed, "The state has changed since it was read.")
		}
		err := c.putState(data, runName(run.Number), run.Number)
		revision = strconv.FormatInt(c.stack.Revision, 10)
		return err
	})
	return revision, err
}

// besideState splits the name of a file of the journal or the audit log.
func besideState(c *db.Conn, stack, name string) (folder db.Folder, rest string, err error) {
	first, rest, _ := strings.Cut(name, "/")
	if (first != journalFolder && first != auditFolder) || len(name) > 200 || strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return folder, "", missing("file")
	}
	return c.Folder(stack, first), rest, nil
}

func listBeside(c *db.Conn, stack, prefix string) ([]string, error) {
	folder, rest, err := besideState(c, stack, prefix)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(folder.Names(), func(name string) bool { return !strings.HasPrefix(name, rest) })
	for i := range names {
		names[i] = strings.TrimSuffix(prefix, rest) + names[i]
	}
	return names, nil
}

// RunFiles lists the files beside the state whose names have a prefix.
func (s *Service) RunFiles(ctx context.Context, by *Caller, prefix string) ([]string, error) {
	return read(ctx, s, func(c *db.Conn) ([]string, error) {
		// A journal continues the latest state, and not the one that a replay has.
		if run, err := runOf(c, by.Token.Scope.String(), by.Token.Run); err != nil || (run.Kind == model.Replay && strings.HasPrefix(prefix, journalFolder)) {
			return []string{}, err
		}
		return listBeside(c, by.Token.Scope.String(), prefix)
	})
}

// RunFile returns one, or nil.
func (s *Service) RunFile(ctx context.Context, by *Caller, name string) ([]byte, error) {
	return read(ctx, s, func(c *db.Conn) ([]byte, error) {
		folder, rest, err := besideState(c, by.Token.Scope.String(), name)
		if err != nil {
			return nil, err
		}
		return folder.Get(rest), nil
	})
}

// PutRunFile writes one, or deletes it if data is nil. No run can change or remove an audit record.
func (s *Service) PutRunFile(ctx context.Context, by *Caller, name string, data []byte) error {
	return s.onRun(ctx, by, func(c *change, _ *model.Run) error {
		folder, rest, err := besideState(c.Conn, c.stack.ID(), name)
		if err != nil {
			return err
		} else if by.Token.Phase != model.ApplyPhase {
			return errReadOnly
		}
		if strings.HasPrefix(name, auditFolder) {
			if earlier := folder.Get(rest); data == nil || (earlier != nil && audit.IsRecord(rest) && !bytes.Equal(earlier, data)) {
				return conflict("The audit log only grows.")
			}
			// Where a state has moved in encrypted, only its first record here tells how many it has left behind.
			if number := audit.NumberOf(rest); number > 0 && c.stack.AuditBase == 0 && !slices.ContainsFunc(folder.Names(), audit.IsRecord) {
				c.stack.AuditBase = number - 1
			}
		}
		if data == nil {
			folder.Delete(rest)
		} else {
			folder.Put(rest, data)
		}
		return nil
	})
}

// inPlace lets the store's own code work on a stack's state within a transaction.
type inPlace struct {
	*change
	writer string
	run    int
	// mu is needed since the store reads a journal's parts side by side.
	mu sync.Mutex
}

func (c *change) store(writer string, run int) (*store.Store, *audit.Log) {
	p := &inPlace{change: c, writer: writer, run: run}
	b := remote.New(remote.Site{Place: c.stack.ID(), State: inPlaceSlot{p}, Folder: p}, backend.Host{})
	return store.New(b, store.Options{}), &audit.Log{Shelf: b.Shelf(auditFolder), Base: c.stack.AuditBase}
}

func (p *inPlace) with(name string, f func(db.Folder, string)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	folder, rest, err := besideState(p.Conn, p.stack.ID(), name)
	if err == nil {
		f(folder, rest)
	}
	return err
}

func (p *inPlace) List(_ context.Context, prefix string) ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return listBeside(p.Conn, p.stack.ID(), prefix)
}

func (p *inPlace) Get(_ context.Context, name string) (data []byte, err error) {
	err = p.with(name, func(folder db.Folder, rest string) { data = folder.Get(rest) })
	return data, err
}

func (p *inPlace) Put(_ context.Context, name string, data []byte) error {
	return p.with(name, func(folder db.Folder, rest string) { folder.Put(rest, data) })
}

func (p *inPlace) Delete(_ context.Context, name string) error {
	return p.with(name, func(folder db.Folder, rest string) { folder.Delete(rest) })
}

type inPlaceSlot struct{ p *inPlace }

func (s inPlaceSlot) Get(context.Context) ([]byte, remote.Version, error) {
	return s.p.state(), "", nil
}

func (s inPlaceSlot) Put(_ context.Context, data []byte, _ remote.Version) (remote.Version, error) {
	return "", s.p.putState(data, s.p.writer, s.p.run)
}

func (inPlaceSlot) Delete(context.Context, remote.Version) error { return errReadOnly }

var errUnsettled = conflict("An interrupted apply has results that are not in this encrypted state yet, and only a run has its key. Have a deploy or a retry approved first.")

// isUnsettled reports whether an apply has ended with results that are only in its journal.
func (c *change) isUnsettled() bool {
	return len(c.folder(journalFolder).Names()) > 0 && !slices.ContainsFunc(c.openRuns(), func(r *model.Run) bool { return r.Status == model.Applying })
}

// settleState folds the journal of an apply that did not end into the state, so that a download has all of it.
// A state that its configuration encrypts is left to the next run, which reads the journal too.
func (c *change) settleState() {
	last := c.lastVersion()
	if last == nil {
		return
	}
	stored, log := c.store(last.Writer, last.Run)
	current, err := stored.Read()
	if err == nil && c.Check(stored.Write(current.Clone())) {
		c.Check(log.Resume(stored.Current()))
	}
	c.learnFrom(c.state())
}
