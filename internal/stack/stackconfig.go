package stack

import (
	"errors"
	"io/fs"
	"maps"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/internal/lang/settings"
	"github.com/cairn-iac/cairn/internal/lang/text"
	"github.com/cairn-iac/cairn/internal/store/encryption"
)

// MaxConfigValue keeps a file that was piped in by mistake out of the config.
const MaxConfigValue = 1 << 20

// configOf reads a workspace's config file, which may be absent.
func (s *Stack) configOf(workspace string) (*settings.Config, hcl.Diagnostics) {
	name := settings.ConfigName(workspace)
	source, err := config.Disk(s.Dir).Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf("Unreadable "+name, "%s", diag.Sentence(err.Error()))
	}
	return settings.ParseConfig(name, source)
}

func (s *Stack) addConfig(g *givenVariables) {
	file, diags := s.configOf(s.place.Workspace)
	if g.diags = append(g.diags, diags...); file == nil {
		return
	}
	for name, value := range file.Values {
		if g.byName[name] = (givenVariable{expr: hcl.StaticExpr(value, hcl.Range{}), file: file.Name}); value.Type() == cty.String && !value.IsNull() {
			g.byName[name] = givenVariable{text: value.AsString(), file: file.Name}
		}
	}
	for name := range file.Secrets {
		g.isSecret[name], g.byName[name] = true, givenVariable{file: file.Name, open: func() (string, hcl.Diagnostics) { return s.openSecret(file, name) }}
	}
}

func (s *Stack) openVault(file *settings.Config) bool {
	if s.vault != nil {
		return true
	}
	keys, ok := s.encryptionWith(true)
	if ok {
		var err error
		s.vault, err = keys.State().OpenVault(file.Key)
		ok = s.check("Cannot open the secrets in "+file.Name, err)
	}
	return ok
}

func (s *Stack) openSecret(file *settings.Config, name string) (string, hcl.Diagnostics) {
	if !s.openVault(file) {
		return "", s.diags.Take()
	}
	secret, err := s.vault.Open(name, file.Secrets[name])
	if err != nil {
		return "", diag.Errorf("Cannot open the secrets in "+file.Name, "%s", diag.Sentence(err.Error()))
	} else if s.Secrets != nil {
		s.Secrets.Add(cty.StringVal(secret).Mark(mark.Sensitive))
	}
	return secret, nil
}

// loadOwnConfig needs no init, since config is often set first.
func (s *Stack) loadOwnConfig() (*settings.Config, bool) {
	if !s.loadRoot() {
		return nil, false
	} else if s.root.Empty {
		return nil, s.failWithoutFiles()
	}
	file, diags := s.configOf(s.place.Workspace)
	return file, s.diags.Add(diags)
}

// Config returns the selected workspace's. A secret is marked and, unless revealed, unknown.
func (s *Stack) Config(reveal func(name string) bool) (map[string]cty.Value, bool) {
	file, ok := s.loadOwnConfig()
	if !ok {
		return nil, false
	}
	values := maps.Clone(file.Values)
	for name := range file.Secrets {
		if values[name] = cty.UnknownVal(cty.String).Mark(mark.Sensitive); reveal(name) {
			secret, diags := s.openSecret(file, name)
			if values[name] = cty.StringVal(secret).Mark(mark.Sensitive); !s.diags.Add(diags) {
				return nil, false
			}
		}
	}
	return values, true
}

// SetConfig writes one entry of the selected workspace's config.
func (s *Stack) SetConfig(name, value string, isSecret bool) bool {
	file, ok := s.loadOwnConfig()
	if !ok {
		return false
	}
	edit := settings.ConfigEdit{Name: name, Value: &value}
	switch _, wasSecret := file.Secrets[name]; {
	case len(value) > MaxConfigValue || !utf8.ValidString(value):
		return s.fail("Invalid config value", "It must be text of at most %d MiB. Encode other data, as with base64.", MaxConfigValue>>20)
	case wasSecret && !isSecret:
		return s.fail("The key is a secret", "Set %q with -secret again or, to make it plain, first run cairn config rm %[1]s.", name)
	case !isSecret:
	case !s.openVault(file):
		return false
	default:
		edit = settings.ConfigEdit{Name: name, Secret: new(s.vault.Seal(name, value)), Key: s.vault.Rewrapped}
	}
	return s.editConfig(file, edit)
}

// RemoveConfig removes one entry. The file keeps its key, and so the state its encryption.
func (s *Stack) RemoveConfig(name string) bool {
	values, ok := s.Config(func(string) bool { return false })
	if _, isSet := values[name]; ok && !isSet {
		return s.FailWithoutKey(name, values)
	}
	file, _ := s.loadOwnConfig()
	return ok && s.editConfig(file, settings.ConfigEdit{Name: name})
}

// RekeyConfig puts the config's key under the state's present method, or makes one.
func (s *Stack) RekeyConfig() bool {
	file, ok := s.loadOwnConfig()
	return ok && s.openVault(file) && s.editConfig(file, settings.ConfigEdit{Key: s.vault.Rewrapped})
}

// FailWithoutKey reports a key that the config lacks.
func (s *Stack) FailWithoutKey(name string, values map[string]cty.Value) bool {
	return s.fail("No such key", "%s has no %q.%s", settings.ConfigName(s.place.Workspace), name, text.Suggest(name, maps.Keys(values)))
}

func (s *Stack) editConfig(file *settings.Config, edit settings.ConfigEdit) bool {
	edited, err := file.Edit(edit)
	if file.Source != nil {
		s.Sources[file.Name] = file.Source
	}
	return s.check("Cannot change "+file.Name, err) && s.rewrite(file.Name, edited)
}

// encryptionOf returns a workspace's ciphers. Secrets in its config turn encryption on.
func (s *Stack) encryptionOf(workspace string) (*encryption.Config, bool) {
	file, diags := s.configOf(workspace)
	if !s.diags.Add(diags) {
		return nil, false
	}
	return s.encryptionWith(file.Key != "")
}
