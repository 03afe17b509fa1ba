package files

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// request is what curl or wget is told. All of it reaches them in files, since any of it may be secret.
type request struct {
	url     *url.URL
	headers []string
	// headOnly asks for no content.
	headOnly bool
}

func newRequest(c *module.Call, address string) (*request, error) {
	parsed, err := url.Parse(strings.ReplaceAll(address, " ", "%20"))
	if err != nil || !slices.Contains([]string{"http", "https", "ftp", "file"}, parsed.Scheme) {
		return nil, errors.New("the URL must be a valid one that starts with http://, https://, ftp:// or file://")
	}
	r := &request{url: parsed}
	headers, _ := c.Args.Get("headers").(*value.Dict)
	for name, text := range headers.All() {
		r.headers = append(r.headers, value.Str(name)+": "+value.Str(text))
	}
	return r, nil
}

// setting has the names that curl's and wget's configurations give it. An empty one does not apply to that program.
type setting struct{ curl, wget, text string }

func (r *request) settings(c *module.Call) (all []setting, err error) {
	add := func(applies bool, settings ...setting) {
		if applies {
			all = append(all, settings...)
		}
	}
	off := func(name string) bool { return c.Args.Get(name) == false }
	seconds, user, password := "10", c.String("url_username"), c.String("url_password")
	if c.Args.Has("timeout") {
		seconds = strconv.Itoa(c.Int("timeout"))
	}
	add(true, setting{"url", "", r.url.String()}, setting{"connect-timeout", "timeout", seconds}, setting{"speed-time", "", seconds})
	add(c.String("http_agent") != "", setting{"user-agent", "user_agent", c.String("http_agent")})
	for _, header := range r.headers {
		add(true, setting{"header", "header", header})
	}
	add(user != "", setting{"user", "", user + ":" + password}, setting{"", "user", user}, setting{"", "password", password})
	add(user != "" && !c.Bool("force_basic_auth"), setting{curl: "anyauth"})
	add(c.Bool("force_basic_auth"), setting{"", "auth_no_challenge", "on"})
	add(off("validate_certs"), setting{curl: "insecure"}, setting{"", "check_certificate", "off"})
	add(off("use_proxy"), setting{"noproxy", "", "*"}, setting{"", "use_proxy", "off"})
	add(off("use_netrc"), setting{"", "netrc", "off"})
	add(!off("use_netrc"), setting{curl: "netrc-optional"})
	// Nothing is asked to be compressed, but what comes so anyway is unpacked.
	add(!off("decompress"), setting{curl: "compressed"}, setting{"header", "", "Accept-Encoding: identity"})
	add(r.headOnly, setting{curl: "head"}, setting{"", "method", "HEAD"})
	for _, names := range [][3]string{{"client_cert", "cert", "certificate"}, {"client_key", "key", "private_key"}} {
		file, err := c.Path(names[0])
		if add(file != "", setting{names[1], names[2], operand(file)}); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// configuration has a line for each setting, marked with the program that it is for, and one for wget's URL.
func (r *request) configuration(c *module.Call) (string, error) {
	settings, err := r.settings(c)
	text := "u" + r.url.String() + "\n"
	for _, s := range settings {
		if strings.ContainsAny(s.text, "\r\n\x00") {
			return "", errors.New("a header, a user's name or a password cannot hold a line break")
		}
		if s.curl != "" && s.text == "" {
			text += "c" + s.curl + "\n"
		} else if s.curl != "" {
			text += fmt.Sprintf("c%s = \"%s\"\n", s.curl, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s.text))
		}
		if s.wget != "" {
			text += "w" + s.wget + " = " + s.text + "\n"
		}
	}
	return text, err
}
