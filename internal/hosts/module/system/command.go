package system

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func commandParams(more ...module.Param) []module.Param {
	return append(more, module.Param{Name: "cmd"}, module.Param{Name: "chdir"}, module.Param{Name: "creates"}, module.Param{Name: "removes"},
		module.Param{Name: "stdin"}, module.Param{Name: "stdin_add_newline", Type: module.Bool, Default: true},
		module.Param{Name: "strip_empty_ends", Type: module.Bool, Default: true})
}

func commandModule() *module.Module {
	return &module.Module{
		Names: []string{"command"}, FreeForm: "cmd",
		Params: commandParams(module.Param{Name: "argv", Type: module.Strings}, module.Param{Name: "expand_argument_vars", Type: module.Bool, Default: true}),
		Run: func(c *module.Call) (*value.Dict, error) {
			words, err := module.SplitWords(c.String("cmd"))
			if err != nil {
				return nil, err
			} else if len(words) > 0 && len(c.Strings("argv")) > 0 {
				return value.NewDict("changed", false, "rc", 256), errors.New("only command or argv can be given, not both")
			}
			if words = append(words, c.Strings("argv")...); len(words) == 0 {
				return noCommand()
			}
			return runProgram(c, value.NewList(words...), words)
		},
	}
}

func shellModule() *module.Module {
	return &module.Module{
		Names: []string{"shell"}, FreeForm: "cmd", Params: commandParams(module.Param{Name: "executable"}),
		Run: func(c *module.Call) (*value.Dict, error) {
			if strings.TrimSpace(c.String("cmd")) == "" {
				return noCommand()
			}
			return runProgram(c, c.String("cmd"), []string{cmp.Or(c.String("executable"), "/bin/sh"), "-c", c.String("cmd")})
		},
	}
}

func noCommand() (*value.Dict, error) {
	return value.NewDict("changed", false, "rc", 256), errors.New("no command given")
}

// programScript prints a line that says what came of the checks, and then becomes the program.
// It searches PATH itself, to tell a program that is missing from one that exits with 127.
const programScript = module.ExpandFunction + `
matches() {
	expand "$1"; _pattern=$_text IFS=
	set -- $_pattern; unset IFS
	[ -e "$1" ] || [ -L "$1" ]
}
if [ "$1" ]; then
	expand "$1"; case $_text in /*) ;; *) _text=./$_text ;; esac
	cd -P "$_text" 2>/dev/null || { echo chdir; exit; }
fi
if [ "$2" ] && matches "$2"; then printf 'creates\n%s' "$_pattern"; exit; fi
if [ "$3" ] && ! matches "$3"; then printf 'removes\n%s' "$_pattern"; exit; fi
if [ "$4" = true ]; then echo check; exit; fi
_expands=$5; shift 5
if [ "$_expands" = true ]; then
	for _word do shift; expand "$_word"; set -- "$@" "$_text"; done
fi
_verdict=missing
consider() {
	if [ -f "$1" ] && [ -x "$1" ]; then _verdict=ran _program=$1; elif [ -e "$1" ]; then _verdict=denied; fi
}
case $1 in
/*) consider "$1" ;;
*/*) consider "./$1" ;;
*)
	_rest=$PATH:
	while [ "$_rest" ] && [ $_verdict != ran ]; do _text=${_rest%%:*} _rest=${_rest#*:}; consider "${_text:-.}/$1"; done ;;
esac
echo $_verdict
[ $_verdict = ran ] || exit
case $1 in -*) shift; set -- "$_program" "$@" ;; esac
exec "$@"
`

func runProgram(c *module.Call, shown any, words []string) (*value.Dict, error) {
	input := c.String("stdin")
	if input != "" && c.Bool("stdin_add_newline") {
		input += "\n"
	}
	guards := []string{c.String("chdir"), c.String("creates"), c.String("removes"), strconv.FormatBool(c.Check), strconv.FormatBool(c.Bool("expand_argument_vars"))}
	start := time.Now()
	out, err := feed(c, input, programScript, append(guards, words...)...)
	if err != nil {
		return nil, err
	}
	verdict, text, _ := strings.Cut(out.Stdout, "\n")
	result := value.NewDict("changed", false, "cmd", shown, "rc", 0, "stdout", "", "stderr", "", "start", nil, "end", nil, "delta", nil, "msg", "")
	switch verdict {
	case "ran":
		out.Stdout = text
		return ranProgram(c, result, out, start)
	case "creates", "removes":
		reason := map[string]string{"creates": "exists", "removes": "does not exist"}[verdict]
		tense := map[bool]string{true: "Would", false: "Did"}[c.Check]
		return result.Set("stdout", "skipped, since "+text+" "+reason).Set("msg", fmt.Sprintf("%s not run command since '%s' %s", tense, text, reason)), nil
	case "check":
		if c.String("creates") == "" && c.String("removes") == "" {
			result.Set("skipped", true)
		}
		return result.Set("changed", !result.Has("skipped")).Set("msg", "Command would have run if not in check mode"), nil
	case "chdir":
		return result.Set("rc", nil), fmt.Errorf("the folder %s cannot be entered", c.String("chdir"))
	case "missing":
		return notStarted(2, words, "No such file or directory")
	case "denied":
		return notStarted(13, words, "Permission denied")
	}
	return nil, complaint("the shell", out)
}

func notStarted(errno int, words []string, reason string) (*value.Dict, error) {
	return value.NewDict("changed", false, "cmd", strings.Join(words, " "), "rc", errno, "stdout", "", "stderr", ""), fmt.Errorf("cannot run %s: %s", words[0], reason)
}

func ranProgram(c *module.Call, result *value.Dict, out shell.Output, start time.Time) (*value.Dict, error) {
	const layout = "2006-01-02 15:04:05.000000"
	took := time.Since(start)
	if c.Bool("strip_empty_ends") {
		out.Stdout, out.Stderr = strings.TrimRight(out.Stdout, "\r\n"), strings.TrimRight(out.Stderr, "\r\n")
	}
	result.Set("start", start.Format(layout)).Set("end", start.Add(took).Format(layout))
	result.Set("delta", strconv.Itoa(int(took.Hours()))+time.Time{}.Add(took).Format(":04:05.000000"))
	return finished(result, out)
}

// finished completes the result of a program that the playbook named.
func finished(result *value.Dict, out shell.Output) (*value.Dict, error) {
	result.Set("changed", true).Set("rc", out.Status).Set("stdout", out.Stdout).Set("stderr", out.Stderr)
	if out.Status != 0 {
		return result, errors.New("non-zero return code")
	}
	return result, nil
}
