package system

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// curlSettings has the names and the values of curl's options in turn. An empty value makes a switch.
type curlSettings []string

// answer is the last of a request's. Without any, its status is -1.
type answer struct {
	status        int
	message, body string
	header        http.Header
	// cookies are those of the redirects too.
	cookies      []*http.Cookie
	redirectedTo string
}

// curlScript takes $1 bytes of its input as the settings and the rest as the body, so that neither is on a command line, and neither has a limit.
const curlScript = `
command -v curl >/dev/null || exit 0
_folder=$(mktemp -d) || exit
trap 'rm -rf "$_folder"' EXIT
cat >"$_folder/input" && tail -c "+$(($1 + 1))" "$_folder/input" >"$_folder/sent" && : >"$_folder/body" || exit
_size=$1; set --
[ -s "$_folder/sent" ] && set -- --data-binary "@$_folder/sent"
head -c "$_size" "$_folder/input" | curl -q --silent --show-error --globoff --proto =http,https --proto-redir =http,https --config - \
	--dump-header "$_folder/head" --output "$_folder/body" --write-out '%{url_effective}' "$@"
printf '\036%s\036' $?; cat "$_folder/head" 2>/dev/null; printf '\036'; cat "$_folder/body"
`

// curl makes a request from the host.
func curl(c *module.Call, settings curlSettings, body string) (answer, error) {
	var config strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`)
	for pair := range slices.Chunk(settings, 2) {
		if strings.ContainsAny(pair[1], "\r\n\x00") {
			return answer{}, fmt.Errorf("the request's %s has a line break", pair[0])
		} else if config.WriteString(pair[0]); pair[1] != "" {
			config.WriteString(` = "` + quote.Replace(pair[1]) + `"`)
		}
		config.WriteString("\n")
	}
	out, err := feed(c, config.String()+body, curlScript, strconv.Itoa(config.Len()))
	part := parts(out.Stdout, 4)
	switch {
	case err != nil:
		return answer{}, err
	case out.Status != 0:
		return answer{}, complaint("the request", out)
	case out.Stdout == "":
		return answer{}, notNative("a request from a host without curl")
	case part[1] != "0":
		return answer{status: -1, message: "Request failed: " + strings.TrimSpace(out.Stderr)}, nil
	}
	return parseAnswer(part[0], part[2], part[3])
}

// parseAnswer skips the heads of proxies, redirects and challenges.
func parseAnswer(address, heads, body string) (answer, error) {
	last := max(0, strings.LastIndex("\n"+heads, "\nHTTP/"))
	reader := textproto.NewReader(bufio.NewReader(strings.NewReader(heads[last:] + "\r\n")))
	line, _ := reader.ReadLine() // What is missing has no status.
	words := append(strings.SplitN(line, " ", 3), "", "")
	status, err := strconv.Atoi(words[1])
	header, headerErr := reader.ReadMIMEHeader()
	if err != nil || headerErr != nil {
		return answer{}, errors.New("the server's answer is not HTTP")
	}
	message := fmt.Sprintf("HTTP Error %d: %s", status, cmp.Or(words[2], http.StatusText(status)))
	if status < http.StatusMultipleChoices {
		message = fmt.Sprintf("OK (%s bytes)", cmp.Or(header.Get("Content-Length"), "unknown"))
	}
	a := answer{status: status, message: message, body: body, header: http.Header(header)}
	if strings.Contains(strings.ToLower(heads[:last]), "\nlocation:") {
		a.redirectedTo = address
	}
	for _, line := range fileLines(heads) {
		if name, text, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Set-Cookie") {
			if cookie, err := http.ParseSetCookie(text); err == nil {
				a.cookies = append(a.cookies, cookie)
			}
		}
	}
	return a, nil
}
