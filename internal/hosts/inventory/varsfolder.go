package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

const groupVars, hostVars = "group_vars", "host_vars"

var yamlExtensions = []string{"", ".yml", ".yaml", ".json"}

// varsFolder reads a file when a host first needs it, so the vault of a group that is not in use needs no password.
type varsFolder struct {
	dir     string
	options yamlfile.Options
	hasKind map[string]bool
	read    map[string]*value.Dict
}

// AddVarsFolder takes in the group_vars and host_vars of dir, for the hosts and groups of now and later.
// Only one playbook's count at a time, as in Ansible: another takes the place of the last.
func (inv *Inventory) AddVarsFolder(dir string, ofPlaybook bool) error {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.addVarsFolder(localpath.From(inv.options.Dir, dir), ofPlaybook)
}

func (inv *Inventory) addVarsFolder(dir string, ofPlaybook bool) error {
	folder := inv.folderAt[dir]
	if folder == nil {
		folder = &varsFolder{dir: dir, options: inv.yamlOptions(), hasKind: map[string]bool{}, read: map[string]*value.Dict{}}
		for _, kind := range []string{groupVars, hostVars} {
			info, err := os.Stat(filepath.Join(dir, kind))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			folder.hasKind[kind] = err == nil && info.IsDir()
		}
		inv.folderAt[dir] = folder
	}
	switch {
	case !ofPlaybook:
		inv.sourceFolders = append(slices.DeleteFunc(inv.sourceFolders, func(f *varsFolder) bool { return f == folder }), folder)
	case inv.playbookFolder == folder:
		return nil
	default:
		inv.playbookFolder = folder
	}
	inv.dropCaches()
	return nil
}

func (inv *Inventory) yamlOptions() yamlfile.Options {
	return yamlfile.Options{Trusted: true, Vault: inv.options.Vault}
}

// varsOf reads the first of NAME, NAME.yml, NAME.yaml and NAME.json. A name may come from a host, so it cannot lead out of the folder.
func (f *varsFolder) varsOf(kind, name string) (*value.Dict, error) {
	if !f.hasKind[kind] || !filepath.IsLocal(name) || filepath.ToSlash(filepath.Clean(name)) != name || name == "." {
		return nil, nil
	}
	path := filepath.Join(f.dir, kind, name)
	if vars, isRead := f.read[path]; isRead {
		return vars, nil
	}
	vars := value.NewDict()
	for _, extension := range yamlExtensions {
		if _, err := os.Stat(path + extension); errors.Is(err, fs.ErrPermission) {
			return nil, err
		} else if err != nil {
			continue
		}
		if err := walk(path+extension, holdsVars, func(file string) error { return f.readInto(vars, file) }); err != nil {
			return nil, err
		}
		break
	}
	f.read[path] = vars
	return vars, nil
}

func holdsVars(name string, isFolder bool) bool {
	extension := filepath.Ext(name)
	return !strings.HasSuffix(name, "~") && (extension == "" || (!isFolder && slices.Contains(yamlExtensions, extension)))
}

func (f *varsFolder) readInto(vars *value.Dict, path string) error {
	content, err := yamlfile.Read(path, f.options)
	entries, isMapping := content.(*value.Dict)
	if err == nil && !isMapping && value.Truth(content) {
		return value.Errorf(value.Place{File: path}, "a file of variables must be a YAML mapping, with lines such as name: value")
	}
	vars.Update(entries)
	return err
}

// walk visits a file, or the wanted files beneath a folder in the order of their names. It follows links, and leaves out what is hidden.
// The system's limit on the links in a path ends a loop of them.
func walk(path string, wants func(name string, isFolder bool) bool, visit func(file string) error) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if !info.IsDir() {
		return visit(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		info, err := os.Stat(child)
		if strings.HasPrefix(entry.Name(), ".") || !wants(entry.Name(), err == nil && info.IsDir()) {
			continue
		}
		if err := walk(child, wants, visit); err != nil {
			return err
		}
	}
	return nil
}
