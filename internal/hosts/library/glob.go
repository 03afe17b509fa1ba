package library

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var wildcardPart = pattern(`\[!?\]?[^\]]*\]|[\[\\]`)

// matchesWildcard reads [!a] as a shell does, and takes a backslash or a lone [ for itself.
func matchesWildcard(wildcard, name string) bool {
	translated := wildcardPart().ReplaceAllStringFunc(wildcard, func(part string) string {
		if len(part) == 1 {
			return `\` + part
		}
		members, isNegated := strings.CutPrefix(part[1:len(part)-1], "!")
		members = strings.NewReplacer(`\`, `\\`, `]`, `\]`, `^`, `\^`).Replace(members)
		members = edgeHyphen().ReplaceAllLiteralString(members, `\-`)
		if isNegated {
			members = "^" + members
		}
		return "[" + members + "]"
	})
	matches, _ := path.Match(translated, name) // What is malformed, such as [], matches nothing.
	return matches
}

var edgeHyphen = pattern(`^-|-$`)

// globFiles returns files, sorted. They are relative to dir if the wildcard is, and only a dot matches a leading dot.
func globFiles(dir, wildcard string) []string {
	found := []string{""}
	for _, segment := range strings.SplitAfter(filepath.ToSlash(wildcard), "/") {
		var next []string
		name := strings.TrimSuffix(segment, "/")
		for _, folder := range found {
			if !strings.ContainsAny(name, "*?[") {
				next = append(next, folder+segment)
				continue
			}
			listed, _ := os.ReadDir(joinPath(dir, folder)) // What is no folder has no matches.
			for _, entry := range listed {
				if (entry.Name()[0] != '.' || name[0] == '.') && matchesWildcard(name, entry.Name()) {
					next = append(next, folder+entry.Name()+segment[len(name):])
				}
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(p string) bool { return !isFile(joinPath(dir, p)) })
}

func isFile(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.Mode().IsRegular()
}
