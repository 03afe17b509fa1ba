package inventory

import (
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// hasScriptForm reports whether hosts or children come in lists, and not in mappings.
func hasScriptForm(groups *value.Dict) bool {
	for name, body := range groups.All() {
		parts, _ := body.(*value.Dict)
		for _, v := range []any{body, parts.Get("hosts"), parts.Get("children")} {
			if _, isList := value.Items(v); isList || name == "_meta" {
				return true
			}
		}
	}
	return false
}

// loadListing takes in a script's answer to --list. If that has no _meta.hostvars, askOf gives each host's, unless it is nil.
func (l loader) loadListing(listing *value.Dict, askOf func(host string) (*value.Dict, error)) error {
	var hosts []*Host
	for name, body := range listing.All() {
		if name != "_meta" {
			listed, err := l.listedGroup(name, body)
			if err != nil {
				return l.place(value.Place{}, err)
			}
			hosts = append(hosts, listed...)
		}
	}
	meta, err := mapping(listing.Get("_meta"), "_meta")
	if err != nil {
		return l.place(value.Place{}, err)
	}
	known, err := mapping(meta.Get("hostvars"), "_meta.hostvars")
	if err != nil {
		return l.place(value.Place{}, err)
	}
	for _, h := range distinct(hosts) {
		vars, err := mapping(known.Get(h.Name), "the variables of the host "+h.Name)
		if known == nil && askOf != nil {
			vars, err = askOf(h.Name)
		}
		if err != nil {
			return l.place(value.Place{}, err)
		}
		h.vars.Update(vars)
	}
	return nil
}

func (l loader) listedGroup(key, body any) (hosts []*Host, err error) {
	name, err := l.name(key, "group")
	if err != nil {
		return nil, err
	}
	parts, isMapping := body.(*value.Dict)
	if !isMapping {
		parts = value.NewDict("hosts", body)
	} else if !parts.Has("hosts") && !parts.Has("vars") && !parts.Has("children") && parts.Len() > 0 {
		parts = value.NewDict("hosts", value.NewList(name), "vars", parts) // The short form of a group with one host.
	}
	g := l.group(name)
	vars, err := mapping(parts.Get("vars"), "vars of the group "+name)
	if err != nil {
		return nil, err
	}
	for key, v := range vars.All() {
		if err := g.set(key, v); err != nil {
			return nil, err
		}
	}
	err = l.eachName(g, parts, "hosts", func(name string) error {
		h, err := l.declare(name, 0, l.from)
		if err == nil {
			g.add(h)
			hosts = append(hosts, h)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return hosts, l.eachName(g, parts, "children", func(name string) error { return l.adopt(g, l.group(name)) })
}

func (l loader) eachName(g *group, parts *value.Dict, part string, visit func(name string) error) error {
	items, isList := value.Items(parts.Get(part))
	if !isList && value.Truth(parts.Get(part)) {
		return fmt.Errorf("%s of the group %s must be a list", part, g.name)
	}
	for _, item := range items {
		name, err := l.name(item, "host or group")
		if err == nil {
			err = visit(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
