package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// backupFunction copies a file to a name that is free, and prints that. The shell's process id alone would repeat within a second.
const backupFunction = `backup() {
	_number=$$ _when=$(date +%Y-%m-%d@%H:%M:%S)
	while [ -e "$1.$_number.$_when~" ] || [ -L "$1.$_number.$_when~" ]; do _number=$((_number + 1)); done
	cp -p "$1" "$1.$_number.$_when~" && printf %s ".$_number.$_when~"
}
`

// invalidStatus is writeScript's when the validating command fails. That command's own status ends what is printed.
const invalidStatus = 97

// The old owner is kept as far as the user may keep it. One that is asked for has to be set.
const writeScript = backupFunction + `dest=$1 temp=$2 source=$3 size=$4 old=$5 ids=$6 perm=$7 keep=$8; shift 8
trap 'rm -f "$temp"' EXIT
trap 'exit 1' HUP INT TERM PIPE
if [ "$source" ]; then exec <"$source"; fi
(umask 077; set -C; exec cat >"$temp") || exit 1
[ "$(($(wc -c <"$temp")))" = "$size" ] || { echo "the new content of $dest is not whole" >&2; exit 1; }
if [ "$old" ]; then chown -h "$old" "$temp" 2>/dev/null || chown -h ":${old#*:}" "$temp" 2>/dev/null; fi
if [ "$ids" ]; then chown -h "$ids" "$temp" || exit 1; fi
chmod "$perm" "$temp" || exit 1
if [ $# -gt 0 ]; then
	said=$(exec "$@" </dev/null) || { printf '%s\0%s' "$said" $?; exit 97; }
fi
if [ "$keep" ] && [ -f "$dest" ]; then backup "$dest" || exit 1; fi
if [ -e /sys/fs/selinux/enforce ] && [ "$old" ]; then chcon --reference="$dest" "$temp" 2>/dev/null; fi
if [ -d "$dest" ]; then echo "$dest is a directory" >&2; exit 1; fi
mv -f "$temp" "$dest" || exit 1
trap - EXIT
if [ -e /sys/fs/selinux/enforce ] && [ -z "$old" ]; then restorecon "$dest" >/dev/null 2>&1; fi
printf '\0'; exec $_stat "$dest"`

// replacement is new content for a path, which gets there whole or not at all.
type replacement struct {
	path string
	// old is the regular file that is replaced, if there is one.
	old *entry
	// The content comes from the controller, or from hostFile.
	content  io.Reader
	hostFile string
	size     int
	validate string
	backup   bool
}

// invalid says that the validating command refused the content.
type invalid struct{ shell.Output }

func (i *invalid) Error() string {
	return fmt.Sprintf("failed to validate: rc:%d error:%s", i.Status, i.Stderr)
}

// write returns the new file and the name of the backup. It is not for check mode.
func (s *settler) write(r replacement) (_ *entry, backup string, err error) {
	before, old := &entry{kind: kindRegular, perm: 0o666 &^ s.umask, uid: -1, gid: -1}, ""
	if r.old != nil {
		before, old = r.old, fmt.Sprintf("%d:%d", r.old.uid, r.old.gid)
	}
	after, err := s.wanted(before)
	if err != nil {
		return nil, "", err
	}
	asked := &entry{uid: after.uid, gid: after.gid}
	if s.Owner != "" {
		asked.uid = -1
	}
	if s.Group != "" {
		asked.gid = -1
	}
	temp := tempBeside(r.path)
	validate, err := validation(s.c, r.validate, temp)
	if err != nil {
		return nil, "", err
	}
	command := shell.Command{Script: writeScript, Args: append([]string{
		operand(r.path), temp, operand(r.hostFile), strconv.Itoa(r.size), old, ids(asked, after), permOperand(after.perm), when(r.backup),
	}, validate...)}
	if r.hostFile == "" && r.size > 0 {
		command.Stdin, command.StdinSize = r.content, int64(r.size)
	}
	out, err := try(s.c, command)
	first, second, _ := strings.Cut(out.Stdout, "\x00")
	switch {
	case err != nil:
		return nil, "", err
	case out.Status == invalidStatus:
		out.Stdout = first
		out.Status, err = strconv.Atoi(second)
		return nil, "", errors.Join(&invalid{out}, err)
	case out.Status != 0:
		return nil, "", fmt.Errorf("%s could not be written: %w", r.path, complaint(out))
	case first != "":
		backup = r.path + first
	}
	written, err := parseEntry(second, r.path)
	return written, backup, err
}

// tempBeside is hidden from the patterns of conf.d folders, and keeps the extension for validators that go by it.
func tempBeside(file string) string {
	extension := path.Ext(file)
	if len(extension) > 16 {
		extension = ""
	}
	return operand(join(parent(file), ".cairn-"+rand.Text()+extension))
}

// when is a script's argument that is empty for false.
func when(on bool) string {
	if on {
		return "yes"
	}
	return ""
}

// validation splits the command before the path goes in, so that the path stays one word.
func validation(c *module.Call, command, file string) ([]string, error) {
	if command == "" {
		return nil, nil
	} else if !strings.Contains(command, "%s") {
		return nil, fmt.Errorf("validate must contain %%s: %s", command)
	}
	words, err := module.SplitWords(command)
	for i := 0; err == nil && i < len(words); i++ {
		words[i], err = c.Expand(words[i])
		words[i] = strings.NewReplacer("%%", "%", "%s", file).Replace(words[i])
	}
	return words, err
}

// explain gives a validator's words their keys in the result of copy or template.
func explain(err error) (*value.Dict, error) {
	if refusal, is := errors.AsType[*invalid](err); is {
		return value.NewDict("changed", false, "exit_status", refusal.Status, "stdout", refusal.Stdout, "stderr", refusal.Stderr), errors.New("failed to validate")
	}
	return nil, err
}
