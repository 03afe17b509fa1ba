// Package inventory holds the hosts, their groups and their variables. All of its methods are safe for concurrent use.
package inventory

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
)

// MaxHosts is the most hosts that an inventory may have.
const MaxHosts = 100_000

var errTooManyHosts = fmt.Errorf("an inventory may have at most %d hosts", MaxHosts)

// Options give the folder that paths are taken from and that scripts run in, the scripts' environment, and the passwords.
type Options struct {
	Dir     string
	Environ []string
	Vault   *vault.Keyring
}

// Host keeps its identity for as long as its inventory lives.
type Host struct {
	Name string
	// Implicit is set for the localhost that no source names. It is never in the group all.
	Implicit bool

	vars   *value.Dict
	groups []*group
	merged *value.Dict
}

// Inventory is made by New.
type Inventory struct {
	options Options

	mutex          sync.Mutex
	hosts          []*Host
	hostNamed      map[string]*Host
	localhost      *Host
	groups         []*group
	groupNamed     map[string]*group
	all, ungrouped *group
	limit          []term
	sources        []string
	warnings       []string

	sourceFolders  []*varsFolder
	playbookFolder *varsFolder
	folderAt       map[string]*varsFolder

	// These are made on demand, and dropped at a change.
	members    map[*group][]*Host
	depths     map[*group]int
	groupsDict *value.Dict
}

// New gives an inventory with only the groups all and ungrouped.
func New(o Options) *Inventory {
	inv := &Inventory{options: o, hostNamed: map[string]*Host{}, groupNamed: map[string]*group{}, folderAt: map[string]*varsFolder{}}
	inv.all, inv.ungrouped = inv.group("all"), inv.group("ungrouped")
	inv.all.children, inv.ungrouped.parents = []*group{inv.ungrouped}, []*group{inv.all}
	return inv
}

// Sources lists what was loaded, with absolute paths.
func (inv *Inventory) Sources() []string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return slices.Clone(inv.sources)
}

// Warnings lists the parts of the sources that mean nothing, and that Ansible passes over as well.
func (inv *Inventory) Warnings() []string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return slices.Clone(inv.warnings)
}

// Host gives nil if there is no such host. Each name of the local host gives the first of them that a source has, or else the implicit one.
func (inv *Inventory) Host(name string) *Host {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.findHost(name)
}

func isLocal(name string) bool { return name == "localhost" || name == "127.0.0.1" || name == "::1" }

func (inv *Inventory) findHost(name string) *Host {
	if h := inv.hostNamed[name]; h != nil || !isLocal(name) {
		return h
	}
	if inv.localhost == nil {
		inv.localhost = &Host{Name: name, Implicit: true, vars: value.NewDict("ansible_connection", "local")}
	}
	return inv.localhost
}

// origin is what a host's inventory_file and inventory_dir say.
type origin struct{ file, dir any }

// declare gives the host of that name. The port, if it is not 0, and the origin count only for a new one.
func (inv *Inventory) declare(name string, port int, from origin) (*Host, error) {
	switch h := inv.hostNamed[name]; {
	case h != nil:
		return h, nil
	case name == "":
		return nil, errors.New("a host's name is empty")
	case len(inv.hosts) >= MaxHosts:
		return nil, errTooManyHosts
	}
	h := &Host{Name: name, vars: value.NewDict()}
	if port != 0 {
		h.vars.Set("ansible_port", port)
	}
	h.vars.Set("inventory_file", from.file).Set("inventory_dir", from.dir)
	inv.hosts, inv.hostNamed[name] = append(inv.hosts, h), h
	if isLocal(name) && inv.localhost == nil {
		inv.localhost = h
	}
	return h, nil
}

// Add makes the host and the groups where they are new, and sets the variables as a source would. The name may have a port.
// The implicit localhost, once it is in use, joins the groups but stays out of all.
func (inv *Inventory) Add(name string, groups []string, vars *value.Dict) (changed bool, err error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if slices.Contains(groups, "") {
		return false, errEmptyGroupName
	}
	h := inv.hostNamed[name]
	if h == nil && inv.localhost != nil && inv.localhost.Name == name {
		h = inv.localhost
	}
	if h == nil {
		name, port, _ := splitAddress(name)
		changed = inv.hostNamed[name] == nil
		if h, err = inv.declare(name, 0, origin{}); err != nil {
			return false, err
		} else if changed {
			inv.all.add(h)
		}
		if port != 0 {
			vars = value.NewDict("ansible_port", port).Update(vars)
		}
	}
	for _, name := range groups {
		changed = inv.group(name).add(h) || changed
	}
	if changed {
		inv.members, inv.groupsDict = nil, nil
	}
	for key, v := range vars.All() {
		changed = changed || !h.vars.Has(key) || !value.Equal(h.vars.Get(key), v)
		h.vars.Set(key, v)
	}
	h.merged = nil
	return changed, nil
}

// AddParents makes a group a child of others, and makes those that are new.
func (inv *Inventory) AddParents(name string, parents []string) (changed bool, err error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if name == "" || slices.Contains(parents, "") {
		return false, errEmptyGroupName
	}
	child := inv.group(name)
	before := len(child.parents)
	for _, parent := range parents {
		err = errors.Join(err, inv.adopt(inv.group(parent), child))
	}
	if changed = len(child.parents) > before; changed {
		inv.dropCaches()
	}
	return changed, err
}

func (inv *Inventory) dropCaches() {
	inv.members, inv.depths, inv.groupsDict = nil, nil, nil
	for _, h := range inv.hosts {
		h.merged = nil
	}
	if inv.localhost != nil {
		inv.localhost.merged = nil
	}
}
