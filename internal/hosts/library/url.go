package library

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func urlFilters() table {
	return table{
		"urlencode": define("", urlEncode),
		"urldecode": define("", func(c *call) any {
			decoded := percentEscape().ReplaceAllStringFunc(strings.ReplaceAll(c.inputText(), "+", " "), func(escape string) string {
				return must(url.PathUnescape(escape))
			})
			return string([]rune(decoded)) // Bytes that are not UTF-8 become U+FFFD.
		}),
		"urlsplit": define("query?", func(c *call) any {
			parts := splitURL(c.inputText())
			if c.text("query", "") == "" {
				return parts
			}
			return parts.Get(c.choice("query", mapped(parts.Keys(), value.Str)...))
		}),
	}
}

func urlTests() table {
	test := func(parameters string, holds func(parts *value.Dict) bool) jinja.Func {
		return define(parameters, func(c *call) any {
			parts, err := parseURL(c.input)
			return err == nil && holds(parts) && (!c.flag("schemes", false) || isIn(parts.Get("scheme"), c.get("schemes")))
		})
	}
	return table{
		"uri": test("schemes?", func(*value.Dict) bool { return true }),
		"url": test("schemes?", func(parts *value.Dict) bool { return parts.Get("netloc") != "" || parts.Get("scheme") == "file" }),
		"urn": test("", func(parts *value.Dict) bool { return parts.Get("scheme") == "urn" }),
	}
}

var (
	percentEscape = pattern(`%[[:xdigit:]]{2}`)
	// This is the form in appendix B of RFC 3986, which takes much that net/url refuses.
	urlForm  = pattern(`^(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$`)
	hostForm = pattern(`^(?:\[([^\]]*)\]|([^:\[\]]*))(?::(.*))?$`)
)

func urlEncode(c *call) any {
	if isScalar(c.input) {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(c.str()))
	}
	fields := c.items()
	if isDict(c.input) {
		fields = pairs(c.input)
	}
	return strings.Join(mapped(fields, func(field any) string {
		pair := iterate(field)
		if len(pair) != 2 {
			fail("each item must be a name and a value")
		}
		return url.QueryEscape(value.Str(pair[0])) + "=" + url.QueryEscape(value.Str(pair[1]))
	}), "&")
}

func parseURL(v any) (parts *value.Dict, err error) {
	defer catch(&err)
	return splitURL(asText(v, "the input")), nil
}

func splitURL(address string) *value.Dict {
	address = strings.TrimLeftFunc(address, func(r rune) bool { return r <= ' ' })
	parts := urlForm().FindStringSubmatch(strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(address))
	location := parts[2]
	var username, password, hostname, port any
	at := strings.LastIndex(location, "@")
	if at >= 0 {
		name, secret, hasSecret := strings.Cut(location[:at], ":")
		if username = name; hasSecret {
			password = secret
		}
	}
	host := hostForm().FindStringSubmatch(location[at+1:])
	if host == nil {
		fail("the brackets of the URL's host are wrong")
	}
	if name := host[1] + host[2]; name != "" {
		zone := strings.Index(name+"%", "%")
		hostname = strings.ToLower(name[:zone]) + name[zone:]
	}
	if host[3] != "" {
		number, err := strconv.ParseUint(host[3], 10, 16)
		if port = int(number); err != nil {
			fail("the URL's port is not a number up to 65535")
		}
	}
	return value.NewDict("fragment", parts[5], "hostname", hostname, "netloc", location, "password", password,
		"path", parts[3], "port", port, "query", parts[4], "scheme", strings.ToLower(parts[1]), "username", username)
}
