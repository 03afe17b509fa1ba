package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// validate checks a role's variables against its description of them.
func (j *job) validate(c *module.Call) (*value.Dict, error) {
	spec, isWritten := c.Args.Get("argument_spec").(*value.Dict)
	if !isWritten {
		spec, _ = j.resolve("argument_spec", c.Args.Get("argument_spec")).(*value.Dict)
	}
	given := value.NewDict()
	for name := range spec.All() {
		if v, has := j.Lookup(value.Str(name)); has {
			// One that rests on what the role has yet to find cannot be checked.
			resolved, err := j.env.ResolveLeniently(v)
			if given.Set(name, resolved); err != nil {
				return nil, err
			}
		}
	}
	provided, _ := c.Args.Get("provided_arguments").(*value.Dict)
	if problems := checkOptions(spec, given.Update(provided), ""); problems != nil {
		return value.NewDict("failed", true, "argument_errors", value.NewList(problems...), "msg", "Validation of arguments failed:\n"+strings.Join(problems, "\n")), nil
	}
	return value.NewDict("msg", "The arg spec validation passed"), j.problem
}

func checkOptions(spec, given *value.Dict, within string) (problems []string) {
	known := map[any]bool{}
	for name, described := range spec.All() {
		option, _ := described.(*value.Dict)
		var v any
		for _, alias := range append(playbook.Listed(option.Get("aliases")), name) {
			if known[asText(alias)] = true; given.Get(asText(alias)) != nil {
				v = given.Get(asText(alias))
			}
		}
		if isRequired, _ := value.Flag(option.Get("required")); v == nil && isRequired {
			problems = append(problems, "missing required arguments: "+within+value.Str(name))
		} else if _, isUndefined := v.(*value.Undefined); v != nil && !isUndefined {
			problems = append(problems, checkOption(option, v, within+value.Str(name))...)
		}
	}
	for name := range given.All() {
		if !known[name] {
			problems = append(problems, within+value.Str(name)+" is not among the supported parameters")
		}
	}
	return problems
}

func checkOption(option *value.Dict, v any, name string) (problems []string) {
	kind, items := textOr(option.Get("type"), "str"), []any{v}
	if !isOfType(v, kind) {
		return []string{fmt.Sprintf("argument %s is of type %s, and cannot be made a %s", name, value.TypeName(v), kind)}
	} else if kind == "list" {
		kind, items = textOr(option.Get("elements"), "raw"), playbook.Listed(v)
	}
	choices := playbook.Listed(option.Get("choices"))
	for _, item := range items {
		inner, isDict := item.(*value.Dict)
		switch nested, hasOptions := option.Get("options").(*value.Dict); {
		case !isOfType(item, kind):
			problems = append(problems, fmt.Sprintf("an element of %s cannot be made a %s", name, kind))
		case choices != nil && !slices.ContainsFunc(choices, func(choice any) bool { return isChoice(item, choice) }):
			problems = append(problems, fmt.Sprintf("value of %s must be one of: %s", name, value.Repr(option.Get("choices"))))
		case hasOptions && isDict:
			problems = append(problems, checkOptions(nested, inner, name+".")...)
		}
	}
	return problems
}

func isChoice(v, choice any) bool {
	on, isFlag := value.Flag(choice)
	return value.Str(v) == value.Str(choice) || (isFlag && v == on)
}

func isOfType(v any, kind string) bool {
	name := value.TypeName(v)
	n, err := strconv.ParseFloat(value.Str(v), 64)
	_, isFlag := value.Flag(v)
	fits, isChecked := map[string]bool{
		"bool": isFlag, "int": name == "bool" || (err == nil && n == float64(int(n))), "float": err == nil, "list": name != "dict",
		"dict": name == "dict" || (name == "str" && strings.ContainsAny(value.Str(v), "={")),
	}[kind]
	return fits || !isChecked || name == "undefined"
}
