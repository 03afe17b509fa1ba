package state

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cairn-iac/cairn/internal/lang/addr"
)

// Encode writes the state in format 4. Equal states give equal bytes.
func (s *State) Encode() ([]byte, error) {
	out := file{
		fileHeader: fileHeader{Version: new(formatVersion), WriterVersion: CompatibleVersion, Serial: s.Serial, Lineage: s.Lineage},
		Outputs:    make(map[string]fileOutput, len(s.Outputs)),
		Checks:     s.Checks,
		Extension:  s.extension(),
	}
	for name, output := range s.Outputs {
		value, err := ctyjson.Marshal(output.Value, output.Value.Type())
		if err != nil {
			return nil, fmt.Errorf("output %q: %w", name, err)
		}
		valueType, err := ctyjson.MarshalType(output.Value.Type())
		if err != nil {
			return nil, fmt.Errorf("output %q: %w", name, err)
		}
		out.Outputs[name] = fileOutput{value, valueType, output.Sensitive, output.Deprecated}
	}
	var err error
	if out.Resources, err = s.encodeResources(); err != nil {
		return nil, err
	}
	data, err := json.Marshal(out)
	return append(data, '\n'), err
}

func (s *State) extension() *fileExtension {
	if s.Journal == "" && s.Supersedes == "" && len(s.InDoubt) == 0 && s.Run == nil && s.SameAs == nil && s.Unsaved == nil && s.Rules == nil && s.Audit == (AuditHead{}) {
		return nil
	}
	extension := &fileExtension{Version: extensionVersion, Rules: s.Rules, Audit: s.Audit, Journal: s.Journal, Supersedes: s.Supersedes, Run: s.Run, SameAs: s.SameAs}
	if s.Unsaved != nil {
		extension.Unsaved = []fileUnsaved{}
	}
	for _, at := range slices.SortedFunc(maps.Keys(s.Unsaved), addr.Object.Compare) {
		extension.Unsaved = append(extension.Unsaved, fileUnsaved{AddressOf(at), s.Unsaved[at]})
	}
	for _, at := range s.Unfinished() {
		extension.InDoubt = append(extension.InDoubt, fileInDoubt{AddressOf(at), s.InDoubt[at]})
	}
	return extension
}

func (s *State) encodeResources() ([]fileResource, error) {
	resources := []fileResource{}
	encoder := objectEncoder{names: map[addr.Resource]string{}}
	for rest := s.Addresses(); len(rest) > 0; {
		first, count := rest[0], 1
		for count < len(rest) && rest[count].Resource == first.Resource {
			count++
		}
		resource := fileResource{Module: first.Module.String(), Mode: first.Mode, Type: first.Type, Name: first.Name}
		resource.Instances = make([]fileInstance, count)
		providers := make([]addr.ProviderConfig, count)
		for i, at := range rest[:count] {
			instance, err := encoder.encode(at, s.Objects[at])
			if err != nil {
				return nil, err
			}
			resource.Instances[i], providers[i] = instance, s.Objects[at].Provider
		}
		resource.nameProviders(providers)
		resources, rest = append(resources, resource), rest[count:]
	}
	return resources, nil
}

// nameProviders takes each instance's provider. The format allows a resource one provider block, and a
// partial apply can leave it two. OpenTofu refuses such a state and Terraform drops the resource, so
// they are shown the first block for all, and the other objects name theirs in a field that they skip.
func (r *fileResource) nameProviders(providers []addr.ProviderConfig) {
	first := providers[0]
	keyed := slices.ContainsFunc(providers, func(p addr.ProviderConfig) bool { return p.Block() == first.Block() && p.Key != addr.NoKey })
	if !keyed {
		r.Provider = first.String()
	}
	for i, provider := range providers {
		if provider.Block() != first.Block() {
			r.Instances[i].OwnProvider, provider = provider.String(), first
		}
		if keyed {
			r.Instances[i].Provider = provider.String()
		}
	}
}

// objectEncoder remembers the names of dependencies, which most objects share. One for a single object has no map.
type objectEncoder struct {
	names map[addr.Resource]string
}

func (e *objectEncoder) encode(at addr.Object, o *Object) (fileInstance, error) {
	instance := fileInstance{
		Key: at.Key, Deposed: at.Deposed, SchemaVersion: o.SchemaVersion, Attributes: o.Attributes, Flat: o.Flat,
		Identity: o.Identity, Private: o.Private, CreateBeforeDestroy: o.CreateBeforeDestroy,
		Protected: o.Protected, Retained: o.Retained, Due: o.Due, Confidential: o.Confidential, Baseline: o.Baseline, Dependencies: make([]string, len(o.Dependencies)),
	}
	if o.Tainted {
		instance.Status = taintedStatus
	}
	if o.Identity != nil {
		instance.IdentityVersion = &o.IdentityVersion
	}
	for i, dependency := range o.Dependencies {
		name, ok := e.names[dependency]
		if !ok {
			if name = dependency.String(); e.names != nil {
				e.names[dependency] = name
			}
		}
		instance.Dependencies[i] = name
	}
	slices.Sort(instance.Dependencies)
	var err error
	if instance.Sensitive, err = encodePaths(o.Sensitive); err != nil {
		return instance, fmt.Errorf("%s: %w", at, err)
	}
	return instance, nil
}

// EncodeObject writes one object whole, as an instance of format 4 with its provider.
func EncodeObject(o *Object) (json.RawMessage, error) {
	instance, err := new(objectEncoder).encode(addr.Object{}, o)
	if err != nil {
		return nil, err
	}
	instance.Provider = o.Provider.String()
	return json.Marshal(instance)
}
