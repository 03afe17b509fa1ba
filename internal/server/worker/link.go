package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/internal/server/client"
	"github.com/cairn-iac/cairn/internal/server/model"
	"github.com/cairn-iac/cairn/internal/wait"
)

const (
	// outage is how long a job waits for a server that does not answer.
	outage        = 10 * time.Minute
	logPause      = 250 * time.Millisecond
	identityAge   = 2 * time.Minute
	mostLogged    = 20 << 20
	longestPart   = 256 << 10
	usualAudience = "sts.amazonaws.com"
)

// link is a job's tie to the server: its lease, its log, and the calls of its runner.
type link struct {
	job     *model.Job
	server  *client.Client
	secrets mark.Secrets

	mu sync.Mutex
	// partial is a line that has not ended, and unsent are those that are masked.
	partial, unsent []byte
	logged          int
	// next is repeated as it is until it is answered.
	next model.Beat
}

func newLink(job *model.Job, server *client.Client) *link {
	l := &link{job: job, server: server.With(job.Token), next: model.Beat{Part: job.LogNext}}
	for _, secret := range job.Secrets {
		l.hide(secret)
	}
	return l
}

func (l *link) hide(secret string) { l.secrets.Add(cty.StringVal(secret).Mark(mark.Sensitive)) }

// Write adds to the log. It masks whole lines, so that no secret is cut in two.
func (l *link) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.logged > mostLogged {
		return len(data), nil
	}
	l.logged, l.partial = l.logged+len(data), append(l.partial, data...)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		end += len(l.partial) - len(data) + 1
		l.unsent, l.partial = append(l.unsent, l.secrets.Mask(string(l.partial[:end]))...), slices.Clone(l.partial[end:])
	}
	if l.logged > mostLogged {
		l.unsent = append(l.unsent, "\nThe log is cut here, at its limit of 20 MiB.\n"...)
	}
	return len(data), nil
}

// hasNews readies the next beat, and reports whether it has any of the log.
func (l *link) hasNews() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next.Text == "" {
		size := len(l.unsent)
		if size > longestPart {
			size = cmp.Or(bytes.LastIndexByte(l.unsent[:longestPart], '\n')+1, longestPart)
		}
		l.next.Text, l.unsent = strings.ToValidUTF8(string(l.unsent[:size]), "?"), l.unsent[size:]
	}
	return l.next.Text != ""
}

func (l *link) beat(ctx context.Context, withIdentity bool) (pulse model.Pulse, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.job.Lease/3)
	defer cancel()
	path := "/api/run/beat"
	if withIdentity {
		path += "?audience=" + url.QueryEscape(cmp.Or(l.job.Getenv("CAIRN_OIDC_AUDIENCE"), usualAudience))
	}
	if err = l.server.Call(ctx, http.MethodPost, path, l.next, &pulse); err == nil && l.next.Text != "" {
		l.next = model.Beat{Part: l.next.Part + 1}
	}
	if pulse.Identity != "" {
		l.hide(pulse.Identity)
	}
	return pulse, err
}

var (
	errCancelled = errors.New("it was cancelled")
	errLost      = errors.New("the server has ended the job, or cannot be reached")
)

// keepAlive beats until ctx ends. It hands each new identity on, and calls stop if the job should not go on.
func (l *link) keepAlive(ctx context.Context, identified func(string), stop func(error)) {
	for heard, signed := time.Now(), (time.Time{}); ctx.Err() == nil; wait.For(ctx, logPause) {
		wantsIdentity := time.Since(signed) > identityAge
		if !l.hasNews() && !wantsIdentity && time.Since(heard) < min(l.job.Lease/5, time.Second) {
			continue
		}
		pulse, err := l.beat(context.WithoutCancel(ctx), wantsIdentity)
		if client.IsFinal(err) || time.Since(heard) > outage {
			stop(errLost)
			return
		} else if err != nil {
			continue
		}
		if heard = time.Now(); wantsIdentity {
			signed = heard
			identified(pulse.Identity)
		}
		if pulse.Cancel {
			stop(errCancelled)
		}
	}
}

// insist repeats a call while no server answers it.
func insist(ctx context.Context, patience time.Duration, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if err := call(ctx); err == nil || client.IsFinal(err) || !wait.For(ctx, time.Second/2) {
			return err
		}
	}
}

func (l *link) call(ctx context.Context, method, path string, in, out any) error {
	return insist(ctx, time.Minute, func(ctx context.Context) error { return l.server.Call(ctx, method, path, in, out) })
}

// finish sends the rest of the log, and then the result. keepAlive must have returned.
func (l *link) finish(ctx context.Context, result model.Result) error {
	return insist(ctx, outage, func(ctx context.Context) error {
		for l.hasNews() {
			if _, err := l.beat(ctx, false); err != nil {
				return err
			}
		}
		return l.server.Call(ctx, http.MethodPost, "/api/run/finish", result, nil)
	})
}

// passed are the calls that a runner may make. Ending its own job is not among them.
var passed = []string{"/api/run/state", "/api/run/file", "/api/run/files", "/api/run/outputs"}

// ServeHTTP passes a runner's call on, with the job's token.
func (l *link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostKept))
	if err != nil || !slices.Contains(passed, r.URL.Path) {
		http.Error(w, "A run cannot make this call.", http.StatusForbidden)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), max(l.job.Lease, time.Duration(len(body)>>20)*time.Second))
	defer cancel()
	answer, err := l.server.Do(ctx, r.Method, r.URL.Path+"?"+r.URL.Query().Encode(), http.Header{"If-Match": {r.Header.Get("If-Match")}}, body)
	if err != nil {
		answer = &client.Answer{Status: http.StatusBadGateway}
		answer.Body, _ = json.Marshal(model.Problem{Detail: "No server answers."}) // It is plain text.
	}
	w.Header().Set("ETag", answer.Header.Get("ETag"))
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body) // The runner notices by itself.
}

// mask hides the job's secrets in all of a result that people see.
func (l *link) mask(r *model.Result) {
	lines := func(all []string) {
		for i := range all {
			all[i] = l.secrets.MaskCopies(all[i])
		}
	}
	r.Message, r.Markdown = l.secrets.Mask(r.Message), l.secrets.MaskCopies(r.Markdown)
	lines(r.Diff)
	for i := range r.Findings {
		r.Findings[i].Summary = l.secrets.MaskCopies(r.Findings[i].Summary)
		lines(r.Findings[i].Lines)
	}
	if r.Report != nil {
		lines(r.Report.Rest)
		for _, change := range r.Report.Changes {
			lines(change.Lines)
		}
	}
}
