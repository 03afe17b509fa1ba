package system

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func authorizedKeyModule() *module.Module {
	return &module.Module{
		Names: []string{"authorized_key", "ansible.posix.authorized_key"}, Run: runAuthorizedKey,
		Params: append(flags("exclusive", "follow"), presence(), module.Param{Name: "user", Required: true}, module.Param{Name: "key", Required: true},
			module.Param{Name: "path"}, module.Param{Name: "key_options"}, module.Param{Name: "comment"},
			module.Param{Name: "manage_dir", Type: module.Bool, Default: true}, module.Param{Name: "validate_certs", Type: module.Bool, Default: true}),
	}
}

// The folder is the user's, who could make a link there to have root read or give away any file. So neither script passes one.
const (
	readKeysScript = `
if [ -L "$1" ] || [ -L "$1/$2" ]; then exit 99; fi
if [ -e "$1/$2" ]; then cat <"$1/$2"; elif [ -d "$1" ]; then cd "$1"; fi
`
	writeKeysScript = prelude + `
umask 077
if [ "$4" = True ] && [ ! -e "$1" ]; then mkdir "$1" || exit; fi
_parent=$(cd -P "${1%/*}/" && pwd) && cd -P "$1" || exit
if [ "$PWD" != "${_parent%/}/${1##*/}" ] || [ -L "./$2" ]; then echo "$1 has become a link" >&2; exit 1; fi
if [ "$4" = True ]; then chown "$3" . && chmod 700 . || exit; fi
_new=$(mktemp -u ./.keys.XXXXXXXXXX) || exit
trap 'rm -f "$_new"' EXIT
set -C
cat >"$_new" && chown -h "$3" "$_new" && mv -f "$_new" "./$2" || exit
if [ -e /sys/fs/selinux/enforce ]; then restorecon . "./$2"; fi
`
)

func runAuthorizedKey(c *module.Call) (*value.Dict, error) {
	user := c.String("user")
	if err := plainNames(user); err != nil {
		return nil, err
	}
	keys, err := givenKeys(c)
	if err != nil {
		return nil, err
	}
	file, err := c.Path("path")
	if err != nil {
		return nil, err
	}
	out, err := c.Try(`if command -v getent >/dev/null; then getent passwd "$1"; else id -P "$1"; fi`, user)
	passwd := entry(out.Stdout, user, 7)
	switch {
	case err != nil:
		return nil, err
	case passwd == nil && (!c.Check || file == ""):
		return nil, fmt.Errorf("the host has no user %s", user)
	case file == "":
		file = path.Join(passwd[len(passwd)-2], ".ssh/authorized_keys")
	}
	if file = path.Clean(file); !path.IsAbs(file) {
		return nil, notNative("authorized_key with a relative path")
	}
	if out, err = c.Try(readKeysScript, path.Dir(file), path.Base(file)); err == nil && out.Status == 99 {
		return nil, notNative("authorized_key through a symbolic link")
	} else if err != nil || out.Status != 0 {
		return nil, cmp.Or(err, complaint("reading "+file, out))
	}
	before := fileLines(out.Stdout)
	after := withKeys(slices.Clone(before), keys, c.String("state") == "present", c.Bool("exclusive"))
	result := c.Args.Clone().Set("keyfile", file).Set("changed", !slices.Equal(before, after))
	if slices.Equal(before, after) {
		return result, nil
	} else if c.Diff {
		result.Set("diff", files.Diff(file, []byte(out.Stdout), []byte(joinLines(after))))
	}
	if !c.Check {
		owner := passwd[uidField] + ":" + passwd[gidField]
		if out, err = feed(c, joinLines(after), writeKeysScript, path.Dir(file), path.Base(file), owner, value.Str(c.Bool("manage_dir"))); err != nil || out.Status != 0 {
			return nil, cmp.Or(err, complaint("writing "+file, out))
		}
	}
	return result, nil
}

func keyText(c *module.Call) (string, error) {
	text := strings.TrimSpace(c.String("key"))
	if file, isFile := strings.CutPrefix(text, "file://"); isFile {
		return c.Must(`cat <"$1"`, file)
	} else if !strings.HasPrefix(text, "http://") && !strings.HasPrefix(text, "https://") {
		return text, nil
	}
	settings := curlSettings{"url", text, "location", "", "max-time", "30"}
	if !c.Bool("validate_certs") {
		settings = append(settings, "insecure", "")
	}
	answer, err := curl(c, settings, "")
	if err == nil && answer.status != http.StatusOK {
		err = fmt.Errorf("the keys could not be downloaded: %s", answer.message)
	}
	return answer.body, err
}

func givenKeys(c *module.Call) (keys []publicKey, err error) {
	if strings.ContainsAny(c.String("key_options")+c.String("comment"), "\r\n") {
		return nil, errors.New("key_options and comment cannot have a line break")
	}
	text, err := keyText(c)
	for i, line := range fileLines(text) {
		if isRemark(line) {
			continue
		}
		key, isKey := parseKey(line)
		if !isKey {
			// The line is not shown, since it may be a private key's.
			return nil, fmt.Errorf("line %d of key is not a public key", i+1)
		}
		if c.Args.Has("key_options") {
			key.options = strings.Join(splitUnquoted(c.String("key_options"), ", \t"), ",")
		}
		key.comment = cmp.Or(c.String("comment"), key.comment)
		keys = append(keys, key)
	}
	return keys, err
}
