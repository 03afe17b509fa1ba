// Package remote is the HTTP client for registries and mirrors: discovery,
// credentials and retries. A token goes only to the host it was given for.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/cairn-iac/cairn/internal/install/cliconfig"
	"github.com/cairn-iac/cairn/internal/wait"
)

const (
	firstWait    = 250 * time.Millisecond
	maxWait      = 30 * time.Second
	maxRedirects = 10
)

// ErrNotFound matches the error for status 404.
var ErrNotFound = errors.New("404 Not Found")

// Client is safe for concurrent use.
type Client struct {
	// OnRetry, if set, hears of each failure that is tried again.
	OnRetry func(cause error)

	config *cliconfig.Config
	// client is made on first use, because loading certificates is slow.
	client func() (*http.Client, error)

	mu         sync.Mutex
	discovered map[string]func() (discovery, error)
}

// New returns a client that takes its proxy settings from environ.
func New(config *cliconfig.Config, environ []string) *Client {
	return &Client{
		config:     config,
		client:     sync.OnceValues(func() (*http.Client, error) { return newHTTPClient(config.CertFile, environ) }),
		discovered: map[string]func() (discovery, error){},
	}
}

func newHTTPClient(certFile string, environ []string) (*http.Client, error) {
	either := func(upper, lower string) string {
		return cmp.Or(cliconfig.Getenv(environ, upper), cliconfig.Getenv(environ, lower))
	}
	proxy := (&httpproxy.Config{
		HTTPProxy: either("HTTP_PROXY", "http_proxy"), HTTPSProxy: either("HTTPS_PROXY", "https_proxy"),
		NoProxy: either("NO_PROXY", "no_proxy"),
	}).ProxyFunc()
	transport := &http.Transport{
		Proxy:             func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second,
	}
	if certFile != "" {
		pem, err := os.ReadFile(certFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read SSL_CERT_FILE: %w", err)
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("SSL_CERT_FILE names %s, which holds no PEM certificate", certFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}, nil
}

var errRedirect = errors.New("a redirect was refused")

// checkRedirect is stricter than net/http, which passes a token to subdomains and to other ports.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("%w: there are more than %d", errRedirect, maxRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return fmt.Errorf("%w: it leads from HTTPS to %s", errRedirect, Display(next.URL))
	}
	next.Header.Del("Referer")
	if hostOf(next.URL) != hostOf(via[0].URL) {
		next.Header.Del("Authorization")
	}
	return nil
}

// Display leaves out a URL's user and query, which may hold secrets.
func Display(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// transient marks a failure that another attempt may not have.
type transient struct {
	error
	retryAfter time.Duration
}

func (t transient) Unwrap() error { return t.error }

// Transient marks an error for Retry.
func Transient(err error) error { return transient{error: err} }

// HTTP returns the client that has the proxy, certificate and redirect rules, and adds no token.
func (c *Client) HTTP() (*http.Client, error) { return c.client() }

// Retry repeats an attempt to get u while it fails in a transient way.
func (c *Client) Retry(ctx context.Context, u *url.URL, retries int, attempt func() error) error {
	backoff := wait.Backoff{First: firstWait, Longest: maxWait}
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err = fmt.Errorf("cannot get %s: %w", Display(u), err)
		failure, ok := errors.AsType[transient](err)
		if retries--; !ok || retries < 0 {
			return err
		}
		if c.OnRetry != nil {
			c.OnRetry(err)
		}
		if !wait.For(ctx, max(backoff.Next(), min(failure.retryAfter, maxWait))) {
			return ctx.Err()
		}
	}
}

// open sends one request, with the token of tokenHost if that is set, and returns a successful response.
func (c *Client) open(ctx context.Context, u *url.URL, tokenHost, token string) (*http.Response, error) {
	client, err := c.client()
	if err != nil {
		return nil, err
	}
	if u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("it is not an HTTP URL")
	}
	request := (&http.Request{Method: http.MethodGet, URL: u, Header: http.Header{"User-Agent": {"Cairn"}}}).WithContext(ctx)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		err = errors.Unwrap(err) // The wrapper quotes the whole URL.
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, fmt.Errorf("%w; to trust a private authority, set SSL_CERT_FILE", err)
		}
		if errors.Is(err, errRedirect) {
			return nil, err
		}
		return nil, transient{error: err}
	}
	if response.StatusCode/100 != 2 {
		response.Body.Close()
		return nil, statusError(response, tokenHost)
	}
	return response, nil
}

// statusError uses none of the server's own words, which could repeat a token.
func statusError(response *http.Response, tokenHost string) error {
	code := response.StatusCode
	err := fmt.Errorf("%d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusNotFound:
		return ErrNotFound
	case (code == http.StatusUnauthorized || code == http.StatusForbidden) && tokenHost != "":
		return fmt.Errorf("%w; give a valid token for %s in a TF_TOKEN_ variable or a credentials block", err, tokenHost)
	case code == http.StatusTooManyRequests || code >= 500 && code != http.StatusNotImplemented:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return transient{err, time.Duration(seconds) * time.Second}
	default:
		return err
	}
}

// body marks errors from reading, to tell them from errors of the disk that it is copied to.
type body struct {
	io.Reader
	onRead func(n int)
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.onRead != nil {
		b.onRead(n)
	}
	if err != nil && err != io.EOF {
		err = transient{error: err}
	}
	return n, err
}
