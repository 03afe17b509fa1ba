package system

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func uriModule() *module.Module {
	return &module.Module{
		Names: []string{"uri"}, Run: runURI,
		Params: append(flags("return_content", "force", "force_basic_auth"), []module.Param{
			{Name: "url", Required: true}, {Name: "method", Default: "GET"}, {Name: "status_code", Type: module.Strings, Default: "200"},
			{Name: "body", Type: module.Raw, Secret: true}, {Name: "headers", Type: module.Dict, Secret: true},
			{Name: "body_format", Default: "raw", Choices: []string{"raw", "json", "form-urlencoded"}, Foreign: []string{"form-multipart"}},
			{Name: "follow_redirects", Default: "safe", Choices: []string{"all", "none", "safe", "yes", "no"}, Foreign: []string{"urllib", "urllib2"}},
			{Name: "url_username user"}, {Name: "url_password password", Secret: true}, {Name: "http_agent", Default: "ansible-httpget"},
			{Name: "timeout", Type: module.Int, Default: 30}, {Name: "validate_certs", Type: module.Bool, Default: true},
			{Name: "use_proxy", Type: module.Bool, Default: true}, {Name: "use_netrc", Type: module.Bool, Default: true},
			{Name: "ca_path"}, {Name: "client_cert"}, {Name: "client_key"}, {Name: "unix_socket"}, {Name: "creates"}, {Name: "removes"},
			{Name: "dest"}, {Name: "owner"}, {Name: "group"}, {Name: "mode", Type: module.Raw},
		}...),
	}
}

// pathsScript prints a line for each path: d for a folder, f for anything else, and - for nothing.
const pathsScript = `for _path do if [ -d "$_path" ]; then echo d; elif [ -e "$_path" ]; then echo f; else echo -; fi; done`

func runURI(c *module.Call) (*value.Dict, error) {
	if c.Check {
		return skipped("This action (uri) does not support check mode."), nil
	}
	for _, name := range []string{"creates", "removes", "dest", "ca_path", "client_cert", "client_key", "unix_socket"} {
		if path, err := c.Path(name); err != nil {
			return nil, err
		} else if path != "" {
			c.Args.Set(name, path)
		}
	}
	expected := &value.List{}
	for _, text := range trimmed(c, "status_code") {
		code, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("status_code has %q, which is no number", text)
		}
		expected.Items = append(expected.Items, code)
	}
	settings, body, err := request(c)
	if err != nil {
		return nil, err
	}
	creates, removes, dest := c.String("creates"), c.String("removes"), c.String("dest")
	if creates+removes+dest != "" {
		output, err := c.Must(pathsScript, creates, removes, dest)
		switch kinds := lines(output); {
		case err != nil:
			return nil, err
		case kinds[0] != "-":
			return value.NewDict("changed", false, "stdout", "skipped, since '"+creates+"' exists"), nil
		case kinds[1] == "-" && removes != "":
			return value.NewDict("changed", false, "stdout", "skipped, since '"+removes+"' does not exist"), nil
		case kinds[2] == "d":
			return nil, notNative("uri with a folder as dest")
		case kinds[2] == "f" && !c.Bool("force"):
			// With its own option for this, curl would drop the body of a 200 that is old.
			modified, err := c.Must(`LC_ALL=C date -u -r "$1" '+%a, %d %b %Y %H:%M:%S GMT'`, dest)
			if err != nil {
				return nil, err
			}
			settings = append(settings, "header", "If-Modified-Since: "+strings.TrimSpace(modified))
		}
	}
	start := time.Now()
	answer, err := curl(c, settings, body)
	if err != nil {
		return nil, err
	}
	result := uriResult(c, answer).Set("elapsed", int(time.Since(start).Seconds()))
	if !slices.Contains(expected.Items, any(answer.status)) {
		return result, fmt.Errorf("Status code was %d and not %s: %s", answer.status, value.Repr(expected), answer.message) //nolint:staticcheck // Playbooks match on it.
	} else if dest == "" || answer.status < 0 {
		return result, nil
	} else if result.Set("path", dest); answer.status == http.StatusNotModified {
		return result, nil
	}
	return result.Set("changed", true), files.Replace(c, dest, []byte(answer.body), files.Ownership{Owner: c.String("owner"), Group: c.String("group"), Mode: c.Args.Get("mode")})
}

func uriResult(c *module.Call, a answer) *value.Dict {
	result, cookies := value.NewDict(), value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(a.header)) {
		// A server must not decide what the executor makes of the result.
		key := strings.ToLower(strings.ReplaceAll(name, "-", "_"))
		if !strings.Contains(key, "ansible") && !slices.Contains([]string{"failed", "skipped", "unreachable", "rc", "diff", "results", "warnings", "json", "content"}, key) {
			result.Set(key, strings.Join(a.header[name], ", "))
		}
	}
	result.Update(value.NewDict("changed", false, "status", a.status, "msg", a.message, "url", c.String("url"), "redirected", a.redirectedTo != ""))
	if a.redirectedTo != "" {
		result.Set("url", a.redirectedTo)
	}
	if a.status > 0 && a.status < http.StatusMultipleChoices {
		var pairs []string
		for _, cookie := range a.cookies {
			cookies.Set(cookie.Name, cookie.Value)
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
		result.Set("cookies", cookies).Set("cookies_string", strings.Join(pairs, "; "))
	}
	if strings.EqualFold(c.String("method"), http.MethodHead) {
		a.body = ""
	}
	if c.Bool("return_content") {
		result.Set("content", a.body)
	}
	if kind, _, _ := strings.Cut(strings.ToLower(a.header.Get("Content-Type")), ";"); strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "javascript") {
		if parsed, err := value.ParseJSON([]byte(strings.TrimPrefix(a.body, "\ufeff"))); err == nil {
			result.Set("json", parsed)
		}
	}
	return result
}
