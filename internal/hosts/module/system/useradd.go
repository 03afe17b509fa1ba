package system

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (a *account) create() error {
	a.result.Set("system", a.Bool("system")).Set("create_home", a.Bool("create_home"))
	words := slices.Concat([]string{"useradd"}, switches(a.Call, "system", "--system"),
		valued(a.Call, "uid", "--uid=", "comment", "--comment=", "home", "--home-dir=", "shell", "--shell=", "uid_min", "--key=UID_MIN=", "uid_max", "--key=UID_MAX="))
	if a.Args.Has("uid") {
		words = append(words, switches(a.Call, "non_unique", "--non-unique")...)
	}
	if group := a.String("group"); group != "" {
		words = append(words, "--gid="+group)
	} else if a.group(a.name) != nil {
		words = append(words, "--no-user-group")
	}
	if groups := trimmed(a.Call, "groups"); groups != nil {
		words = append(words, "--groups="+strings.Join(groups, ","))
	}
	if !a.Bool("create_home") {
		return a.change(append(words, "--no-create-home")...)
	} else if home := a.String("home"); home != "" {
		// An old useradd makes only the last folder.
		if _, err := tool(a.Call, "mkdir", "-p", "--", path.Dir(path.Clean(home))); err != nil {
			return err
		}
	}
	return a.change(slices.Concat(words, []string{"--create-home"}, valued(a.Call, "skeleton", "--skel=", "umask", "--key=UMASK="))...)
}

func (a *account) modify() error {
	a.result.Set("append", a.Bool("append")).Set("move_home", a.Bool("move_home"))
	var options []string
	differs := func(name string, field int, option string) bool {
		given, isSet := a.Args.Lookup(name)
		if isSet = isSet && value.Str(given) != a.passwd[field]; isSet {
			options = append(options, option+value.Str(given))
		}
		return isSet
	}
	differs("comment", commentField, "--comment=")
	differs("shell", shellField, "--shell=")
	if differs("uid", uidField, "--uid=") {
		options = append(options, switches(a.Call, "non_unique", "--non-unique")...)
	}
	if differs("home", homeField, "--home=") {
		options = append(options, switches(a.Call, "move_home", "--move-home")...)
	}
	if name := a.String("group"); name != "" && a.group(name)[groupIDField] != a.passwd[gidField] {
		options = append(options, "--gid="+name)
	}
	if options = append(options, a.groupOptions()...); len(options) > 0 {
		if err := a.change(append([]string{"usermod"}, options...)...); err != nil {
			return err
		}
	}
	if a.hasHome || !a.Bool("create_home") {
		return nil
	} else if a.result.Set("changed", true); a.Check {
		return nil
	}
	_, err := a.Must(homeScript, a.name, cmp.Or(a.String("home"), a.passwd[homeField]), cmp.Or(a.String("skeleton"), "/etc/skel"), a.String("umask"))
	return err
}

// homeScript makes a missing home as useradd would have. usermod may have just moved one there.
const homeScript = prelude + `
[ -e "$2" ] && exit 0
_mode= _mask=022
[ -r /etc/login.defs ] && while read -r _name _value _; do
	case $_name in HOME_MODE) _mode=$_value ;; UMASK) _mask=$_value ;; esac
done </etc/login.defs
[ "$4" ] && _mode= _mask=$4
mkdir -p -- "$2" && { [ ! -d "$3" ] || cp -RP --preserve=mode -- "$3/." "$2"; } &&
	chmod -- "${_mode:-$(printf %o $((0777 & ~0$_mask)))}" "$2" && chown -hR -- "$1:" "$2"
`

func (a *account) groupOptions() []string {
	if !a.Args.Has("groups") {
		return nil
	}
	current, wanted := map[string]bool{}, map[string]bool{}
	for _, group := range a.groups {
		if slices.Contains(strings.Split(group[membersField], ","), a.name) {
			current[group[0]] = true
		}
	}
	for _, name := range trimmed(a.Call, "groups") {
		if name = a.group(name)[0]; !a.Bool("append") || !current[name] {
			wanted[name] = true
		}
	}
	if a.Bool("append") && len(wanted) == 0 || maps.Equal(current, wanted) {
		return nil
	}
	return append(switches(a.Call, "append", "--append"), "--groups="+strings.Join(slices.Sorted(maps.Keys(wanted)), ","))
}
