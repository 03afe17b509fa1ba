package system

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var errNoShadow = errors.New("the user's entry in /etc/shadow cannot be read, which takes root")

func (a *account) setPassword(isNew bool) error {
	if !a.Args.Has("password") && !a.Args.Has("password_lock") {
		return nil
	} else if a.shadow == nil {
		return errNoShadow
	}
	hash, given := a.shadow[hashField], a.String("password")
	// A lock on the same hash stays, but one that is asked for is never missed.
	differs := strings.TrimLeft(given, "!") != strings.TrimLeft(hash, "!") || strings.HasPrefix(given, "!") && !strings.HasPrefix(hash, "!") && !a.Args.Has("password_lock")
	if a.Args.Has("password") && (isNew || differs && a.String("update_password") == "always") {
		return a.writeHash(given)
	}
	switch locked := strings.HasPrefix(hash, "!"); {
	case a.Bool("password_lock") && !locked:
		return a.change("usermod", "--lock")
	// Unlocking an account that has no password would let anyone in.
	case a.Args.Get("password_lock") == false && locked && strings.TrimLeft(hash, "!") != "":
		return a.change("usermod", "--unlock")
	}
	return nil
}

// writeHash uses chpasswd, since usermod would have the hash on its command line.
func (a *account) writeHash(hash string) error {
	if !strings.HasPrefix(hash, "$") && strings.Trim(hash, "!*") != "" && !strings.HasPrefix(hash, "!") && len(hash) != 13 {
		a.Warn("The password of " + a.name + " does not look like a hash, so nobody can log in with it.")
	}
	if a.Bool("password_lock") && !strings.HasPrefix(hash, "!") {
		hash = "!" + hash
	}
	if !a.Check {
		if out, err := feed(a.Call, a.name+":"+hash+"\n", prelude+"exec chpasswd --encrypted"); err != nil {
			return err
		} else if out.Status != 0 {
			return complaint("chpasswd", out)
		}
	}
	a.result.Set("changed", true)
	return nil
}

func (a *account) setAgeing() error {
	var options []string
	for _, limit := range []struct {
		name, option string
		field        int
	}{
		{"password_expire_min", "--mindays=", minField}, {"password_expire_max", "--maxdays=", maxField}, {"password_expire_warn", "--warndays=", warnField},
		{"password_expire_account_disable", "--inactive=", inactiveField}, {"expires", "--expiredate=", expiresField},
	} {
		days := strconv.Itoa(max(a.Int(limit.name), -1))
		if limit.name == "expires" {
			days = cmp.Or(a.expires, "-1")
		}
		if !a.Args.Has(limit.name) {
			continue
		}
		if a.shadow == nil {
			return errNoShadow
		} else if days != cmp.Or(a.shadow[limit.field], "-1") {
			options = append(options, limit.option+days)
		}
	}
	if options == nil {
		return nil
	}
	return a.change(append([]string{"chage"}, options...)...)
}

// asUserFunction runs a command as a user, so that root follows no link that the user has made in a folder of their own.
const asUserFunction = `
as_user() {
	_user=$1; shift
	if [ "$(id -un)" = "$_user" ]; then "$@"; else runuser -u "$_user" -- "$@"; fi
}
`

// keyScript prints whether it makes a key, and then the fingerprint and the public key, if there are any.
const keyScript = prelude + asUserFunction + `
_name=$1 _file=$2 _force=$3 _check=$4 _comment=${5:-ansible-generated on $(uname -n)}; shift 5
if [ ! -e "$_file" ] && [ ! -e "$_file.pub" ] || [ "$_force" = True ]; then
	printf made
	[ "$_check" = True ] && exit
	[ -d "${_file%/*}" ] || as_user "$_name" mkdir -m 700 -- "${_file%/*}" || exit
	as_user "$_name" rm -f -- "$_file" "$_file.pub" && as_user "$_name" ssh-keygen -q -N '' -C "$_comment" -f "$_file" "$@" >&2 || exit
fi
printf '\036'; as_user "$_name" ssh-keygen -l -f "$_file"
printf '\036'; as_user "$_name" cat -- "$_file.pub"
exit 0
`

func (a *account) generateKey() error {
	if !a.Bool("generate_ssh_key") {
		return nil
	}
	file := cmp.Or(a.String("ssh_key_file"), ".ssh/id_"+a.String("ssh_key_type"))
	if !path.IsAbs(file) {
		file = path.Join(a.passwd[homeField], file)
	}
	args := []string{a.name, file, value.Str(a.Bool("force")), value.Str(a.Check), a.String("ssh_key_comment"), "-t", a.String("ssh_key_type")}
	if a.Int("ssh_key_bits") > 0 {
		args = append(args, "-b", strconv.Itoa(a.Int("ssh_key_bits")))
	}
	output, err := a.Must(keyScript, args...)
	if err != nil {
		return err
	}
	part := parts(output, 3)
	if part[0] != "" {
		a.result.Set("changed", true)
	}
	a.result.Set("ssh_key_file", file).Set("ssh_fingerprint", strings.TrimSpace(part[1])).Set("ssh_public_key", strings.TrimSpace(part[2]))
	return nil
}
