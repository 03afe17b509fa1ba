package files

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func findModule() *module.Module {
	return &module.Module{Names: []string{"find"}, Run: runFind, Params: []module.Param{
		{Name: "paths name path", Type: module.Strings, Required: true},
		{Name: "patterns pattern", Type: module.Strings}, {Name: "excludes exclude", Type: module.Strings}, {Name: "contains"},
		{Name: "file_type", Default: "file", Choices: []string{"any", "directory", "file", "link"}},
		{Name: "age"}, {Name: "age_stamp", Default: "mtime", Choices: []string{"atime", "ctime", "mtime"}}, {Name: "size"},
		{Name: "depth", Type: module.Int}, {Name: "limit", Type: module.Int}, checksumAlgorithm(),
		flag("recurse", false), flag("hidden", false), flag("follow", false), flag("get_checksum", false),
		flag("use_regex", false), flag("read_whole_file", false),
	}}
}

func runFind(c *module.Call) (*value.Dict, error) {
	want, err := criteriaOf(c)
	if err != nil {
		return nil, err
	} else if c.Args.Has("limit") && c.Int("limit") <= 0 {
		return nil, errors.New("limit must be above 0")
	}
	var matched []*entry
	examined, skipped, msg := 0, value.NewDict(), "All paths examined"
	for _, folder := range c.Strings("paths") {
		entries, problem, err := candidates(c, folder)
		if err != nil {
			return nil, err
		} else if problem != "" {
			c.Warn("not all of " + folder + " was searched: " + problem)
			skipped.Set(folder, problem)
			msg = "Not all paths examined, check warnings for details"
		}
		for _, e := range entries {
			if c.Args.Has("limit") && len(matched) == c.Int("limit") {
				break
			}
			examined++
			if fits, err := want.admits(e); err != nil {
				return nil, err
			} else if fits {
				matched = append(matched, e)
			}
		}
	}
	if c.Args.Has("limit") && len(matched) == c.Int("limit") {
		msg = "Limit of matches reached"
	}
	files, err := foundFacts(c, matched)
	return value.NewDict("changed", false, "files", files, "matched", len(matched), "examined", examined, "msg", msg, "skipped_paths", skipped), err
}

// candidates lists a folder by name, the shallowest first.
func candidates(c *module.Call, folder string) (_ []*entry, problem string, err error) {
	if folder, err = c.Expand(folder); err != nil {
		return nil, "", err
	}
	depth := 1
	if c.Bool("recurse") {
		depth = c.Int("depth")
	}
	t, err := walk(c, folder, c.Bool("follow"), depth)
	switch {
	case errors.Is(err, errDenied):
		return nil, err.Error(), nil
	case err != nil:
		return nil, "", err
	case !t.target.is(kindFolder):
		return nil, "'" + folder + "' is not a directory", nil
	}
	slices.SortFunc(t.entries, func(a, b *entry) int {
		return cmp.Or(strings.Count(a.path, "/")-strings.Count(b.path, "/"), strings.Compare(a.path, b.path))
	})
	if c.Bool("follow") {
		err = unfollow(c, t.entries)
	}
	return t.entries, t.problems, err
}

// unfollow describes each link as itself: follow only says where to search.
func unfollow(c *module.Call, entries []*entry) error {
	for batch := range slices.Chunk(entries, batchSize) {
		var paths []string
		for _, e := range batch {
			paths = append(paths, operand(e.path))
		}
		out, err := must(c, `for path; do if [ -L "$path" ]; then $_stat "$path" || exit; fi; done`, paths...)
		if err != nil {
			return err
		}
		links, err := parseEntries(out)
		if err != nil {
			return err
		}
		for _, link := range links {
			if i := slices.Index(paths, link.path); i >= 0 {
				link.path = batch[i].path
				*batch[i] = *link
			}
		}
	}
	return nil
}

func foundFacts(c *module.Call, entries []*entry) (*value.List, error) {
	var summed []string
	for _, e := range entries {
		if c.Bool("get_checksum") && e.is(kindRegular) {
			summed = append(summed, e.path)
		}
	}
	sums, err := survey(c, c.String("checksum_algorithm"), summed)
	list := &value.List{}
	for _, e := range entries {
		facts := e.facts().Set("pw_name", e.owner).Set("gr_name", e.group)
		if sum := sums[e.path].content; sum != "" {
			facts.Set("checksum", sum)
		}
		list.Items = append(list.Items, facts)
	}
	return list, err
}
