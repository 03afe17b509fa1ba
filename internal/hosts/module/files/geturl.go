package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func getURLModule() *module.Module {
	return &module.Module{Names: []string{"get_url"}, Run: runGetURL, Params: owning([]module.Param{
		{Name: "url", Required: true}, {Name: "dest", Required: true}, {Name: "checksum"}, {Name: "tmp_dest"},
		{Name: "url_username username"}, {Name: "url_password password", Secret: true}, {Name: "client_cert"}, {Name: "client_key"},
		{Name: "headers", Type: module.Dict}, {Name: "http_agent", Default: "ansible-httpget"}, {Name: "timeout", Type: module.Int, Default: 10},
		flag("backup", false), flag("force", false), flag("force_basic_auth", false), flag("validate_certs", true),
		flag("use_proxy", true), flag("use_netrc", true), flag("decompress", true),
	}...)}
}

// urlTask is one call of get_url.
type urlTask struct {
	c *module.Call
	*request
	// digest is empty if the task gives no checksum.
	algorithm, digest, tempFolder string
	dest                          *sight
	owner                         *settler
	result                        *value.Dict
}

func runGetURL(c *module.Call) (_ *value.Dict, err error) {
	u := &urlTask{c: c, algorithm: "sha1"}
	if u.request, err = newRequest(c, c.String("url")); err != nil {
		return nil, err
	}
	dest, err := c.Path("dest")
	if err != nil {
		return nil, err
	} else if u.tempFolder, err = c.Path("tmp_dest"); err != nil {
		return nil, err
	} else if err := u.readChecksum(); err != nil {
		return nil, err
	} else if u.dest, err = look(c, dest, thenDigest, u.algorithm); err != nil {
		return nil, err
	} else if u.owner, err = newSettler(c, ownershipOf(c), u.dest.umask); err != nil {
		return nil, err
	}
	u.result = value.NewDict("changed", false, "url", u.url.Redacted(), "dest", dest, "checksum_dest", nil, "checksum_src", nil, "elapsed", 0)
	if u.dest.target.is(kindRegular) && !c.Bool("force") && u.digest == digestOf(u.dest.extra) && u.digest != "" {
		return u.result, u.keep("file already exists")
	}
	return u.result, u.get()
}

func (u *urlTask) readChecksum() (err error) {
	given := u.c.String("checksum")
	if given == "" {
		return nil
	}
	algorithm, digest, hasBoth := strings.Cut(given, ":")
	if u.algorithm = strings.ToLower(algorithm); !hasBoth {
		return errors.New("checksum must have the form ALGORITHM:DIGEST or ALGORITHM:URL")
	} else if !slices.Contains(checksumAlgorithm().Choices, u.algorithm) {
		return fmt.Errorf("the checksum algorithm %s is %w", algorithm, module.ErrNotNative)
	} else if strings.Contains(digest, "://") {
		if digest, err = u.listedDigest(digest); err != nil {
			return err
		}
	}
	if u.digest = strings.ToLower(strings.Join(strings.Fields(digest), "")); u.digest == "" || strings.Trim(u.digest, "0123456789abcdef") != "" {
		return errors.New("the checksum is not in hexadecimal")
	}
	return nil
}

// listedDigest finds the URL's file in a list of digests, in the form of GNU's tools or of BSD's.
func (u *urlTask) listedDigest(address string) (_ string, err error) {
	r, err := newRequest(u.c, address)
	if err != nil {
		return "", err
	}
	d, err := r.send(u.c, u.tempFolder, "sha1")
	defer discard(u.c, d.scratch, &err)
	if err != nil {
		return "", err
	}
	list, _, err := Read(u.c, d.hostFile)
	text, name := strings.TrimSpace(strings.TrimPrefix(string(list), byteOrderMark)), path.Base(u.url.Path)
	if err != nil || len(strings.Fields(text)) == 1 {
		return text, err
	}
	for line := range strings.Lines(text) {
		digest, listed, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.TrimPrefix(strings.TrimLeft(listed, " *"), "./") == name {
			return digest, nil
		} else if digest, isListed := strings.CutPrefix(listed, "("+name+") = "); isListed {
			return digest, nil
		}
	}
	return "", fmt.Errorf("the list of checksums has none for %s", name)
}

// keep leaves the content as it is, and settles the ownership.
func (u *urlTask) keep(msg string) error {
	d := newChange(u.dest.path)
	changed, err := u.owner.settleOne(u.dest.target, d)
	if changed && !u.c.Check && err == nil {
		if u.dest, err = look(u.c, u.dest.path, thenNothing); err != nil {
			return err
		}
	}
	u.dest.self.describe(u.result.Set("changed", changed).Set("msg", msg).Set("diff", d.dict()))
	return err
}

func (u *urlTask) get() (err error) {
	if old := u.dest.target; old.is(kindRegular) && !u.c.Bool("force") && u.digest == "" {
		u.headers = append(u.headers, "If-Modified-Since: "+time.Unix(int64(old.mtime), 0).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	} else if u.c.Bool("force") {
		u.headers = append(u.headers, "Cache-Control: no-cache")
	}
	// Check mode needs the content only where that decides whether there is a change.
	u.headOnly = u.c.Check && (u.dest.target == nil || u.dest.target.is(kindRegular) && u.digest != "" && u.digest != digestOf(u.dest.extra))
	start := time.Now()
	d, err := u.send(u.c, u.tempFolder, u.algorithm)
	defer discard(u.c, d.scratch, &err)
	if u.result.Set("elapsed", int(time.Since(start).Seconds())).Set("status_code", nil); d.status != 0 {
		u.result.Set("status_code", d.status)
	}
	switch {
	case err != nil:
		return err
	case d.status == 304 && u.dest.target.is(kindRegular):
		return u.keep("HTTP Error 304: Not Modified")
	case d.status == 304:
		return errors.New("the server sent no content, but 304 Not Modified")
	case u.headOnly:
		u.result.Set("changed", true).Set("msg", "OK")
		return nil
	case u.digest != "" && d.digest != u.digest:
		return fmt.Errorf("the checksum for %s did not match %s; it was %s", u.dest.path, u.digest, d.digest)
	}
	return u.install(d)
}

func (u *urlTask) install(d *download) (err error) {
	if u.dest.target.is(kindFolder) || u.algorithm != "sha1" {
		if u.dest, err = lookInside(u.c, u.dest.path, d.name, thenDigest, "sha1"); err != nil {
			return err
		}
	}
	msg, old := fmt.Sprintf("%s (%d bytes)", cmp.Or(d.reason, "OK"), d.size), u.dest.target
	if u.result.Set("dest", u.dest.path).Set("checksum_src", d.sha1).Set("md5sum", d.md5).Set("msg", msg); old.is(kindRegular) {
		u.result.Set("checksum_dest", digestOf(u.dest.extra))
	}
	switch {
	case old != nil && !old.is(kindRegular):
		return notRegular(u.dest.path)
	case d.sha1 == digestOf(u.dest.extra):
		return u.keep(msg)
	case u.c.Check:
		u.result.Set("changed", true)
		return nil
	case len(u.dest.missingParents()) > 0 || strings.HasSuffix(u.dest.path, "/"):
		return fmt.Errorf("the directory for %s does not exist", u.dest.path)
	}
	written, backup, err := d.writeTo(u.owner, u.dest.path, old)
	if written.describe(u.result.Set("changed", err == nil)); backup != "" {
		u.result.Set("backup_file", backup)
	}
	return err
}
