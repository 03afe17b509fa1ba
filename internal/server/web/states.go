package web

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/store/backend/rest"
)

const statePrefix = "/state/"

// addStateRoutes serves the http backend's protocol. The service decides further, by whether the stack is governed.
func (s *site) addStateRoutes() {
	const path = statePrefix + "{team}/{stack}"
	s.plain("GET "+path, role(model.Planner), func(w http.ResponseWriter, r *http.Request, v *visit) error {
		version, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("version"), "0"))
		if err != nil {
			return model.Refuse(http.StatusBadRequest, "A version is a number.")
		}
		data, err := s.DownloadState(r.Context(), v.Caller, v.Stack, version)
		if explain(w, err); err == nil && data == nil && version != 0 {
			return model.Refuse(http.StatusNotFound, "There is no such version.")
		}
		w.Header().Set("Content-Disposition", `attachment; filename="terraform.tfstate"`)
		return replyFile(w, data, err)
	})
	s.changeState("POST "+path, func(r *http.Request, v *visit, body []byte) error {
		if sum, given := md5.Sum(body), r.Header.Get("Content-MD5"); given != "" && given != base64.StdEncoding.EncodeToString(sum[:]) {
			return model.Refuse(http.StatusBadRequest, "The state does not match its Content-MD5.")
		}
		return s.UploadState(r.Context(), v.Caller, v.Stack, body, r.URL.Query().Get("ID"))
	})
	s.changeState("LOCK "+path, func(r *http.Request, v *visit, body []byte) error {
		var lock model.Lock
		if len(body) > 1<<16 || json.Unmarshal(body, &lock.Info) != nil {
			return model.Refuse(http.StatusBadRequest, "That is not a lock.")
		}
		return s.LockState(r.Context(), v.Caller, v.Stack, lock)
	})
	s.changeState("UNLOCK "+path, func(r *http.Request, v *visit, body []byte) error {
		var named struct{ ID string }
		if len(body) > 0 && json.Unmarshal(body, &named) != nil {
			return model.Refuse(http.StatusBadRequest, "That is not a lock.")
		}
		return s.UnlockState(r.Context(), v.Caller, v.Stack, named.ID)
	})
}

// changeState answers a conflict with the holder's lock, as the protocol has it.
func (s *site) changeState(pattern string, change func(*http.Request, *visit, []byte) error) {
	s.plain(pattern, role(model.Planner), func(w http.ResponseWriter, r *http.Request, v *visit) error {
		body, err := readBody(w, r, largestFile)
		if err == nil {
			err = change(r, v, body)
		}
		explain(w, err)
		if locked, isLocked := errors.AsType[*control.LockedError](err); isLocked {
			writeJSON(w, http.StatusConflict, cmp.Or(locked.Lock, &model.Lock{}).Info)
			return nil
		}
		return reply(w, struct{}{}, err)
	})
}

// explain gives Cairn's client the reason for a refusal. It shows no body, in which other servers may quote the state.
func explain(w http.ResponseWriter, err error) {
	if locked, isLocked := errors.AsType[*control.LockedError](err); isLocked {
		w.Header().Set(rest.ReasonHeader, locked.Refusal())
	} else if refusal, isRefusal := errors.AsType[*model.Problem](err); isRefusal {
		w.Header().Set(rest.ReasonHeader, refusal.Error())
	}
}
