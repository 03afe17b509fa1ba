package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
)

// loader takes in one source.
type loader struct {
	*Inventory
	from origin
	// isSecret is set for an encrypted file.
	isSecret bool
}

// Load takes in a file in INI or YAML, a script, a folder of those, or a list of hosts with commas.
// After an error, the inventory may have a part of the source.
func (inv *Inventory) Load(ctx context.Context, source string) error {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	defer inv.dropCaches()
	path := localpath.Resolve(source, inv.options.Dir, inv.options.Environ)
	info, err := os.Stat(path)
	switch {
	case source == "":
		return errors.New("an inventory's name is empty")
	case err != nil && strings.Contains(source, ","):
		inv.sources = append(inv.sources, source)
		return inv.loadList(source)
	case err != nil:
		return fmt.Errorf("cannot read the inventory: %w. For a single host, put a comma after its name", err)
	}
	inv.sources = append(inv.sources, path)
	if err := walk(path, isSource, func(file string) error { return inv.loadFile(ctx, file) }); err != nil {
		return err
	}
	if !info.IsDir() {
		path = filepath.Dir(path)
	}
	return inv.addVarsFolder(path, false)
}

func isSource(name string, _ bool) bool {
	const otherEndings = "~ .pyc .pyo .swp .bak .rpm .md .txt .rst .orig .cfg .retry"
	return name != groupVars && name != hostVars && name != "vars_plugins" &&
		!slices.ContainsFunc(strings.Fields(otherEndings), func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func (inv *Inventory) loadList(list string) error {
	for written := range strings.SplitSeq(list, ",") {
		if written = strings.TrimSpace(written); written == "" {
			continue
		}
		name, port, _ := splitAddress(written)
		if strings.Contains(name, "[") {
			return fmt.Errorf("%s: a list of hosts cannot have ranges, but an inventory file can", name)
		}
		h, err := inv.declare(name, port, origin{list, "None"}) // Ansible gives that word as the folder.
		if err != nil {
			return err
		}
		inv.ungrouped.add(h)
	}
	return nil
}

func (inv *Inventory) loadFile(ctx context.Context, path string) error {
	l := loader{Inventory: inv, from: origin{path, filepath.Dir(path)}}
	if localpath.IsProgram(path) {
		// Some file systems mark every file as executable.
		if err := l.loadScript(ctx, path); !errors.Is(err, syscall.ENOEXEC) {
			return err
		}
	}
	source, err := yamlfile.ReadSource(path, inv.options.Vault)
	if err != nil {
		return err
	}
	l.isSecret = source.IsSecret
	switch whole := (value.Place{File: path}); {
	case bytes.HasPrefix(source.Text, []byte("#!/")):
		return value.Errorf(whole, "this script cannot run. It must be executable (chmod +x), and have no byte order mark")
	case filepath.Ext(path) == ".toml":
		return value.Errorf(whole, "an inventory in TOML is not supported. %s", convertHint)
	case !slices.Contains(yamlExtensions, filepath.Ext(path)):
		return l.loadINI(source)
	}
	return l.loadYAMLOrINI(source)
}

const convertHint = "ansible-inventory --list --yaml writes it in a form that is"

var startsAsYAML = lazyRegexp(`^(\s*#.*\n)*\s*(---|- |\{|[^\s=]+:(\s|$))`)

func (l loader) loadYAMLOrINI(source *yamlfile.Source) error {
	content, err := source.Parse(l.yamlOptions())
	groups, isMapping := content.(*value.Dict)
	switch looksLikeYAML := startsAsYAML().Match(source.Text); {
	case err == nil && content == nil:
		return nil
	case isMapping && value.TypeName(groups.Get("plugin")) == "str":
		return value.Errorf(groups.At, "this file sets up an inventory plugin, and those are not supported. %s", convertHint)
	case isMapping && (looksLikeYAML || filepath.Ext(source.Name) != ""):
		return l.loadYAML(groups)
	case !looksLikeYAML:
		// Ansible reads INI whatever the file's name, but where both fail the name tells which was meant.
		if iniErr := l.loadINI(source); iniErr == nil || err == nil || filepath.Ext(source.Name) == "" {
			return iniErr
		}
		return err
	case err != nil:
		return err
	}
	return value.Errorf(value.Place{File: source.Name}, "an inventory in YAML must be a mapping of groups, such as all")
}

// place says where a mistake is, and of an encrypted file nothing more.
func (l loader) place(at value.Place, err error) error {
	if at.File == "" {
		at.File = value.Str(l.from.file)
	}
	switch {
	case err == nil || errors.As(err, new(*value.Error)):
		return err
	case l.isSecret:
		return value.Errorf(at, "this part of the encrypted inventory is not valid")
	}
	return value.Errorf(at, "%v", err)
}

// addHosts puts into a group those that a name with ranges and a port stands for.
func (l loader) addHosts(g *group, written string, vars *value.Dict) error {
	pattern, port, _ := splitAddress(written)
	names, err := expandRanges(pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		h, err := l.declare(name, port, l.from)
		if err != nil {
			return err
		}
		g.add(h)
		h.vars.Update(vars)
	}
	return nil
}
