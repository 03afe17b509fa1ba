package stack

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/govern/audit"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/store/backend/local"
	"github.com/cairn-iac/cairn/internal/store/disk"
)

const (
	playsVariable = "CAIRN_PLAY_AUDIT"
	playsFolder   = "cairn-play.audit"
	runningPrefix = "running-"
)

// playLog is the audit log of playbooks, which have no state to keep it beside.
func (s *Stack) playLog() (log *audit.Log, dir string) {
	dir = s.Path(cmp.Or(s.getenv(playsVariable), playsFolder))
	if s.getenv(playsVariable) != "" {
		return &audit.Log{Shelf: local.SharedFolder{Folder: local.Folder(dir)}}, dir
	}
	return &audit.Log{Shelf: local.Folder(dir)}, dir
}

// PlayRecord is that of a run under way. Until its end it is a file of lines, whose lock tells that the run is alive.
type PlayRecord struct {
	audit.Record
	log  *audit.Log
	dir  string
	name string
	file disk.File
	size int64
}

// BeginPlay leaves a trace before any host is touched. It also records the runs that were killed.
func (s *Stack) BeginPlay(command string, playbooks []string) (*PlayRecord, error) {
	p := &PlayRecord{name: runningPrefix + rand.Text(), Record: audit.Record{
		Time: time.Now().UTC().Truncate(time.Millisecond), Command: command, Outcome: audit.Interrupted, Who: s.who(), Authors: s.authors(false), Job: s.job(), Playbooks: playbooks,
	}}
	p.Commit = s.commit()
	p.log, p.dir = s.playLog()
	return p, p.exclusively(func() (err error) {
		if err = p.recordKilled(); err == nil {
			err = p.log.Shelf.Put(p.name, nil)
		}
		if err == nil {
			p.file, err = disk.OS{}.Open(filepath.Join(p.dir, p.name))
		}
		if err == nil {
			_, err = p.file.TryLock()
		}
		return cmp.Or(err, p.note(p.Record))
	})
}

// exclusively lets runs in one folder append in turn.
func (p *PlayRecord) exclusively(f func() error) error {
	if err := (disk.OS{}).MkdirAll(p.dir); err != nil {
		return err
	}
	lock, err := disk.OS{}.Create(filepath.Join(p.dir, "lock"))
	if errors.Is(err, fs.ErrExist) {
		lock, err = disk.OS{}.Open(filepath.Join(p.dir, "lock"))
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	for isHeld := false; !isHeld; time.Sleep(time.Millisecond) {
		if isHeld, err = lock.TryLock(); err != nil {
			return err
		}
	}
	if _, err := p.log.Open(state.AuditHead{}); err != nil {
		return err
	}
	return f()
}

func (p *PlayRecord) recordKilled() error {
	names, err := p.log.Shelf.List()
	for _, name := range names {
		if err != nil || !strings.HasPrefix(name, runningPrefix) {
			continue
		}
		file, openErr := disk.OS{}.Open(filepath.Join(p.dir, name))
		if openErr != nil {
			continue // It is another user's.
		}
		isDead, _ := file.TryLock() // Otherwise a later run tries again.
		lines, _ := file.ReadAll()  // Without them, there is nothing to record.
		if file.Close(); !isDead {
			continue
		}
		var killed audit.Record
		decoder := json.NewDecoder(bytes.NewReader(lines))
		if decoder.Decode(&killed) == nil {
			for action := (audit.Action{}); decoder.Decode(&action) == nil; action = (audit.Action{}) {
				killed.Actions = append(killed.Actions, action)
			}
			_, err = p.log.Append(killed)
		}
		err = cmp.Or(err, p.log.Shelf.Delete(name))
	}
	return err
}

func (p *PlayRecord) note(entry any) error {
	line, err := json.Marshal(entry)
	if err != nil || p.file == nil {
		return err
	}
	n, err := p.file.WriteAt(append(line, '\n'), p.size)
	p.size += int64(n)
	return err
}

// Add notes what a task has done to a host.
func (p *PlayRecord) Add(action audit.Action) {
	p.Actions = append(p.Actions, action)
	_ = p.note(action) // End writes it too, and reports a failure.
}

// End appends the record.
func (p *PlayRecord) End() error {
	return p.exclusively(func() error {
		_, err := p.log.Append(p.Record)
		if p.file.Close(); err != nil {
			return err
		}
		return p.log.Shelf.Delete(p.name)
	})
}

// PlayRecords is AuditRecords for playbooks.
func (s *Stack) PlayRecords(filter audit.Filter) ([]audit.Record, bool) {
	log, _ := s.playLog()
	records, err := log.Records()
	return filter.Apply(records), s.check(unreadableLog, err)
}

// VerifyPlays is VerifyAudit for playbooks.
func (s *Stack) VerifyPlays() (audit.Report, bool) {
	log, _ := s.playLog()
	report, err := log.Verify(state.New())
	return report, s.check(unreadableLog, err)
}
