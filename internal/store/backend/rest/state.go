package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cairn-iac/cairn/internal/store/backend/remote"
)

// server implements remote.Slot and remote.Locker.
type server struct {
	storage
	// lockID goes with each write, and lets the server refuse one whose lock is lost.
	lockID atomic.Pointer[string]
	// written is when a write last succeeded, if none has failed since.
	written time.Time
}

// request returns the answer whatever its status.
func (s *server) request(ctx context.Context, method, address string, body []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, errors.New("a method in the settings is not valid")
	}
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	if s.Username != "" {
		request.SetBasicAuth(s.Username, s.Password)
	}
	if body != nil {
		digest := md5.Sum(body)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Content-MD5", base64.StdEncoding.EncodeToString(digest[:]))
	}
	response, err := s.client.Do(request)
	if err != nil {
		// The outer error quotes the address, which may hold a token.
		return nil, nil, remote.Classify(cmp.Or(errors.Unwrap(err), err), 0, nil)
	}
	defer response.Body.Close()
	data, err := remote.ReadAll(response.Body)
	return response, data, err
}

// ReasonHeader holds why a team server refuses.
const ReasonHeader = "Cairn-Reason"

// refusal leaves the body out, since a server may quote the state in it.
func refusal(response *http.Response) error {
	err := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if reason := response.Header.Get(ReasonHeader); reason != "" {
		err = fmt.Errorf("%w: %s", err, strings.TrimSuffix(reason, "."))
	} else if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		err = fmt.Errorf("%w. Check the credentials, such as TF_HTTP_PASSWORD, and their rights", err)
	}
	return remote.Classify(err, response.StatusCode, response.Header)
}

// versionOf goes by the lineage and serial, since a server may lay the JSON out anew.
func versionOf(data []byte) remote.Version {
	var header struct {
		Lineage string
		Serial  uint64
	}
	if json.Unmarshal(data, &header) != nil {
		return remote.Version(fmt.Sprintf("%x", md5.Sum(data)))
	}
	return remote.Version(fmt.Sprint(header.Lineage, "/", header.Serial))
}

func (s *server) Get(ctx context.Context) ([]byte, remote.Version, error) {
	response, data, err := s.request(ctx, http.MethodGet, s.Address, nil) //nolint:bodyclose // request has closed it.
	switch {
	case err != nil:
		return nil, "", err
	case response.StatusCode == http.StatusNotFound, response.StatusCode/100 == 2 && len(data) == 0:
		return nil, "", nil
	case response.StatusCode != http.StatusOK:
		return nil, "", refusal(response)
	}
	return data, versionOf(data), nil
}

// Put reads first, since the protocol has no conditional write and not every server checks the lock's ID.
// Within a burst of writes under the lock that would only double the traffic.
func (s *server) Put(ctx context.Context, data []byte, replaced remote.Version) (remote.Version, error) {
	id, recent := s.lockID.Load(), time.Since(s.written) < s.host.Lease/30
	if s.written = (time.Time{}); id == nil || !recent {
		if _, now, err := s.Get(ctx); err != nil {
			return "", err
		} else if now != replaced {
			return "", remote.ErrChanged
		}
	}
	address, _ := url.Parse(s.Address) // check has parsed it.
	if query := address.Query(); id != nil {
		query.Set("ID", *id)
		address.RawQuery = query.Encode()
	}
	response, _, err := s.request(ctx, cmp.Or(s.UpdateMethod, http.MethodPost), address.String(), data) //nolint:bodyclose // request has closed it.
	if err != nil {
		return "", err
	}
	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated, http.StatusNoContent:
		s.written = time.Now()
		return versionOf(data), nil
	case http.StatusUnprocessableEntity:
		// GitLab takes each serial once, and an earlier try may have brought this one.
		return "", fmt.Errorf("%w, as GitLab does if it has this serial already or %w", refusal(response), remote.ErrChanged)
	case http.StatusConflict, http.StatusLocked:
		return "", fmt.Errorf("%w: %w", refusal(response), remote.ErrLost)
	}
	return "", refusal(response)
}

func (s *server) Delete(context.Context, remote.Version) error {
	return errors.New("the default workspace cannot be deleted")
}
