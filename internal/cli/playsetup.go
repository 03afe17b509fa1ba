package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/term"

	"github.com/cairn-iac/cairn/internal/hosts/ansiblecfg"
	"github.com/cairn-iac/cairn/internal/hosts/inventory"
	"github.com/cairn-iac/cairn/internal/hosts/keyvalue"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
	"github.com/cairn-iac/cairn/internal/hosts/yamlfile"
	"github.com/cairn-iac/cairn/internal/stack"
)

var errPositive = errors.New("it must be a whole number, 1 or more")

// readSettings lets the flags take the place of what ansible.cfg and the environment say.
func (a *app) readSettings(p *playFlags) error {
	o := &p.options
	o.Dir, o.Environ = a.settings.Dir, a.settings.Environ
	settings, err := ansiblecfg.Load(o.Dir, o.Environ)
	if err != nil {
		return err
	}
	o.Config = *settings
	for _, override := range p.overrides {
		override()
	}
	for given, setting := range map[*[]string]*[]string{&p.tags: &o.Tags, &p.skipTags: &o.SkipTags} {
		*setting = append(*setting, strings.Fields(strings.ReplaceAll(strings.Join(*given, ","), ",", " "))...)
	}
	if p.lists.Tags && o.Tags == nil {
		o.Tags = []string{"all", "never"}
	}
	if o.SSHArguments = strings.Join(append(p.sshArguments, o.SSHArguments), " "); p.inventories != nil {
		o.Inventory = p.inventories
	}
	if p.libraries != nil {
		for i, dir := range p.libraries {
			p.libraries[i] = a.stack.Path(dir)
		}
		o.Environ = append(slices.Clip(o.Environ), "ANSIBLE_LIBRARY="+strings.Join(p.libraries, string(filepath.ListSeparator)))
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && !p.asJSON {
		o.Ask = func(question string, isSecret bool) (string, error) { return a.ask(question, "", isSecret) }
	}
	return nil
}

// password reads one from a file or a script or, for the source "prompt", asks.
func (a *app) password(source, label, question string) (string, error) {
	if source == "prompt" || source == "-" {
		return a.ask(question, "", true)
	}
	password, err := vault.ReadPassword(a.ctx, source, label, a.settings.Dir, a.settings.Environ)
	return string(password), err
}

func (a *app) readPasswords(p *playFlags) (err error) {
	o, prompt := &p.options, map[bool]string{true: "prompt"}
	if source := cmp.Or(prompt[o.AskPass], o.ConnectionPasswordFile); source != "" {
		o.Password, err = a.password(source, "", "SSH password")
	}
	if source := cmp.Or(prompt[o.AskBecomePass], o.BecomePasswordFile); source != "" && err == nil {
		o.BecomePassword, err = a.password(source, "", "BECOME password")
	}
	o.Vault = &vault.Keyring{}
	for _, identity := range slices.Concat(o.VaultIdentities, p.vaults, []string{o.VaultPasswordFile, prompt[o.AskVaultPass]}) {
		if identity == "" || err != nil {
			continue
		}
		label, source, isLabelled := strings.Cut(identity, "@")
		if _, statErr := os.Stat(a.stack.Path(identity)); !isLabelled || statErr == nil {
			label, source = "default", identity
		}
		var password string
		password, err = a.password(source, label, "Vault password ("+label+")")
		o.Vault.Add(label, []byte(password))
	}
	return err
}

func (a *app) readHosts(p *playFlags) error {
	o := &p.options
	o.Extra, o.Hosts = value.NewDict(), inventory.New(inventory.Options{Dir: o.Dir, Environ: o.Environ, Vault: o.Vault})
	for _, argument := range p.extraVars {
		given, err := keyvalue.ExtraVars(argument, o.Dir, yamlfile.Options{Trusted: true, Vault: o.Vault})
		if o.Extra.Update(given); err != nil {
			return err
		}
	}
	for _, source := range o.Inventory {
		load := func() error { return o.Hosts.Load(a.ctx, source) }
		if dir, isStack := strings.CutPrefix(source, "stack:"); isStack {
			load = func() error { return a.loadStackHosts(o.Hosts, o.Vault, dir) }
		}
		if err := load(); err != nil {
			return err
		}
	}
	if o.Limit == "" {
		return nil
	} else if err := o.Hosts.Limit(o.Limit); err != nil {
		return err
	}
	if hosts, _, _ := o.Hosts.Hosts("all", "localhost"); len(hosts) == 0 {
		return fmt.Errorf("--limit %s leaves no host", o.Limit)
	}
	return nil
}

// loadStackHosts takes an output of the stack in a folder as an inventory, and gives its hosts all the outputs.
func (a *app) loadStackHosts(hosts *inventory.Inventory, keyring *vault.Keyring, source string) error {
	dir, name, _ := strings.Cut(source, "#")
	settings := a.settings
	settings.Dir, name = a.stack.Path(dir), cmp.Or(name, "inventory")
	other := stack.New(settings)
	stored, ok := other.ReadState(a.ctx)
	if other.Close(); !ok {
		a.results.Diagnostics(other.TakeDiagnostics(), other.Sources)
		return fmt.Errorf("the stack in %s cannot be read", dir)
	}
	outputs := value.NewDict()
	for _, key := range slices.Sorted(maps.Keys(stored.Outputs)) {
		data, err := ctyjson.SimpleJSONValue{Value: stored.Outputs[key].Value}.MarshalJSON()
		v, parseErr := value.ParseJSON(data)
		if err = cmp.Or(err, parseErr); err != nil {
			return err
		} else if stored.Outputs[key].Sensitive {
			v = secretsIn(keyring, v, key == name)
		}
		outputs.Set(key, v)
	}
	groups, isDict := outputs.Get(name).(*value.Dict)
	if !isDict {
		return fmt.Errorf(`the stack in %s needs an output %q that is a map of groups, such as { web = ["10.0.0.1"] }. Name another with stack:DIR#OUTPUT`, dir, name)
	}
	shared := value.NewDict("all", value.NewDict("vars", value.NewDict("cairn_outputs", outputs)))
	return cmp.Or(hosts.LoadDict("stack:"+source, groups), hosts.LoadDict("stack:"+source, shared))
}

// secretsIn seals a sensitive output. In an inventory, the lists of hosts and their addresses stay plain.
func secretsIn(keyring *vault.Keyring, v any, isInventory bool) any {
	switch v := v.(type) {
	case *value.Dict:
		for key, entry := range v.All() {
			if !isInventory || !slices.Contains([]any{"ansible_host", "ansible_port", "ansible_user", "ansible_connection"}, key) {
				v.Set(key, secretsIn(keyring, entry, isInventory && (key != "vars")))
			}
		}
	case *value.List:
		for i := 0; i < len(v.Items) && !isInventory; i++ {
			v.Items[i] = secretsIn(keyring, v.Items[i], false)
		}
	}
	return yamlfile.Hide(keyring, v)
}
