package inventory

import (
	"errors"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// LoadDict takes in groups in the form of a YAML inventory, or in that of a script's answer. Variables stay as they are.
func (inv *Inventory) LoadDict(name string, groups *value.Dict) error {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	defer inv.dropCaches()
	inv.sources = append(inv.sources, name)
	l := loader{Inventory: inv, from: origin{name, inv.options.Dir}}
	if hasScriptForm(groups) {
		return l.loadListing(groups, nil)
	}
	warned := len(inv.warnings)
	err := l.loadYAML(groups)
	// No other tool reads such a source, so there is no reason to put up with a slip in it.
	if err == nil && len(inv.warnings) > warned {
		err = errors.New(inv.warnings[warned])
	}
	return err
}

func (l loader) loadYAML(groups *value.Dict) error {
	for name, body := range groups.All() {
		if _, err := l.yamlGroup(name, body, groups.At); err != nil {
			return l.place(groups.At, err)
		}
	}
	return nil
}

func (l loader) warn(at value.Place, format string, args ...any) {
	l.warnings = append(l.warnings, l.place(at, fmt.Errorf(format, args...)).Error())
}

// yamlGroup gives nil for what is no group.
func (l loader) yamlGroup(key, body any, at value.Place) (*group, error) {
	name, err := l.name(key, "group")
	if err != nil {
		return nil, err
	}
	parts, isMapping := body.(*value.Dict)
	if !isMapping && body != nil {
		l.warn(at, "%s is not a group: that is a mapping with hosts, vars or children", name)
		return nil, nil
	}
	g := l.group(name)
	for part, content := range parts.All() {
		if part != "hosts" && part != "vars" && part != "children" {
			l.warn(parts.At, "%s means nothing in the group %s, which may have hosts, vars and children", value.Str(part), name)
			continue
		}
		entries, isMapping := content.(*value.Dict)
		if value.TypeName(content) == "str" {
			only, err := l.name(content, "host or group")
			if err != nil {
				return nil, l.place(parts.At, err)
			}
			entries = value.NewDict(only, nil)
			entries.At = parts.At
		} else if !isMapping && content != nil {
			return nil, l.place(parts.At, fmt.Errorf("%s of the group %s must be a mapping, with a colon after each name", part, name))
		}
		for key, v := range entries.All() {
			if err := l.yamlEntry(g, part, key, v, entries.At); err != nil {
				return nil, l.place(entries.At, err)
			}
		}
	}
	return g, nil
}

func (l loader) yamlEntry(g *group, part, key, v any, at value.Place) error {
	switch part {
	case "vars":
		return g.set(key, v)
	case "children":
		child, err := l.yamlGroup(key, v, at)
		if child == nil {
			return err
		}
		return l.adopt(g, child)
	}
	name, err := l.name(key, "host")
	if err != nil {
		return err
	}
	vars, err := mapping(v, "the variables of the host "+name)
	if err != nil {
		return err
	}
	return l.addHosts(g, name, vars)
}

// mapping takes anything empty for an empty one.
func mapping(v any, what string) (*value.Dict, error) {
	entries, isMapping := v.(*value.Dict)
	if !isMapping && value.Truth(v) {
		return nil, fmt.Errorf("%s must be a mapping", what)
	}
	return entries, nil
}

func (l loader) name(v any, ofWhat string) (name string, err error) {
	if secret, isSecret := v.(value.Secret); isSecret {
		if !l.isSecret {
			return "", fmt.Errorf("the name of a %s is shown in a run's output, so it cannot be a secret. Put a secret address in ansible_host", ofWhat)
		} else if v, err = secret.Open(); err != nil {
			return "", err
		}
	}
	if name, _ = value.Text(v); name == "" {
		return "", fmt.Errorf("the name of a %s must be text, and not empty. Put a number in quotes", ofWhat)
	}
	return name, nil
}
