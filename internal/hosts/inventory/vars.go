package inventory

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Vars gives what the inventory says of a host. The result is shared, and must not be changed.
func (inv *Inventory) Vars(h *Host) (*value.Dict, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if h.merged != nil {
		return h.merged, nil
	}
	merged, names := inv.all.vars.Clone(), []string{}
	for _, g := range inv.groupsOf(h) {
		merged.Update(g.vars)
		names = append(names, g.name)
	}
	if err := inv.mergeFiles(merged, groupVars, "all"); err != nil {
		return nil, err
	}
	if err := inv.mergeFiles(merged, groupVars, names...); err != nil {
		return nil, err
	}
	if err := inv.mergeFiles(merged.Update(h.vars), hostVars, h.Name); err != nil {
		return nil, err
	}
	slices.Sort(names)
	h.merged = merged.Set("inventory_hostname", h.Name).Set("inventory_hostname_short", shortName(h.Name)).Set("group_names", value.NewList(names...))
	return h.merged, nil
}

// mergeFiles lets a later folder win over an earlier one, whatever the order of the groups.
func (inv *Inventory) mergeFiles(into *value.Dict, kind string, names ...string) error {
	folders := inv.sourceFolders
	if inv.playbookFolder != nil {
		folders = append(slices.Clip(folders), inv.playbookFolder)
	}
	for _, folder := range folders {
		for _, name := range names {
			vars, err := folder.varsOf(kind, name)
			if err != nil {
				return err
			}
			into.Update(vars)
		}
	}
	return nil
}

func shortName(name string) string {
	if _, err := netip.ParseAddr(name); err != nil {
		name, _, _ = strings.Cut(name, ".")
	}
	return name
}
