package system

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func waitForModule() *module.Module {
	return &module.Module{
		Names: []string{"wait_for"}, Run: runWaitFor,
		Params: []module.Param{
			{Name: "host", Default: "127.0.0.1"}, {Name: "port", Type: module.Int}, {Name: "path"}, {Name: "search_regex"}, {Name: "msg"},
			{Name: "state", Default: "started", Choices: []string{"absent", "present", "started", "stopped"}, Foreign: []string{"drained"}},
			{Name: "timeout", Type: module.Int, Default: 300}, {Name: "connect_timeout", Type: module.Int, Default: 5},
			{Name: "delay", Type: module.Int}, {Name: "sleep", Type: module.Int, Default: 1},
		},
	}
}

// portScript connects to $1 and $2 within $3 seconds, and prints what comes in $4, unless that is empty. sh itself has no sockets.
const portScript = `
if command -v bash >/dev/null && command -v timeout >/dev/null; then
	timeout "$(($3 + ${4:-0}))" bash -c 'exec 3<>"/dev/tcp/$1/$2" || exit 1; [ -z "$4" ] || timeout "$4" cat <&3 | head -c 1048576' bash "$@" || exit 1
elif [ -z "$4" ] && command -v nc >/dev/null; then
	nc -z -w "$3" "$1" "$2" || exit 1
else
	exit 99
fi
`

// probe says whether the file or the port is there, and gives its text if that is to be searched.
func probe(c *module.Call, path string, searching bool, attempt int) (there bool, text string, err error) {
	if path != "" {
		out, err := c.Try(`[ -e "$1" ] && { [ "$2" = false ] || cat <"$1"; }`, path, strconv.FormatBool(searching))
		return out.Status == 0, out.Stdout, err
	}
	patience, listening := max(1, min(c.Int("connect_timeout"), c.Int("timeout"))), ""
	if searching {
		// Most servers greet at once and then keep the connection, so the first wait is short.
		listening = strconv.Itoa(max(1, min(1<<min(attempt, 6), c.Int("timeout"))))
	}
	out, err := c.Try(portScript, c.String("host"), strconv.Itoa(c.Int("port")), strconv.Itoa(patience), listening)
	if err == nil && out.Status == 99 {
		err = notNative("waiting for a port on a host with neither bash nor nc")
	}
	return out.Status == 0, out.Stdout, err
}

func runWaitFor(c *module.Call) (*value.Dict, error) {
	path, err := c.Path("path")
	if err = errors.Join(err, plainNames(c.String("host"))); err != nil {
		return nil, err
	} else if path != "" && (c.Int("port") != 0 || c.String("state") == "stopped") {
		return nil, errors.New("a path goes with neither a port nor state=stopped")
	}
	pattern, err := pyregexp.Compile(c.String("search_regex"), pyregexp.Multiline)
	if err != nil {
		return nil, fmt.Errorf("search_regex: %w", err)
	} else if c.Check {
		return skipped("remote module (wait_for) does not support check mode"), nil
	}
	start, seconds := time.Now(), func(name string) time.Duration { return time.Duration(c.Int(name)) * time.Second }
	result := value.NewDict("changed", false, "state", c.String("state"), "port", c.Args.Get("port"), "search_regex", c.Args.Get("search_regex"),
		"match_groups", &value.List{}, "match_groupdict", value.NewDict(), "path", c.Args.Get("path"))
	if path == "" && c.Int("port") == 0 {
		err := pause(c, seconds("delay")+seconds("timeout"))
		return result.Set("elapsed", int(time.Since(start).Seconds())), err
	}
	wanted := c.String("state") == "started" || c.String("state") == "present"
	searching := wanted && c.String("search_regex") != ""
	for attempt, wait := 0, seconds("delay"); ; attempt, wait = attempt+1, seconds("sleep") {
		if err := pause(c, wait); err != nil {
			return nil, err
		}
		there, text, err := probe(c, path, searching, attempt)
		if err == nil && there && searching {
			there, err = noteMatch(result, pattern, text)
		}
		elapsed := int(time.Since(start).Seconds())
		switch {
		case err != nil:
			return nil, err
		case there && wanted && path != "":
			kind, err := c.Must(pathsScript, path)
			return result.Set("elapsed", elapsed).Set("state", map[bool]string{true: "directory", false: "file"}[kind == "d\n"]), err
		case there == wanted:
			return result.Set("elapsed", elapsed), nil
		case elapsed >= c.Int("timeout"):
			return value.NewDict("changed", false, "elapsed", elapsed), errors.New(cmp.Or(c.String("msg"), timeoutMessage(c, path, wanted)))
		}
	}
}

func noteMatch(result *value.Dict, pattern *pyregexp.Regexp, text string) (bool, error) {
	match, err := pattern.Search(text)
	if match == nil {
		return false, err
	}
	group := func(key any) any {
		if text, matched := match.Group(key); matched {
			return text
		}
		return nil
	}
	groups, named := &value.List{}, value.NewDict()
	for i := range pattern.Groups {
		groups.Items = append(groups.Items, group(i+1))
	}
	for _, name := range slices.Sorted(maps.Keys(pattern.Names)) {
		named.Set(name, group(name))
	}
	result.Set("match_groups", groups).Set("match_groupdict", named)
	return true, nil
}

func timeoutMessage(c *module.Call, path string, wanted bool) string {
	what := cmp.Or(path, fmt.Sprintf("%s:%d", c.String("host"), c.Int("port")))
	switch {
	case !wanted && path != "":
		what += " to be absent."
	case !wanted:
		what += " to stop."
	case c.String("search_regex") != "":
		what = "search string " + c.String("search_regex") + " in " + what
	case path != "":
		what = "file " + what
	}
	return "Timeout when waiting for " + what
}
