package library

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
	"strings"
	"time"

	"github.com/bgentry/go-netrc/netrc"
	"golang.org/x/net/http/httpproxy"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

func urlLookups() table {
	const options = "split_lines headers http_agent force username password force_basic_auth use_netrc timeout follow_redirects validate_certs ca_path use_proxy"
	return table{"url": lookup(options, func(c *call) []any {
		return c.eachTerm(func(address string) []any {
			content := c.fetch(address)
			if c.option("split_lines", true) {
				return anys(splitLines(content, false))
			}
			return []any{content}
		})
	})}
}

// maxDownloadTime ends a download that trickles. The timeout option limits each silence.
const maxDownloadTime = 10 * time.Minute

func (c *call) fetch(address string) string {
	seconds, isNumber := toFloat(c.or("timeout", 10))
	if !isNumber || !(seconds > 0) {
		fail("the timeout must be a number above 0")
	}
	patience := time.Duration(min(seconds, maxDownloadTime.Seconds()) * float64(time.Second))
	ctx, stop := context.WithCancelCause(c.env.Context)
	defer stop(nil)
	watchdog := time.AfterFunc(patience, func() { stop(fmt.Errorf("it was silent for %v", patience)) })
	defer watchdog.Stop()

	request, body := c.request(ctx, address), &cappedBuffer{stop: stop}
	err := download(c.client(), request, io.MultiWriter(body, resetter{watchdog, patience}))
	if err != nil {
		// Any other part of the address may be a credential, and a *url.Error quotes it all.
		if quoting, is := errors.AsType[*url.Error](err); is {
			err = quoting.Err
		}
		fail("%s://%s: %s", request.URL.Scheme, request.URL.Host, quotedText().ReplaceAllString(cmp.Or(context.Cause(ctx), err).Error(), `"..."`))
	}
	return string(must(text.Decode(body.content.Bytes())))
}

var quotedText = pattern(`"(?:[^"\\]|\\.)*"`)

type resetter struct {
	timer *time.Timer
	to    time.Duration
}

func (r resetter) Write(p []byte) (int, error) {
	r.timer.Reset(r.to)
	return len(p), nil
}

func download(client *http.Client, request *http.Request, to io.Writer) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("HTTP Error %d: %s", response.StatusCode, http.StatusText(response.StatusCode))
	} else if response.ContentLength > maxFetched {
		return errTooLarge
	}
	_, err = io.Copy(to, response.Body)
	return err
}

func (c *call) request(ctx context.Context, address string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		fail("each term must be a well-formed http or https URL")
	}
	request.Header.Set("User-Agent", c.text("http_agent", "ansible-httpget"))
	if c.option("force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	// Credentials go with the first request, so force_basic_auth holds either way.
	if c.option("force_basic_auth", false); c.text("username", "") != "" {
		request.SetBasicAuth(c.text("username", ""), c.text("password", ""))
	} else if request.URL.User == nil && c.option("use_netrc", true) {
		file := localpath.Resolve(cmp.Or(c.getenv("NETRC"), "~/.netrc"), c.env.Dir, c.env.Environ)
		// As with curl, a missing or broken file gives no credentials.
		if machine, err := netrc.FindMachine(file, request.URL.Hostname()); err == nil && machine != nil {
			request.SetBasicAuth(machine.Login, machine.Password)
		}
	}
	for name, content := range asDict(c.or("headers", value.NewDict()), "headers").All() {
		request.Header.Set(value.Str(name), value.Str(content))
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (c *call) getenv(name string) string {
	small, _ := localpath.Getenv(c.env.Environ, strings.ToLower(name))
	capital, _ := localpath.Getenv(c.env.Environ, name)
	return cmp.Or(small, capital)
}

func (c *call) client() *http.Client {
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: !c.option("validate_certs", true)}}
	if file := c.text("ca_path", ""); file != "" {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(must(os.ReadFile(c.local(file)))) {
			fail("%s has no certificate", file)
		}
	}
	if c.option("use_proxy", true) {
		proxy := (&httpproxy.Config{HTTPProxy: c.getenv("HTTP_PROXY"), HTTPSProxy: c.getenv("HTTPS_PROXY"), NoProxy: c.getenv("NO_PROXY")}).ProxyFunc()
		transport.Proxy = func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
	}
	follows := !contains([]any{"none", "no", false}, c.get("follow_redirects"))
	if follows && c.get("follow_redirects") != true {
		c.choice("follow_redirects", "urllib2", "all", "safe", "yes")
	}
	return &http.Client{Transport: transport, Timeout: maxDownloadTime, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if first := earlier[0]; !follows {
			return http.ErrUseLastResponse
		} else if len(earlier) > 10 {
			return errors.New("it redirected more than 10 times")
		} else if !isSameServer(first.URL, next.URL) {
			// Any header may be a credential, and Referer would have the first address.
			next.Header = http.Header{"User-Agent": first.Header["User-Agent"], "Accept": first.Header["Accept"]}
		}
		return nil
	}}
}

// isSameServer also holds for a move from http up to https.
func isSameServer(from, to *url.URL) bool {
	return from.Host == to.Host && (from.Scheme == to.Scheme || to.Scheme == "https")
}
