package audit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cairn-iac/cairn/internal/lang/text"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/store/backend"
)

const (
	headName = "head.json"
	// atOnce limits the reads that are under way together.
	atOnce = 16
)

// Log is a chain of records, a file each. Whoever appends holds the state's lock.
type Log struct {
	Shelf backend.Shelf
	// Base is the last of the records that were kept elsewhere before.
	Base int
	// tip is the latest record, once Open has found it.
	tip state.AuditHead
}

// headFile names the latest record, which the state does not if that run wrote nothing. It also spares listing the records.
type headFile struct {
	Format int `json:"format"`
	state.AuditHead
	// Pending is the record of an apply that has begun.
	Pending *Record `json:"pending,omitempty"`
}

// IsRecord reports whether a file of a log never changes once it is written.
func IsRecord(name string) bool { return name != headName }

// NumberOf returns that of the record in a file, or zero.
func NumberOf(name string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(name, ".json")) // Any other file has none.
	return number
}

func nameOf(number int) string { return fmt.Sprintf("%08d.json", number) }

// read returns a file as compact JSON, so that an editor or git that only lays it out anew breaks no hash. It is nil if there is none.
func (l *Log) read(name string) ([]byte, error) {
	data, err := l.Shelf.Get(name)
	if data == nil || err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if decoded, err := text.Decode(data); err != nil || json.Compact(&compact, decoded) != nil {
		return data, nil // Its hash will not match.
	}
	return compact.Bytes(), nil
}

func hashOf(compact []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(compact)) }

// readHead takes a damaged file for none.
func (l *Log) readHead() (head headFile, err error) {
	data, err := l.read(headName)
	if json.Unmarshal(data, &head) != nil {
		return headFile{}, err
	} else if head.Format > formatVersion {
		return head, errors.New("a newer Cairn wrote the audit log; upgrade Cairn")
	}
	return head, err
}

func (l *Log) writeHead(pending *Record) error {
	data, err := json.Marshal(headFile{formatVersion, l.tip, pending})
	if err != nil {
		return err
	}
	return l.Shelf.Put(headName, data)
}

// Open finds the chain's end, and returns the record of an apply that never ended. The next record
// follows the state's head even if that record has gone, so that appending hides no cut.
func (l *Log) Open(anchor state.AuditHead) (unfinished *Record, err error) {
	head, err := l.readHead()
	if err != nil {
		return nil, err
	}
	if l.tip, unfinished = head.AuditHead, head.Pending; anchor.Number > head.Number {
		l.tip, unfinished = anchor, nil
	} else if anchor.Number == head.Number {
		l.tip = anchor
	}
	for {
		data, err := l.read(nameOf(l.tip.Number + 1))
		if data == nil {
			return unfinished, err
		}
		l.tip, unfinished = state.AuditHead{Number: l.tip.Number + 1, Hash: hashOf(data)}, nil
	}
}

// Resume opens the log of a state, and records a killed apply if there was one.
func (l *Log) Resume(current *state.State) error {
	killed, err := l.Open(current.Audit)
	if err == nil && killed != nil {
		killed.Settle(current)
		_, err = l.Append(*killed)
	}
	return err
}

// IsEmpty reports whether the place shows no sign of a log.
func (l *Log) IsEmpty() bool {
	head, _ := l.Shelf.Get(headName) // Using the log reports the error.
	if head != nil {
		return false
	}
	first, err := l.Shelf.Get(nameOf(1))
	return first == nil && (err == nil || errors.Is(err, backend.ErrNoPlace))
}

// VouchesForState reports whether an open log's records have left a state, which has not been deleted since.
func (l *Log) VouchesForState() bool {
	if l.tip.Number == 0 {
		return false
	}
	records, err := l.Records()
	for _, r := range slices.Backward(records) {
		// A killed apply writes the state without naming its record there.
		sealed := r.SerialAfter != r.SerialBefore && r.Outcome != Interrupted
		if isDeletion := strings.HasSuffix(r.Command, " delete") && r.Outcome == Succeeded; isDeletion || sealed {
			return !isDeletion
		}
	}
	return err != nil
}

// Begin notes an apply before it changes anything, so that killing it leaves a trace.
func (l *Log) Begin(r Record) error { return l.writeHead(&r) }

// Append adds a record to an open log. The head that it returns is zero if the record was not stored.
func (l *Log) Append(r Record) (state.AuditHead, error) {
	r.Format, r.Number, r.Previous = formatVersion, l.tip.Number+1, l.tip.Hash
	data, err := json.Marshal(r)
	if err == nil {
		err = l.Shelf.Put(nameOf(r.Number), append(data, '\n'))
	}
	if err != nil {
		return state.AuditHead{}, err
	}
	l.tip = state.AuditHead{Number: r.Number, Hash: hashOf(data)}
	return l.tip, l.writeHead(nil)
}

// entry is one file of the log.
type entry struct {
	number int
	data   []byte
}

func (l *Log) entries() ([]entry, error) {
	names, err := l.Shelf.List()
	var entries []entry
	for _, name := range names {
		if number, _ := strconv.Atoi(strings.TrimSuffix(name, ".json")); number > 0 && name == nameOf(number) {
			entries = append(entries, entry{number: number})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range entries {
		group.Go(func() (err error) {
			entries[i].data, err = l.read(nameOf(entries[i].number))
			return err
		})
	}
	return entries, cmp.Or(err, group.Wait())
}

func (e entry) decode() (r Record, err error) {
	err = json.Unmarshal(e.data, &r)
	switch {
	case r.Format > formatVersion:
		return r, fmt.Errorf("a newer Cairn wrote record %d; upgrade Cairn", e.number)
	case err != nil || r.Number != e.number:
		return r, fmt.Errorf("record %d is damaged, or is not the one that was written", e.number)
	}
	return r, nil
}

// Records returns those that can be read, the oldest first, even together with an error.
func (l *Log) Records() (records []Record, err error) {
	entries, err := l.entries()
	for _, e := range entries {
		if r, damage := e.decode(); damage == nil {
			records = append(records, r)
		} else {
			err = cmp.Or(err, damage)
		}
	}
	return records, err
}

// ErrOtherChain says that a place already has records of its own.
var ErrOtherChain = errors.New("it already holds another audit log")

// CopyTo gives another place the records that it lacks. It replaces none.
func (l *Log) CopyTo(other *Log) error {
	entries, err := l.entries()
	if err != nil || len(entries) == 0 {
		return err
	}
	there, err := other.entries()
	held := map[int][]byte{}
	for _, e := range there {
		held[e.number] = e.data
	}
	for _, e := range entries {
		if held[e.number] != nil && !bytes.Equal(held[e.number], e.data) {
			return ErrOtherChain
		}
	}
	for _, e := range entries {
		if err == nil && held[e.number] == nil {
			err = other.Shelf.Put(nameOf(e.number), append(e.data, '\n'))
		}
	}
	head, readErr := l.read(headName)
	if err = cmp.Or(err, readErr); err != nil || head == nil {
		return err
	}
	return other.Shelf.Put(headName, head)
}
