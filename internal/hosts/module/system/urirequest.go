package system

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// request turns the parameters of uri into curl's.
func request(c *module.Call) (settings curlSettings, body string, err error) {
	body, kind, err := requestBody(c)
	if err != nil {
		return nil, "", err
	} else if address := strings.ToLower(c.String("url")); !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return nil, "", notNative("uri with a URL that is not HTTP's")
	}
	// The timeout is for silence, and not for the whole transfer.
	timeout := strconv.Itoa(c.Int("timeout"))
	settings = curlSettings{"url", c.String("url"), "connect-timeout", timeout, "speed-time", timeout, "speed-limit", "1", "compressed", ""}
	add := func(wanted bool, name, text string) {
		if wanted {
			settings = append(settings, name, text)
		}
	}
	method := strings.ToUpper(c.String("method"))
	reads, followsAll := method == http.MethodGet || method == http.MethodHead, c.String("follow_redirects") == "all" || c.String("follow_redirects") == "yes"
	if method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" || strings.ContainsAny(method, " \t") {
		return nil, "", errors.New("method must be one word")
	} else if followsAll && !reads && method != http.MethodPost {
		// curl would repeat the method where a redirect asks for GET.
		return nil, "", notNative("uri that follows the redirects of %s", method)
	}
	add(method == http.MethodHead, "head", "")
	add(method != http.MethodHead && method != http.MethodPost, "request", method)
	add(body == "" && (method == http.MethodPost || method == http.MethodPut || method == http.MethodPatch), "data-binary", "@/dev/null")
	add(followsAll || reads && c.String("follow_redirects") == "safe", "location", "")
	add(true, "max-redirs", "10")
	add(!c.Bool("validate_certs"), "insecure", "")
	add(!c.Bool("use_proxy"), "noproxy", "*")
	add(c.Bool("use_netrc") && c.String("url_username") == "", "netrc-optional", "")
	add(c.String("url_username") != "", "user", c.String("url_username")+":"+c.String("url_password"))
	add(c.String("url_username") != "" && !c.Bool("force_basic_auth"), "anyauth", "")
	for pair := range slices.Chunk([]string{"ca_path", "cacert", "client_cert", "cert", "client_key", "key", "unix_socket", "unix-socket"}, 2) {
		add(c.String(pair[0]) != "", pair[1], c.String(pair[0]))
	}
	headers, err := requestHeaders(c, kind)
	// With nothing to send, the type that curl would add is left out.
	add(body == "" && !slices.ContainsFunc(headers, func(line string) bool { return strings.HasPrefix(line, "Content-Type") }), "header", "Content-Type:")
	return append(settings, headers...), body, err
}

func requestHeaders(c *module.Call, kind string) (settings curlSettings, err error) {
	headers := value.NewDict("User-Agent", c.String("http_agent"), "Accept-Encoding", "identity")
	if kind != "" {
		headers.Set("Content-Type", kind)
	}
	if c.Bool("force") {
		headers.Set("Cache-Control", "no-cache")
	}
	given, _ := c.Args.Get("headers").(*value.Dict)
	for name, text := range given.All() {
		if name := value.Str(name); name == "" || strings.ContainsAny(name, "@:; ") {
			return nil, fmt.Errorf("%q is no name of a header", name)
		}
		headers.Set(http.CanonicalHeaderKey(value.Str(name)), text)
	}
	for name, text := range headers.All() {
		// curl drops a header with nothing after its colon.
		line := value.Str(name) + ";"
		if text != "" {
			line = value.Str(name) + ": " + value.Str(text)
		}
		settings = append(settings, "header", line)
	}
	return settings, nil
}

func requestBody(c *module.Call) (body, kind string, err error) {
	given, isSet := c.Args.Lookup("body")
	body, isText := given.(string)
	kind = map[string]string{"json": "application/json", "form-urlencoded": "application/x-www-form-urlencoded"}[c.String("body_format")]
	switch {
	case isText || !isSet:
	case c.String("body_format") == "json":
		body, err = value.JSON{ASCII: true}.Encode(given)
	case c.String("body_format") == "form-urlencoded":
		body, err = formBody(given)
	default:
		err = errors.New("a body that is not text needs body_format json or form-urlencoded")
	}
	return body, kind, err
}

func formBody(given any) (string, error) {
	pairs, isList := value.Items(given)
	if fields, isDict := given.(*value.Dict); isDict {
		for name, text := range fields.All() {
			pairs = append(pairs, value.Tuple{name, text})
		}
	} else if !isList {
		pairs = []any{given}
	}
	var encoded []string
	for _, pair := range pairs {
		both, _ := value.Items(pair)
		if len(both) != 2 {
			return "", errors.New("a form is a dict, or a list of pairs")
		}
		texts, isList := value.Items(both[1])
		if !isList && both[1] != nil {
			texts = both[1:]
		}
		for _, text := range texts {
			encoded = append(encoded, url.QueryEscape(value.Str(both[0]))+"="+url.QueryEscape(value.Str(text)))
		}
	}
	return strings.Join(encoded, "&"), nil
}
