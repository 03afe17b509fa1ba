package files

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
)

// criteria say what find looks for.
type criteria struct {
	c                  *module.Call
	patterns, excludes []*pyregexp.Regexp
	contains           *pyregexp.Regexp
	// age and size are the least, or if negative the most.
	age, size float64
	// now is by the host's clock.
	now float64
}

func criteriaOf(c *module.Call) (_ *criteria, err error) {
	k := &criteria{c: c}
	if k.patterns, err = namePatterns(c, "patterns"); err != nil {
		return nil, err
	} else if k.excludes, err = namePatterns(c, "excludes"); err != nil {
		return nil, err
	} else if k.contains, err = compile("contains", c.String("contains"), 0); err != nil {
		return nil, err
	} else if k.size, err = quantity(c, "size", "bkmgt", 1, 1<<10, 1<<20, 1<<30, 1<<40); err != nil {
		return nil, err
	} else if k.age, err = quantity(c, "age", "smhdw", 1, 60, 3600, 86400, 7*86400); err != nil || !c.Args.Has("age") {
		return k, err
	}
	now, err := c.Must(`exec date +%s`)
	if err == nil {
		k.now, err = strconv.ParseFloat(strings.TrimSpace(now), 64)
	}
	return k, err
}

func quantity(c *module.Call, name, units string, factors ...float64) (float64, error) {
	text, factor := strings.ToLower(c.String(name)), 1.0
	if !c.Args.Has(name) {
		return 0, nil
	} else if i := strings.IndexAny(units, text[max(len(text)-1, 0):]); i >= 0 {
		text, factor = text[:len(text)-1], factors[i]
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number, which one of the letters %s may follow", name, units)
	}
	return float64(n) * factor, nil
}

func namePatterns(c *module.Call, name string) (patterns []*pyregexp.Regexp, err error) {
	for _, pattern := range c.Strings(name) {
		if !c.Bool("use_regex") {
			pattern = globPattern(pattern)
		}
		re, err := compile(name, pattern, 0)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, re)
	}
	return patterns, nil
}

// globPattern differs from path.Match in that a class is negated by !, and that a backslash or an open bracket is itself.
func globPattern(glob string) string {
	pattern := "(?s)"
	for glob != "" {
		special := strings.IndexAny(glob+"*", "*?[")
		if pattern += pyregexp.Escape(glob[:special]); special == len(glob) {
			break
		}
		sign := glob[special]
		glob = glob[special+1:]
		class, isNegated := strings.CutPrefix(glob, "!")
		end := strings.Index(class[min(1, len(class)):], "]") + 1
		switch {
		case sign == '*':
			pattern += ".*"
		case sign == '?':
			pattern += "."
		case end == 0:
			pattern += `\[`
		default:
			pattern += map[bool]string{true: "[^", false: "["}[isNegated] + strings.ReplaceAll(pyregexp.Escape(class[:end]), `\-`, "-") + "]"
			glob = class[end+1:]
		}
	}
	return pattern + `\Z`
}

func matchesAny(patterns []*pyregexp.Regexp, name string) (bool, error) {
	for _, re := range patterns {
		if match, err := re.Match(name); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

func within(amount, bound float64) bool {
	return bound >= 0 && amount >= bound || amount <= -bound && bound < 0
}

func (k *criteria) admits(e *entry) (bool, error) {
	name, kind := path.Base(e.path), k.c.String("file_type")
	stamp := map[string]float64{"atime": e.atime, "ctime": e.ctime, "mtime": e.mtime}[k.c.String("age_stamp")]
	switch {
	case strings.HasPrefix(name, ".") && !k.c.Bool("hidden"),
		kind != "any" && !e.is(map[string]int{"directory": kindFolder, "file": kindRegular, "link": kindLink}[kind]),
		!within(max(k.now-stamp, 0), k.age),
		e.is(kindRegular) && !within(float64(e.size), k.size):
		return false, nil
	}
	if excluded, err := matchesAny(k.excludes, name); excluded || err != nil {
		return false, err
	} else if named, err := matchesAny(k.patterns, name); !named && len(k.patterns) > 0 || err != nil {
		return false, err
	} else if kind != "file" || !k.c.Args.Has("contains") {
		return true, nil
	}
	return k.admitsContent(e.path)
}

func (k *criteria) admitsContent(file string) (bool, error) {
	s, err := read(k.c, file)
	if err != nil {
		return false, err
	} else if k.c.Bool("read_whole_file") {
		match, err := k.contains.Search(withoutCR(s.extra))
		return match != nil, err
	}
	for line := range strings.Lines(withoutCR(strings.TrimPrefix(s.extra, byteOrderMark))) {
		if match, err := k.contains.Match(line); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}
