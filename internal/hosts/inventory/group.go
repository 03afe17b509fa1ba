package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var errEmptyGroupName = errors.New("a group's name is empty")

// group has only what the sources say. Who else belongs to all and ungrouped is worked out on demand, since a later source may change it.
type group struct {
	name              string
	hosts             []*Host
	parents, children []*group
	vars              *value.Dict
	priority          int
}

// group gives the one of that name, and makes it if it is new.
func (inv *Inventory) group(name string) *group {
	g := inv.groupNamed[name]
	if g == nil {
		g = &group{name: name, vars: value.NewDict(), priority: 1}
		inv.groups, inv.groupNamed[name] = append(inv.groups, g), g
		inv.members, inv.groupsDict = nil, nil
	}
	return g
}

func (g *group) add(h *Host) (isNew bool) {
	if isNew = !slices.Contains(h.groups, g); isNew {
		g.hosts, h.groups = append(g.hosts, h), append(h.groups, g)
	}
	return isNew
}

func (g *group) set(name, v any) (err error) {
	if name != "ansible_group_priority" {
		g.vars.Set(name, v)
		return nil
	}
	if secret, isSecret := v.(value.Secret); isSecret {
		if v, err = secret.Open(); err != nil {
			return err
		}
	}
	if g.priority, err = strconv.Atoi(strings.TrimSpace(value.Str(v))); err != nil {
		return errors.New("ansible_group_priority must be a whole number")
	}
	return nil
}

func (inv *Inventory) adopt(parent, child *group) error {
	if slices.Contains(child.parents, parent) {
		return nil
	} else if child == inv.all || slices.Contains(withAncestors(parent), child) {
		return fmt.Errorf("the group %s cannot be a child of %s, since it would hold itself", child.name, parent.name)
	}
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	return nil
}

// reach lists the groups that next leads to, each once, and the nearest first.
func reach(start []*group, next func(*group) []*group) (reached []*group) {
	seen := map[*group]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if g := queue[0]; !seen[g] {
			seen[g], reached, queue = true, append(reached, g), append(queue, next(g)...)
		}
	}
	return reached
}

func withAncestors(groups ...*group) []*group {
	return reach(groups, func(g *group) []*group { return g.parents })
}

func (inv *Inventory) childrenOf(parent *group) []*group {
	children := slices.Clip(parent.children)
	if parent == inv.all {
		for _, g := range inv.groups {
			if g != inv.all && len(g.parents) == 0 {
				children = append(children, g)
			}
		}
	}
	return children
}

func (inv *Inventory) isUngrouped(h *Host) bool {
	return !h.Implicit && !slices.ContainsFunc(h.groups, func(g *group) bool { return g != inv.all && g != inv.ungrouped })
}

// membersOf lists a group's own hosts, then its children's, and so on down.
func (inv *Inventory) membersOf(top *group) []*Host {
	if members, isKnown := inv.members[top]; isKnown {
		return members
	}
	var members []*Host
	for _, g := range reach([]*group{top}, inv.childrenOf) {
		if g == inv.ungrouped {
			members = append(members, slices.DeleteFunc(slices.Concat(g.hosts, inv.hosts), func(h *Host) bool { return !inv.isUngrouped(h) })...)
		} else {
			members = append(members, g.hosts...)
		}
	}
	members = slices.DeleteFunc(distinct(members), func(h *Host) bool { return h.Implicit && top == inv.all })
	if inv.members == nil {
		inv.members = map[*group][]*Host{}
	}
	inv.members[top] = members
	return members
}

// groupsOf lists all of a host's groups but all, from the weakest to the strongest.
func (inv *Inventory) groupsOf(h *Host) []*group {
	own := slices.DeleteFunc(slices.Clone(h.groups), func(g *group) bool { return g == inv.ungrouped })
	if inv.isUngrouped(h) {
		own = append(own, inv.ungrouped)
	}
	groups := slices.DeleteFunc(withAncestors(own...), func(g *group) bool { return g == inv.all })
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(inv.depthOf(a), inv.depthOf(b)), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
	return groups
}

// depthOf is the length of the longest way down from all.
func (inv *Inventory) depthOf(g *group) int {
	depth, isKnown := inv.depths[g]
	if isKnown || g == inv.all {
		return depth
	}
	for _, parent := range g.parents {
		depth = max(depth, inv.depthOf(parent))
	}
	if inv.depths == nil {
		inv.depths = map[*group]int{}
	}
	inv.depths[g] = depth + 1
	return depth + 1
}

// Groups gives the variable groups, which is shared.
func (inv *Inventory) Groups() *value.Dict {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if inv.groupsDict == nil {
		inv.groupsDict = value.NewDict()
		for _, g := range inv.groups {
			names := &value.List{}
			for _, h := range inv.membersOf(g) {
				names.Items = append(names.Items, h.Name)
			}
			inv.groupsDict.Set(g.name, names)
		}
	}
	return inv.groupsDict
}
