// Package web is the server's HTTP: the JSON API, the pages, and the protocols of workers, forges and the http backend.
//
// Every route is added with what it needs of its caller, and admit checks that before the handler runs.
package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/server/control"
	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// Options are all optional.
type Options struct {
	SSO SSO
	// Notice is shown on every page, such as that no worker runs here.
	Notice string
}

type site struct {
	*control.Service
	options Options
	mux     *http.ServeMux
	api     huma.API
	routes  []string
}

// New returns the handler, and the patterns of all its routes.
func New(service *control.Service, options Options) (http.Handler, []string) {
	s := &site{Service: service, options: options, mux: http.NewServeMux()}
	s.addAPI()
	s.addWorkerRoutes()
	s.addStateRoutes()
	s.addPublicRoutes()
	s.addSignIn()
	s.addPages()
	protection := http.NewCrossOriginProtection()
	_ = protection.AddTrustedOrigin(s.URL) // The server has checked its address.
	return s.observed(s.secured(protection.Handler(s.mux))), s.routes
}

func (s *site) secured(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if s.isSecure() {
			h.Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

// handler returns an error only if it has written nothing.
type handler func(w http.ResponseWriter, r *http.Request, v *visit) error

// route adds one whose errors are shown by fail.
func (s *site) route(pattern string, n need, fail func(http.ResponseWriter, *http.Request, *visit, *model.Problem), handle handler) {
	s.routes = append(s.routes, pattern)
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v, err := s.admit(r, n)
		if err == nil {
			err = handle(w, r, v)
		}
		if err != nil {
			fail(w, r, v, s.problem(err))
		}
	})
}

// plain adds a route that is for programs, and is no part of the described API.
func (s *site) plain(pattern string, n need, handle handler) {
	s.route(pattern, n, func(w http.ResponseWriter, _ *http.Request, _ *visit, p *model.Problem) { writeJSON(w, p.Status, p) }, handle)
}

// problem keeps the cause of the server's own faults to its log.
func (s *site) problem(err error) *model.Problem {
	if p, isRefusal := errors.AsType[*model.Problem](err); isRefusal {
		return p
	} else if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		return &model.Problem{Status: http.StatusRequestEntityTooLarge, Detail: "The request is larger than the limit of " + strconv.FormatInt(tooLarge.Limit>>20, 10) + " MiB."}
	} else if errors.Is(err, db.ErrDamaged) {
		s.Log.Error("a request failed", "error", err)
		return &model.Problem{Status: http.StatusUnprocessableEntity, Detail: diag.Sentence(db.ErrDamaged.Error())}
	}
	s.Log.Error("a request failed", "error", err)
	return &model.Problem{Status: http.StatusInternalServerError, Detail: "The server has failed. Its log says why."}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The caller may have gone.
}

// reply writes a result unless there is an error.
func reply(w http.ResponseWriter, value any, err error) error {
	if err == nil {
		writeJSON(w, http.StatusOK, value)
	}
	return err
}

// replyFile writes bytes, or that there are none.
func replyFile(w http.ResponseWriter, data []byte, err error) error {
	if err == nil && data == nil {
		w.WriteHeader(http.StatusNoContent)
	} else if err == nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(data) // The caller may have gone.
	}
	return err
}

// The limits on a request's body.
const (
	largestFile    = 256 << 20
	largestWebhook = 25 << 20
	largestCall    = 5 << 20
)

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	data, err := readBody(w, r, limit)
	if err == nil && json.Unmarshal(data, into) != nil {
		return model.Refuse(http.StatusBadRequest, "The body is not the JSON that this call takes.")
	}
	return err
}

func (s *site) addPublicRoutes() {
	s.plain("GET /healthz", anyone, func(w http.ResponseWriter, r *http.Request, _ *visit) error {
		if err := s.DB.Ping(r.Context()); err != nil {
			return model.Refuse(http.StatusServiceUnavailable, "The database does not answer.")
		}
		return reply(w, map[string]string{"status": "ok"}, nil)
	})
	s.plain("GET /.well-known/openid-configuration", anyone, func(w http.ResponseWriter, _ *http.Request, _ *visit) error { return reply(w, s.Discovery(), nil) })
	s.plain("GET /.well-known/jwks.json", anyone, func(w http.ResponseWriter, _ *http.Request, _ *visit) error { return reply(w, s.Keys(), nil) })
	// A webhook proves itself by its signature.
	s.plain("POST /hooks/{repository}", anyone, func(w http.ResponseWriter, r *http.Request, _ *visit) error {
		body, err := readBody(w, r, largestWebhook)
		if err == nil {
			err = s.Deliver(r.Context(), r.PathValue("repository"), r.Header, body)
		}
		return reply(w, struct{}{}, err)
	})
}
