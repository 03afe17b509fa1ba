package library

import (
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const firstFoundOptions = "files paths skip"

func firstFound(c *call) []any {
	// Only with_first_found, which names a subfolder, passes over what is undefined.
	if !c.has("_subfolder") {
		settled(value.Tuple{list(c.rest), c.get("files"), c.get("paths")})
	}
	terms := c.rest
	if len(terms) == 0 {
		terms = []any{value.NewDict()}
	}
	var tried []string
	usual := c
	for _, term := range definedLeaves(list(terms), 0) {
		files := term
		if dict, is := term.(*value.Dict); is {
			c = usual.with(dict, firstFoundOptions)
			files = c.get("files")
		}
		folders := splitNames(c.get("paths"), ",:;")
		if len(folders) == 0 {
			folders = []string{""}
		}
		for _, folder := range folders {
			for _, name := range splitNames(files, ",;") {
				tried = append(tried, joinPath(folder, name))
			}
		}
	}
	for _, name := range tried {
		if found, exists := c.env.Find(c.text("_subfolder", ""), name); exists {
			return []any{found}
		}
	}
	if !c.option("skip", false) {
		fail("No file was found when using first_found. It looked for: %s", strings.Join(tried, ", "))
	}
	return nil
}

func definedLeaves(v any, depth int) (leaves []any) {
	checkDepth(depth)
	items, isSequence := value.Items(v)
	if !isSequence && v != nil && !isA[*value.Undefined](v) {
		return []any{v}
	}
	for _, item := range items {
		leaves = append(leaves, definedLeaves(item, depth+1)...)
	}
	return leaves
}

func splitNames(v any, separators string) (names []string) {
	for _, leaf := range definedLeaves(v, 0) {
		written := asText(leaf, "each name")
		volume := filepath.VolumeName(written)
		parts := strings.FieldsFunc(written[len(volume):], func(r rune) bool { return strings.ContainsRune(separators, r) })
		if len(parts) > 0 {
			parts[0] = volume + parts[0]
		}
		names = append(names, parts...)
	}
	return names
}
