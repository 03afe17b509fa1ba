package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// thenWalk lists all that is in a folder, with -L as its first argument to follow links, and a depth as its second.
// What find cannot read goes after a NUL. A link that leads nowhere is listed as itself.
const thenWalk = thenStat + `[ -d "$_path" ] || exit 0
exec 3>&1
problems=$(exec 2>&1 >&3; cd -P "$_path" || exit
	if [ -z "$1" ]; then exec find . -mindepth 1 ${2:+-maxdepth "$2"} -exec $_stat {} +; fi
	exec find -L . -mindepth 1 ${2:+-maxdepth "$2"} -type l -exec $_stat {} + -o -exec $_stat -L {} +)
printf '\0%s' "$problems"`

// tree is a folder and what is in it.
type tree struct {
	*sight
	// entries have paths that start with the folder's.
	entries []*entry
	// problems says what could not be read.
	problems string
}

// walk goes to any depth for 0.
func walk(c *module.Call, path string, follow bool, depth int) (*tree, error) {
	args := []string{when(follow), ""}
	if depth > 0 {
		args[1] = strconv.Itoa(depth)
	}
	s, err := look(c, path, thenWalk, args...)
	if err != nil {
		return nil, err
	}
	listing, problems, _ := strings.Cut(s.extra, "\x00")
	entries, err := parseEntries(listing)
	for _, e := range entries {
		e.path, e.followed = join(path, strings.TrimPrefix(e.path, "./")), follow && !e.is(kindLink)
	}
	return &tree{s, entries, problems}, err
}

// surveyScript prints an entry for each path that exists, and a digest for each regular file that can be read.
// The positional parameters are the shell's only list, so it goes through them to leave out the others.
const surveyScript = hasher + `hasher "$1"; shift
for path; do shift; if [ -L "$path" ] || [ -e "$path" ]; then set -- "$@" "$path"; fi; done
[ $# = 0 ] || $_stat "$@" || exit
for path; do
	shift
	if [ -L "$path" ]; then printf '\0%s\0' "$path"; readlink -n "$path"
	elif [ -f "$path" ] && [ -r "$path" ]; then set -- "$@" "$path"; printf '\0%s\0' "$path"; fi
done
printf '\0'
[ $# = 0 ] || exec $_hash "$@"`

// surveyed is an entry with the digest of a file, or the text of a link.
type surveyed struct {
	*entry
	content string
}

// survey looks at many paths in few round trips, without following links. Those that do not exist have a nil entry.
func survey(c *module.Call, algorithm string, paths []string) (map[string]surveyed, error) {
	found := map[string]surveyed{}
	for batch := range slices.Chunk(paths, batchSize) {
		args, given := []string{algorithm}, map[string]string{}
		for _, path := range batch {
			args, given[operand(path)] = append(args, operand(path)), path
		}
		out, err := must(c, surveyScript, args...)
		if err != nil {
			return nil, err
		}
		fields := strings.Split(out, "\x00")
		entries, err := parseEntries(fields[0])
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			e.path = given[e.path]
			found[e.path] = surveyed{entry: e}
		}
		// GNU's tools escape a newline in a name. Under others, the rest of such a name is a line with no digest.
		digests := slices.DeleteFunc(strings.Split(fields[len(fields)-1], "\n"), func(line string) bool {
			return len(digestOf(line)) < 32 || strings.Trim(digestOf(line), "0123456789abcdef") != ""
		})
		for pair := range slices.Chunk(fields[1:max(len(fields)-1, 1)], 2) {
			one := found[given[pair[0]]]
			if one.content = pair[1]; one.content == "" && len(digests) > 0 {
				one.content, digests = digestOf(digests[0]), digests[1:]
			}
			found[given[pair[0]]] = one
		}
	}
	return found, nil
}
