package shell

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

//go:embed host.sh
var hostScript string

// runsPerFolder is how many scripts one pair of cats serves.
const runsPerFolder = 100

// level is what is known of one shell on the host.
type level struct {
	// scripts has the number of the variable that holds each, so that it is sent only once.
	scripts          map[string]int
	hasBuiltinPrintf bool
	inputs           int
}

func startLevel(ctx context.Context, l *link, timeout time.Duration) (*level, error) {
	fill := strings.NewReplacer("@TOKEN@", l.token, "@NAME@", rand.Text(), "@RUNS@", strconv.Itoa(runsPerFolder),
		"@OUT@", strings.Repeat("o m ", runsPerFolder), "@ERR@", strings.Repeat("e m ", runsPerFolder), "\r", "")
	l.send(fill.Replace(hostScript))
	status, err := l.await(ctx, markSync, 2, time.After(timeout))
	return &level{scripts: map[string]int{}, hasBuiltinPrintf: status == 0}, err
}

// check refuses what a shell cannot hold. It names no value, which may be secret.
func (c Command) check() error {
	for _, entry := range c.Environ {
		if name, _, hasValue := strings.Cut(entry, "="); !hasValue {
			return errors.New("an environment variable has no value")
		} else if !isName(name) {
			return fmt.Errorf("%q cannot be the name of an environment variable: use letters, digits and _", name)
		}
	}
	for _, texts := range [][]string{{c.Script}, c.Args, c.Environ} {
		for _, text := range texts {
			if strings.Contains(text, "\x00") {
				return errors.New("an argument or environment variable has a NUL byte, which no program can be given")
			}
		}
	}
	return nil
}

func isName(name string) bool {
	for i, r := range name {
		if r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

// request is one compound command, so a shell that gets only part of it runs none of it.
// Input is either inline, or so many streamed bytes, which are sent when the shell asks for them.
func (v *level) request(c Command, inline []byte, streamed int64) string {
	var text strings.Builder
	text.WriteString("{ _c_prepare; ")
	number, isKnown := v.scripts[c.Script]
	if !isKnown {
		number = len(v.scripts)
		v.scripts[c.Script] = number
		fmt.Fprintf(&text, "_c_script%d=%s; ", number, Quote(c.Script))
	}
	input, erase := "/dev/null", ""
	if len(inline) > 0 || streamed > 0 {
		v.inputs++
		input = fmt.Sprintf(`"$_c_folder/%d"`, v.inputs)
		erase = "true >" + input + "; "
	}
	if streamed > 0 {
		fmt.Fprintf(&text, "_c_receive %s %d; ", input, streamed)
	} else if len(inline) > 0 {
		fmt.Fprintf(&text, "printf '%s' >%s || _c_fail I; ", printfFormat(inline), input)
	}
	fmt.Fprintf(&text, `_c_begin; (exec <%s >"$_c_folder/o" 2>"$_c_folder/e" 3>&- 4>&- 5>&- 6>&-; `, input)
	if len(c.Environ) > 0 {
		fmt.Fprintf(&text, "export %s; ", Quote(c.Environ...))
	}
	fmt.Fprintf(&text, "set -- %s; eval \"$_c_script%d\"); _c_status=$?; %s_c_end $_c_status; }\n", Quote(c.Args...), number, erase)
	return text.String()
}

// Quote makes each text one word for sh.
func Quote(texts ...string) string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// printfFormat returns plain ASCII for which printf writes the data.
func printfFormat(data []byte) []byte {
	format := make([]byte, 0, len(data)*2)
	for i, b := range data {
		switch {
		case b == '%':
			format = append(format, "%%"...)
		case b == '\n' || b >= ' ' && b <= '~' && b != '\'' && b != '\\' && (i > 0 || b != '-'):
			format = append(format, b)
		default:
			format = append(format, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		}
	}
	return format
}
