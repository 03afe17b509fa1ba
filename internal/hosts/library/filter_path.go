package library

import (
	"os"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func pathFilters() table {
	return table{
		"basename": ofPath(func(_ *call, p string) any { _, name := splitPath(p, "/"); return name }),
		"dirname":  ofPath(func(_ *call, p string) any { folder, _ := splitPath(p, "/"); return folder }),
		"splitext": ofPath(func(_ *call, p string) any {
			_, name := splitPath(p, "/")
			extension := path.Ext(strings.TrimLeft(name, "."))
			return value.Tuple{strings.TrimSuffix(p, extension), extension}
		}),
		"normpath": ofPath(func(_ *call, p string) any {
			if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
				return "/" + path.Clean(p)
			}
			return path.Clean(p)
		}),
		"path_join":  define("", joinPaths),
		"commonpath": define("", commonPath),
		"relpath":    define("start?", relativePath),
		"realpath":   ofPath(func(c *call, p string) any { return realPath(c.local(p), 0) }),
		"expanduser": ofPath((*call).expandUser),
		"expandvars": ofPath(func(c *call, p string) any {
			return environmentVariable().ReplaceAllStringFunc(p, func(written string) string {
				if set, isSet := localpath.Getenv(c.env.Environ, strings.Trim(written, "${}")); isSet {
					return set
				}
				return written
			})
		}),
		"fileglob":       ofPath(func(c *call, p string) any { return value.NewList(globFiles(c.env.Dir, p)...) }),
		"win_splitdrive": ofPath(func(_ *call, p string) any { return value.Tuple{drive(p), p[len(drive(p)):]} }),
		"win_basename":   ofPath(func(_ *call, p string) any { _, name := splitPath(p[len(drive(p)):], `\/`); return name }),
		"win_dirname":    ofPath(func(_ *call, p string) any { folder, _ := splitPath(p[len(drive(p)):], `\/`); return drive(p) + folder }),
	}
}

var (
	environmentVariable = pattern(`\$(?:\w+|\{[^}]*\})`)
	windowsDrive        = pattern(`^(?:[\\/]{2}(?:\?[\\/](?i:UNC)[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)`)
)

func ofPath(run func(c *call, path string) any) jinja.Func {
	return define("", func(c *call) any { return run(c, c.inputText()) })
}

func drive(p string) string { return windowsDrive().FindString(p) }

func splitPath(p, separators string) (folder, name string) {
	cut := strings.LastIndexAny(p, separators) + 1
	if folder = strings.TrimRight(p[:cut], separators); folder == "" {
		folder = p[:cut]
	}
	return folder, p[cut:]
}

// joinPath does not tidy the result: .. after a link is not the folder before it.
func joinPath(folder, name string) string {
	if strings.HasPrefix(name, "/") || filepath.IsAbs(name) {
		return name
	} else if folder == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	return folder + "/" + name
}

// local takes a path on the controller from the working directory.
func (c *call) local(p string) string { return joinPath(c.env.Dir, p) }

func paths(v any) []string {
	items := asSequence(v, "the input")
	if len(items) == 0 {
		fail("the list of paths is empty")
	}
	return mapped(items, func(item any) string { return asText(item, "each path") })
}

func joinPaths(c *call) any {
	if isA[string](c.input) {
		return c.input
	}
	joined := ""
	for _, part := range paths(c.input) {
		joined = joinPath(joined, part)
	}
	return joined
}

func segments(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(name string) bool { return name == "" || name == "." })
}

func sharedLength(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonPath(c *call) any {
	all := paths(c.input)
	common := segments(all[0])
	for _, p := range all {
		if path.IsAbs(p) != path.IsAbs(all[0]) {
			fail("absolute and relative paths cannot be mixed")
		}
		common = common[:sharedLength(common, segments(p))]
	}
	if path.IsAbs(all[0]) {
		return "/" + strings.Join(common, "/")
	}
	return strings.Join(common, "/")
}

func relativePath(c *call) any {
	if c.inputText() == "" {
		fail("the path is empty")
	}
	absolute := func(p string) []string { return segments(path.Clean(filepath.ToSlash(c.local(p)))) }
	to, from := absolute(c.inputText()), absolute(c.text("start", "."))
	common := sharedLength(to, from)
	return path.Clean(repeat("../", len(from)-common) + strings.Join(to[common:], "/"))
}

// realPath follows the links that exist, and keeps the rest of the path.
func realPath(p string, links int) string {
	const maxLinks = 40
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(p, "/"))
	if name == "" {
		return p
	}
	folder = realPath(folder, links)
	p = filepath.Join(folder, name)
	if target, err := os.Readlink(p); err == nil {
		if links == maxLinks {
			fail("the links form a loop")
		}
		return realPath(joinPath(folder, target), links+1)
	}
	return p
}

func (c *call) expandUser(p string) any {
	first, _, _ := strings.Cut(p, "/")
	if !strings.HasPrefix(first, "~") {
		return p
	}
	home, isKnown := localpath.Getenv(c.env.Environ, "HOME")
	if first != "~" || !isKnown {
		account, err := user.Current()
		if first != "~" {
			account, err = user.Lookup(first[1:])
		}
		if err != nil {
			return p
		}
		home = account.HomeDir
	}
	if expanded := strings.TrimRight(home, "/") + p[len(first):]; expanded != "" {
		return expanded
	}
	return "/"
}
