package system

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func userModule() *module.Module {
	m := &module.Module{
		Names: []string{"user"}, Run: runUser,
		Params: append(flags("append", "system", "non_unique", "move_home", "force", "remove", "password_lock", "generate_ssh_key"),
			module.Param{Name: "name user", Required: true}, presence(), module.Param{Name: "groups", Type: module.Strings},
			module.Param{Name: "create_home createhome", Type: module.Bool, Default: true}, module.Param{Name: "password", Secret: true},
			module.Param{Name: "update_password", Default: "always", Choices: []string{"always", "on_create"}}, module.Param{Name: "ssh_key_type", Default: "rsa"}),
	}
	for _, name := range strings.Fields("group comment home shell skeleton umask expires ssh_key_file ssh_key_comment") {
		m.Params = append(m.Params, module.Param{Name: name})
	}
	for _, name := range strings.Fields("uid uid_min uid_max ssh_key_bits password_expire_min password_expire_max password_expire_warn password_expire_account_disable") {
		m.Params = append(m.Params, module.Param{Name: name, Type: module.Int})
	}
	return m
}

// The fields of passwd, shadow and group.
const (
	uidField, gidField, commentField, homeField, shellField               = 2, 3, 4, 5, 6
	hashField, minField, maxField, warnField, inactiveField, expiresField = 1, 3, 4, 5, 6, 7
	groupIDField, membersField                                            = 2, 3
)

// account is one task, with the host's entries for the user. They are nil if it has none, or shadow cannot be read.
type account struct {
	*module.Call
	name           string
	passwd, shadow []string
	groups         [][]string
	hasHome        bool
	// expires is in days since 1970, and empty for never.
	expires string
	result  *value.Dict
}

// accountScript asks for the named groups too, since a directory service may not list all.
const accountScript = shadowTools + `
_name=$1 _home=$2; shift 2
_entry=$(getent passwd "$_name"); printf '%s\036' "$_entry"
getent shadow "$_name"; printf '\036'
getent group; getent group "$_name" "$@"; printf '\036'
_entry=${_entry%:*}
[ -e "${_home:-${_entry##*:}}" ] && printf home
exit 0
`

func (a *account) read() error {
	output, err := a.Must(accountScript, slices.Concat([]string{a.name, a.String("home"), a.String("group")}, trimmed(a.Call, "groups"))...)
	if err == nil && output == "" {
		err = notNative("user on a host without useradd")
	}
	part := parts(output, 4)
	a.passwd, a.shadow, a.hasHome, a.groups = entry(part[0], a.name, 7), entry(part[1], a.name, 8), part[3] != "", nil
	for _, line := range lines(part[2]) {
		if fields := strings.Split(line, ":"); len(fields) > membersField {
			a.groups = append(a.groups, fields)
		}
	}
	return err
}

// group finds one by its name or its ID.
func (a *account) group(name string) []string {
	if i := slices.IndexFunc(a.groups, func(group []string) bool { return group[0] == name || group[groupIDField] == name }); i >= 0 {
		return a.groups[i]
	}
	return nil
}

// change runs a tool on the user, unless in check mode.
func (a *account) change(words ...string) error {
	if !a.Check {
		out, err := ask(a.Call, append(words, "--", a.name)...)
		if err != nil {
			return err
		} else if out.Status != 0 {
			a.result.Set("rc", out.Status)
			return complaint(words[0], out)
		}
		if out.Stderr != "" {
			a.result.Set("stderr", out.Stderr)
		}
	}
	a.result.Set("changed", true)
	return nil
}

func (a *account) validate() (err error) {
	if err := plainNames(append(trimmed(a.Call, "groups"), a.name, a.String("group"))...); err != nil {
		return err
	} else if strings.ContainsAny(a.String("password"), ":\r\n") {
		return errors.New("the password must be a hash, and has a colon or a line break")
	} else if a.Bool("append") && !a.Args.Has("groups") {
		return errors.New("append needs groups")
	}
	if a.Args.Has("expires") {
		seconds, err := strconv.ParseFloat(a.String("expires"), 64)
		if err != nil {
			return errors.New("expires must be a number of seconds since 1970")
		} else if seconds >= 0 {
			a.expires = strconv.Itoa(int(seconds) / (24 * 60 * 60))
		}
	}
	for _, name := range []string{"home", "shell", "ssh_key_file"} {
		if path, err := a.Path(name); err != nil {
			return err
		} else if a.Args.Has(name) {
			a.Args.Set(name, path)
		}
	}
	return nil
}

func runUser(c *module.Call) (*value.Dict, error) {
	a := &account{Call: c, name: c.String("name"), result: value.NewDict("changed", false, "name", c.String("name"), "state", c.String("state"))}
	if err := a.validate(); err != nil {
		return nil, err
	} else if err := a.read(); err != nil {
		return nil, err
	}
	exists, present := a.passwd != nil, c.String("state") == "present"
	switch {
	case c.Check && exists != present:
		return value.NewDict("changed", true), nil
	case !present && exists:
		a.result.Set("force", c.Bool("force")).Set("remove", c.Bool("remove"))
		return a.result, a.change(append([]string{"userdel"}, switches(c, "force", "--force", "remove", "--remove")...)...)
	case !present:
		return a.result, nil
	}
	for _, name := range append(trimmed(c, "groups"), c.String("group")) {
		if name != "" && a.group(name) == nil {
			return nil, fmt.Errorf("Group %s does not exist", name) //nolint:staticcheck // Playbooks match on it.
		}
	}
	steps := []func() error{a.create, a.read}
	if exists {
		steps = []func() error{a.modify}
	}
	for _, step := range append(steps, func() error { return a.setPassword(!exists) }, a.setAgeing, a.describe, a.generateKey) {
		if err := step(); err != nil {
			return a.result, err
		}
	}
	return a.result, nil
}

func (a *account) describe() error {
	if a.result.Get("changed") == true && !a.Check {
		if err := a.read(); err != nil {
			return err
		}
	}
	if a.passwd == nil {
		return fmt.Errorf("the user %s was made, but the host does not list it", a.name)
	}
	uid, err := strconv.Atoi(a.passwd[uidField])
	gid, gidErr := strconv.Atoi(a.passwd[gidField])
	a.result.Update(value.NewDict("uid", uid, "group", gid, "comment", a.passwd[commentField], "home", a.passwd[homeField], "shell", a.passwd[shellField]))
	if a.Args.Has("groups") {
		a.result.Set("groups", strings.Join(a.Strings("groups"), ","))
	}
	if a.Args.Has("password") {
		a.result.Set("password", "NOT_LOGGING_PASSWORD")
	}
	return errors.Join(err, gidErr)
}
