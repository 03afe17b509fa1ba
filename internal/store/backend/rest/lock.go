package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/cairn-iac/cairn/internal/store/backend"
	"github.com/cairn-iac/cairn/internal/store/backend/remote"
)

// Swap releases and then locks, as the protocol can do nothing else.
func (s *server) Swap(ctx context.Context, held, next *backend.LockInfo) error {
	if held != nil {
		if err := s.unlock(ctx, held); err != nil || next == nil {
			return err
		}
	}
	// A lock that is taken anew shows only in its time.
	info := *next
	info.Created, info.Renewed = time.Now().UTC(), time.Time{}
	response, body, err := s.send(ctx, cmp.Or(s.LockMethod, "LOCK"), s.LockAddress, &info) //nolint:bodyclose // request has closed it.
	switch {
	case err != nil:
		return err
	case response.Header.Get(ReasonHeader) != "":
		return refusal(response)
	case response.StatusCode == http.StatusConflict || response.StatusCode == http.StatusLocked:
		if holder := holderIn(body, info); holder.ID != info.ID {
			return s.lockedBy(ctx, holder)
		}
	case response.StatusCode != http.StatusOK:
		return refusal(response)
	}
	s.lockID.Store(&info.ID)
	return nil
}

func (s *server) send(ctx context.Context, method, address string, info *backend.LockInfo) (*http.Response, []byte, error) {
	body, err := json.Marshal(info)
	if err != nil {
		return nil, nil, err
	}
	return s.request(ctx, method, address, body)
}

func holderIn(body []byte, asked backend.LockInfo) (holder backend.LockInfo) {
	if json.Unmarshal(body, &holder) != nil {
		return backend.LockInfo{}
	}
	// GitLab keeps only the ID, the user and the time, and fills in the rest from the request.
	if holder.Info == asked.Info {
		holder.Info, holder.Operation, holder.Version = "", holder.LeasedFor(), ""
	}
	return holder
}

// lockedBy stamps a lease with the state's version, since its holder renews it by writing.
func (s *server) lockedBy(ctx context.Context, holder backend.LockInfo) error {
	if holder.Lease() > 0 {
		_, version, err := s.Get(ctx)
		if err != nil {
			return err
		}
		holder.Stamp = holder.Created.String() + string(version)
	}
	return &backend.LockedError{Holder: holder}
}

func (s *server) unlock(ctx context.Context, held *backend.LockInfo) error {
	response, _, err := s.send(ctx, cmp.Or(s.UnlockMethod, "UNLOCK"), s.UnlockAddress, held) //nolint:bodyclose // request has closed it.
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusConflict || response.StatusCode == http.StatusLocked:
		return remote.ErrLost
	case response.StatusCode/100 != 2:
		return refusal(response)
	}
	s.lockID.Store(nil)
	return nil
}
