package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func versionTests() table {
	return withAliases(table{"version": define("version operator? strict? version_type?", func(c *call) any {
		if c.get("strict") != nil && c.get("version_type") != nil {
			fail("strict and version_type cannot both be given")
		} else if !truth(c.input) || !c.flag("version", false) {
			fail("a version is empty")
		}
		kind := c.choice("version_type", "loose", "strict", "semver", "semantic", "pep440")
		if c.flag("strict", false) {
			kind = "strict"
		}
		parse := map[string]func(string) version{
			"loose": looseVersion, "strict": strictVersion, "semver": semanticVersion, "semantic": semanticVersion, "pep440": pythonVersion,
		}[kind]
		return satisfies(compareVersions(parse(c.str()), parse(value.Str(c.get("version")))), c.text("operator", "eq"))
	})}, []string{"version", "version_compare"})
}

// version is compared part by part. Each is a numeral, a string or a version.
type version []any

// numeral has digits without leading zeros, as many as there are.
type numeral string

func numeralOf(digits string) numeral { return numeral(strings.TrimLeft(digits, "0")) }

func compareVersions(a, b any) int {
	switch a := a.(type) {
	case version:
		return slices.CompareFunc(a, b.(version), compareVersions)
	case numeral:
		if b, is := b.(numeral); is {
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		}
	case string:
		if b, is := b.(string); is {
			return cmp.Compare(a, b)
		}
	}
	fail("the versions cannot be compared: one has a number where the other has text")
	return 0
}

func versionPart(s string) any {
	if strings.Trim(s, "0123456789") == "" {
		return numeralOf(s)
	}
	return s
}

var (
	loosePart    = pattern(`\d+|[a-z]+|[^\da-z.]+`)
	strictForm   = pattern(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`)
	semanticForm = pattern(strings.NewReplacer("N", `(?:0|[1-9]\d*)`, "P", `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`).
			Replace(`^(N)\.(N)\.(N)(?:-(P(?:\.P)*))?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?\n?$`))
	pythonForm = pattern(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`)
	digitRun = pattern(`\d+`)
	wordRun  = pattern(`[a-z\d]+`)
)

func formed(parts []string, kind string) []string {
	if parts == nil {
		fail("a version is not of the type %s", kind)
	}
	return parts
}

func looseVersion(s string) version { return mapped(loosePart().FindAllString(s, -1), versionPart) }

// final sorts after the letters of any earlier stage.
const final = "z"

func strictVersion(s string) version {
	parts := formed(strictForm().FindStringSubmatch(s), "strict")
	return version{numeralOf(parts[1]), numeralOf(parts[2]), numeralOf(parts[3]), cmp.Or(parts[4], final), numeralOf(parts[5])}
}

// ranked lets numbers and words be compared, by putting a rank before each.
func ranked(parts []string, numberRank, wordRank string) version {
	return mapped(parts, func(part string) any {
		if n, is := versionPart(part).(numeral); is {
			return version{numberRank, n}
		}
		return version{wordRank, part}
	})
}

func semanticVersion(s string) version {
	parts := formed(semanticForm().FindStringSubmatch(s), "semver")
	stage := version{final}
	if parts[4] != "" {
		stage = version{"a", ranked(strings.Split(parts[4], "."), "a", "b")}
	}
	return version{numeralOf(parts[1]), numeralOf(parts[2]), numeralOf(parts[3]), stage}
}

func pythonVersion(s string) version {
	parts := formed(pythonForm().FindStringSubmatch(strings.ToLower(strings.TrimSpace(s))), "pep440")
	release, post, dev := looseVersion(parts[2]), parts[5], parts[6]
	for len(release) > 0 && release[len(release)-1] == numeral("") {
		release = release[:len(release)-1]
	}
	stage := map[string]string{"": final, "a": "a", "alpha": "a", "b": "b", "beta": "b", "c": "c", "rc": "c", "pre": "c", "preview": "c"}[parts[3]]
	if stage == final && post == "" && dev != "" {
		stage = ""
	}
	suffix := func(written string, absent version) version {
		if written == "" {
			return absent
		}
		return version{"a", numeralOf(digitRun().FindString(written))}
	}
	return version{
		numeralOf(parts[1]), release, stage, numeralOf(parts[4]), suffix(post, version{}), suffix(dev, version{final}),
		ranked(wordRun().FindAllString(parts[7], -1), "b", "a"),
	}
}
