package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
)

// scratchScript makes the private folder $scratch in $1, or else where large files fit, and removes it on exit.
const scratchScript = `scratch=${1:-${TMPDIR:-/var/tmp}}
[ "$1" ] || [ -w "$scratch" ] || scratch=/tmp
case $scratch in /*) ;; *) scratch=$PWD/$scratch ;; esac
scratch=$scratch/cairn-$2; shift 2
mkdir -m 700 "$scratch" || exit 1
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM PIPE
`

// discard removes a scratch folder, in which an archive may have made folders that are not writable.
func discard(c *module.Call, scratch string, err *error) {
	if scratch != "" {
		_, failure := must(c, `rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; }`, scratch)
		*err = errors.Join(*err, failure)
	}
}

// noDownloaderStatus is downloadScript's for a host without a fit program. Busybox's wget is none: it checks no certificate.
const noDownloaderStatus = 96

const downloadScript = hasher + scratchScript + `export LC_ALL=C
if command -v curl >/dev/null; then
	sed -n 's/^c//p' | curl -q -K - -sS -g -L --proto-redir =http,https,ftp -D "$scratch/headers" -o "$scratch/body"
elif wget --version 2>/dev/null | grep -q 'GNU Wget 1'; then
	cat >"$scratch/all"; sed -n 's/^w//p' "$scratch/all" >"$scratch/config"
	sed -n 's/^u//p' "$scratch/all" | wget --config="$scratch/config" --no-hsts -q -S -t 1 -O "$scratch/body" -i - 2>"$scratch/headers"
else
	exit 96
fi
printf '%s\0' $?; cat "$scratch/headers" 2>/dev/null; printf '\0%s\0' "$scratch"
rm -f "$scratch/all" "$scratch/config"; true >>"$scratch/body"
wc -c <"$scratch/body"
for algorithm; do printf '\0'; hasher "$algorithm"; $_hash <"$scratch/body" || exit 1; done
trap - EXIT`

// download is a response, whose body is in a scratch folder that the caller discards.
type download struct {
	source
	scratch string
	// status is 0 for a protocol that has none.
	status int
	reason string
	// digest is by the algorithm that was asked for.
	digest string
}

// send also returns the download with an error, as far as there is one.
func (r *request) send(c *module.Call, tempFolder, algorithm string) (*download, error) {
	d := &download{}
	config, err := r.configuration(c)
	if err != nil {
		return d, err
	}
	out, err := try(c, shell.Command{
		Script: downloadScript, Args: []string{tempFolder, rand.Text(), "sha1", "md5", algorithm},
		Stdin: strings.NewReader(config), StdinSize: int64(len(config)),
	})
	fields := strings.Split(out.Stdout, "\x00")
	switch {
	case err != nil:
		return d, err
	case out.Status == noDownloaderStatus:
		return d, fmt.Errorf("downloading on a host with neither curl nor GNU wget is %w", module.ErrNotNative)
	case out.Status != 0 || len(fields) != 7:
		return d, complaint(out)
	}
	d.scratch, d.hostFile = fields[2], fields[2]+"/body"
	d.sha1, d.md5, d.digest = digestOf(fields[4]), digestOf(fields[5]), digestOf(fields[6])
	d.readHeaders(r.url, fields[1])
	switch {
	case d.status == 304:
	case d.status >= 300:
		return d, fmt.Errorf("Request failed: HTTP Error %d: %s", d.status, d.reason) //nolint:staticcheck // Playbooks match on these words.
	case fields[0] != "0":
		d.status = -1
		return d, fmt.Errorf("Request failed with the download's status %s. %s", fields[0], strings.TrimSpace(out.Stderr)) //nolint:staticcheck // As above.
	}
	d.size, err = strconv.Atoi(strings.TrimSpace(fields[3]))
	return d, err
}

// readHeaders goes through the responses, of which redirects make several, for the last one's status and file name.
func (d *download) readHeaders(address *url.URL, headers string) {
	var offered string
	for line := range strings.Lines(headers) {
		line = strings.TrimSpace(line)
		name, text, _ := strings.Cut(line, ":")
		if words := strings.SplitN(line+" ", " ", 3); strings.HasPrefix(line, "HTTP/") && len(words) == 3 {
			d.status, _ = strconv.Atoi(words[1]) // What is no number is no status.
			d.reason, offered = strings.TrimSpace(words[2]), ""
		} else if next, err := address.Parse(strings.TrimSpace(text)); err == nil && strings.EqualFold(name, "Location") {
			address = next
		} else if _, params, err := mime.ParseMediaType(text); err == nil && strings.EqualFold(name, "Content-Disposition") {
			offered = params["filename"]
		}
	}
	// The server chooses a name, and never a folder.
	d.name = "index.html"
	for _, candidate := range []string{address.Path, offered} {
		if _, name := path.Split(candidate); name != "" && name != "." && name != ".." {
			d.name = name
		}
	}
}
