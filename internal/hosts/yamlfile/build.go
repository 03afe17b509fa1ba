package yamlfile

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/hosts/vault"
)

// builder makes values of nodes. It is passed by value, so a change to it holds for all beneath a node.
type builder struct {
	*Source
	vault         *vault.Keyring
	warn          func(string)
	trusts, hides bool
	depth         int
}

func (s *Source) build(roots []*yaml.Node, o Options) (documents []any, err error) {
	meter := aliasMeter{source: s, sizes: map[*yaml.Node]int{}}
	for _, root := range roots {
		if _, err := meter.measure(root); err != nil {
			return nil, err
		}
	}
	return builder{Source: s, vault: o.Vault, warn: o.Warn, trusts: o.Trusted, hides: s.IsSecret && !o.RevealFile}.values(roots)
}

func (b builder) values(nodes []*yaml.Node) (items []any, err error) {
	items = make([]any, len(nodes))
	for i, n := range nodes {
		if items[i], err = b.value(n); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (b builder) value(n *yaml.Node) (any, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if b.depth++; b.depth > value.MaxDepth {
		return nil, value.Errorf(b.place(n), "the values are nested more than %d deep", value.MaxDepth)
	}
	tag := ""
	if n.Style&yaml.TaggedStyle != 0 {
		tag = n.Tag
	}
	if tag == "!unsafe" {
		b.trusts, tag = false, ""
	}
	switch isList := n.Kind == yaml.SequenceNode; {
	case n.Kind == yaml.ScalarNode:
		return b.scalar(n, tag)
	case isList && (tag == "" || tag == "!!seq"):
		items, err := b.values(n.Content)
		return &value.List{Items: items}, err
	case isList && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(n)
	case !isList && (tag == "" || tag == "!!map"):
		return b.dict(n)
	case !isList && tag == "!!set":
		members, err := b.dict(n)
		return value.NewList(members.Keys()...), err
	}
	return nil, b.tagError(n)
}

// tagError does not name the tag, which may be a password that starts with an exclamation mark.
func (b builder) tagError(n *yaml.Node) error {
	return value.Errorf(b.place(n), "a YAML tag is unknown, or does not fit its value. A value that starts with ! must be in quotes")
}

func (b builder) scalar(n *yaml.Node, tag string) (v any, err error) {
	at := b.place(n)
	switch {
	case tag == "!vault" || tag == "!vault-encrypted":
		return sealed(b.vault, []byte(n.Value), at), nil
	case tag != "":
		var fits bool
		if v, fits = resolveTagged(tag, n.Value); !fits {
			return nil, b.tagError(n)
		}
	case n.Style&^yaml.TaggedStyle == 0:
		v = Resolve(n.Value)
	default:
		v = n.Value
	}
	if text, isText := v.(string); isText && b.trusts && tag != "!!binary" {
		v = value.Template{Text: text, At: at}
	}
	if b.hides {
		return Hide(b.vault, v), nil
	}
	return v, nil
}

func sealed(keyring *vault.Keyring, data []byte, at value.Place) value.Secret {
	// One that stays shut is an error only where it is used.
	if plain, err := keyring.Decrypt(data); err == nil {
		keyring.Note(string(plain))
	}
	return value.Secret{Open: func() (any, error) {
		plain, err := keyring.Decrypt(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		return string(plain), nil
	}}
}

// Hide puts a string, a Template or a number in a value.Secret, and leaves any other value as it is.
func Hide(keyring *vault.Keyring, v any) any {
	if text, isText := value.Text(v); isText {
		keyring.Note(text)
	}
	switch v.(type) {
	case string, value.Template, int, float64:
		return value.Secret{Open: func() (any, error) { return v, nil }}
	}
	return v
}

func (b builder) dict(n *yaml.Node) (*value.Dict, error) {
	merged, own := value.NewDict(), value.NewDict()
	for pair := range slices.Chunk(n.Content, 2) {
		v, err := b.value(pair[1])
		if err != nil {
			return nil, err
		}
		if pair[0].Tag == "!!merge" {
			if !merge(merged, v) {
				return nil, value.Errorf(b.place(pair[0]), "<< takes a mapping, or a list of mappings")
			}
			continue
		}
		key, err := b.key(pair[0])
		if err != nil {
			return nil, err
		}
		if own.Has(key) && b.warn != nil {
			b.warn(fmt.Sprintf("%s: this key is in its mapping twice, and only the last counts.", b.place(pair[0])))
		}
		own.Set(key, v)
	}
	if merged.Len() > 0 {
		own = merged.Update(own)
	}
	own.At = b.place(n)
	return own, nil
}

// merge lets the first of a list of mappings win.
func merge(into *value.Dict, v any) (areMappings bool) {
	sources, isList := value.Items(v)
	if !isList {
		sources = []any{v}
	}
	for _, source := range slices.Backward(sources) {
		entries, isMapping := source.(*value.Dict)
		if !isMapping {
			return false
		}
		into.Update(entries)
	}
	return true
}

func (b builder) key(n *yaml.Node) (any, error) {
	b.trusts, b.hides = false, false
	key, err := b.value(n)
	if err != nil {
		return nil, err
	}
	switch key.(type) {
	case *value.Dict:
		return nil, value.Errorf(b.place(n), "a key cannot be a mapping. %s", quoteTemplates)
	case *value.List, value.Secret:
		return nil, value.Errorf(b.place(n), "a key cannot be a list or a vault")
	}
	return key, nil
}

func (b builder) pairs(n *yaml.Node) (any, error) {
	items, err := b.values(n.Content)
	for i, item := range items {
		entry, _ := item.(*value.Dict)
		if entry.Len() != 1 {
			return nil, b.tagError(n)
		}
		items[i] = value.Tuple{entry.Keys()[0], entry.Get(entry.Keys()[0])}
	}
	return &value.List{Items: items}, err
}
