package library

import (
	"slices"

	"github.com/cairn-iac/cairn/internal/hosts/jinja"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func resultTests() table {
	return withAliases(table{
		"failed":      resultTest(marked("failed", true)),
		"succeeded":   resultTest(marked("failed", false)),
		"unreachable": resultTest(marked("unreachable", true)),
		"reachable":   resultTest(marked("unreachable", false)),
		"skipped":     resultTest(marked("skipped", true)),
		"changed":     resultTest(isChanged),
		"started":     resultTest(func(result *value.Dict) bool { return !result.Has("started") || truth(result.Get("started")) }),
		"finished":    resultTest(func(result *value.Dict) bool { return !result.Has("finished") || truth(result.Get("finished")) }),
		"timedout": resultTest(func(result *value.Dict) bool {
			return truth(result.Get("timedout")) && truth(asDict(result.Get("timedout"), "timedout").Get("period"))
		}),
	}, []string{"failed", "failure"}, []string{"succeeded", "success", "successful"}, []string{"changed", "change"}, []string{"skipped", "skip"})
}

func resultTest(holds func(*value.Dict) bool) jinja.Func {
	return define("", func(c *call) any { return holds(asDict(c.input, "a task's result")) })
}

func marked(key string, wanted bool) func(*value.Dict) bool {
	return func(result *value.Dict) bool { return truth(result.Get(key)) == wanted }
}

func isChanged(result *value.Dict) bool {
	if result.Has("changed") {
		return truth(result.Get("changed"))
	}
	items, _ := value.Items(result.Get("results"))
	return slices.ContainsFunc(items, func(item any) bool { return isDict(item) && truth(asDict(item, "").Get("changed")) })
}
