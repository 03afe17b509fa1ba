package files

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// lookScript prints a sight's fields with a NUL after each. For a path that is no link, it starts stat alone.
// It follows a link that leads nowhere by itself, since busybox's readlink -f takes such a one from the working directory.
// Loading a locale would be a quarter of what each tool costs.
const lookScript = `export LC_ALL=C
_path=$1 _follow=
umask
if [ "$2" ] && [ -d "$1" ]; then _path=${1%/}/$2; printf i; fi
shift 2
[ -r "$_path" ] && printf r; [ -w "$_path" ] && printf w; [ -x "$_path" ] && printf x
if [ -L "$_path" ]; then
	_follow=-L
	printf '\0'; readlink -n "$_path"; printf '\0'
	_end=$_path _hops=0
	while [ ! -e "$_end" ] && [ -L "$_end" ] && [ $((_hops += 1)) -le 40 ]; do
		_next=$(readlink -n "$_end"; echo .)
		case $_next in /*) _end=${_next%.} ;; *) _end=${_end%/*}/${_next%.} ;; esac
	done
	readlink -fn "$_end" || printf %s "$_end"
	printf '\0'; $_stat "$_path" || exit; printf '\0'
elif [ -e "$_path" ]; then
	printf '\0\0\0\0'
else
	while [ "$_path" ] && [ ! -e "$_path" ]; do case $_path in */*) _path=${_path%/*} ;; *) break ;; esac; done
	[ -d "$_path/" ] && [ ! -x "$_path/" ] && printf d
	printf '\0\0\0\0\0%s' "${_path:-/}"
	exit 0
fi
`

// What a look may do next, if something is there. The result is the sight's extra.
const (
	thenNothing = `if [ -e "$_path" ]; then exec $_stat $_follow "$_path"; fi`
	thenStat    = `if [ -e "$_path" ]; then $_stat $_follow "$_path" || exit; fi; printf '\0'` + "\n"
	thenRead    = thenStat + `if [ -f "$_path" ]; then exec $_read "$_path"; fi`
	thenDigest  = thenStat + hasher + `if [ -f "$_path" ] && [ -r "$_path" ]; then hasher "$1"; exec $_hash <"$_path"; fi`
)

// maxContent is the most that is read into memory from one of a host's files.
const maxContent = 64 << 20

var errDenied = errors.New("permission denied")

// sight is all that one look tells of a path.
type sight struct {
	path string
	// self is what is at the path, and target is what that leads to. They are the same but for a link.
	self, target *entry
	// link is a link's text, and resolved is the path at the end of all links.
	link, resolved string
	// nearest is, if nothing is at the path, the closest part of it that exists.
	nearest string
	// access has r, w and x for what the task's user may do.
	access string
	umask  int
	extra  string
}

func look(c *module.Call, path, then string, args ...string) (*sight, error) {
	return lookInside(c, path, "", then, args...)
}

// lookInside looks at a name in path if that is a folder, and otherwise at path.
func lookInside(c *module.Call, path, name, then string, args ...string) (*sight, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	out, err := must(c, lookScript+then, append([]string{operand(path), name}, args...)...)
	if err != nil {
		return nil, err
	}
	fields := append(strings.SplitN(out, "\x00", 6), "")
	if len(fields) < 6 {
		return nil, fmt.Errorf("the host's answer about %s is incomplete", path)
	}
	mask, access, _ := strings.Cut(fields[0], "\n")
	umask, err := strconv.ParseInt(mask, 8, 0)
	if err != nil {
		return nil, fmt.Errorf("the host's umask is %q", mask)
	} else if strings.Contains(access, "i") {
		path = join(path, name)
	}
	if strings.Contains(access, "d") {
		return nil, fmt.Errorf("%s: %w", path, errDenied)
	}
	s := &sight{path: path, link: fields[1], resolved: cmp.Or(fields[2], path), access: access, umask: int(umask), extra: fields[5]}
	if s.target, err = parseEntry(fields[4], s.resolved); err != nil {
		return nil, err
	}
	if s.self, err = parseEntry(fields[3], path); s.link == "" {
		s.self = s.target
	}
	if s.self == nil {
		s.nearest, s.extra = s.extra, ""
	}
	return s, err
}

// parseEntry reads one record, whatever its name holds.
func parseEntry(record, path string) (*entry, error) {
	line, _, _ := strings.Cut(record, "\n")
	entries, err := parseEntries(line)
	if len(entries) == 0 {
		return nil, err
	}
	entries[0].path = path
	return entries[0], nil
}

// from takes a relative path from a folder.
func from(folder, path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return join(folder, path)
}

// at returns the target if follow is set, and otherwise what is at the path itself.
func (s *sight) at(follow bool) *entry {
	if follow {
		return s.target
	}
	return s.self
}

// missingFolders lists those that have to be made for the path to be one, the outermost first.
func (s *sight) missingFolders() (folders []string) {
	if s.self != nil {
		return nil
	}
	for path := strings.TrimRight(operand(s.path), "/"); len(path) > len(s.nearest); path = parent(path) {
		folders = append([]string{path}, folders...)
	}
	return folders
}

// missingParents lists those that have to be made for the path to be a file.
func (s *sight) missingParents() []string {
	folders := s.missingFolders()
	return folders[:max(len(folders)-1, 0)]
}

// read looks at a file, and has its content as the extra.
func read(c *module.Call, path string) (*sight, error) {
	s, err := look(c, path, thenRead)
	switch {
	case err != nil || s.target == nil:
	case s.target.is(kindFolder):
		err = fmt.Errorf("%s is a directory, not a file", path)
	case !s.target.is(kindRegular):
		err = notRegular(path)
	case len(s.extra) > maxContent:
		err = fmt.Errorf("%s is larger than %d MiB, which is the most that is read", path, maxContent>>20)
	}
	return s, err
}

func notRegular(path string) error { return fmt.Errorf("%s is not a regular file", path) }
