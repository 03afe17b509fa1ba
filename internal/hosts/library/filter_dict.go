package library

import (
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func dictFilters() table {
	return table{
		"items": shallow(define("", func(c *call) any { return list(pairs(c.input)) })),
		"attr": shallow(define("name", func(c *call) any {
			// Entries are not attributes, so only the type matters.
			owner := c.input
			if dict, is := owner.(*value.Dict); is && dict.Has(c.text("name", "")) {
				owner = value.NewDict()
			}
			return attribute(owner, c.text("name", ""))
		})),
		"dict2items": shallow(define("key_name? value_name?", func(c *call) any {
			return list(entries(c.input, asKey(c.or("key_name", "key")), asKey(c.or("value_name", "value"))))
		})),
		"items2dict": shallow(define("key_name? value_name?", func(c *call) any {
			dict := value.NewDict()
			for _, item := range asSequence(c.input, "the input") {
				dict.Set(asKey(entry(item, c.or("key_name", "key"))), entry(item, c.or("value_name", "value")))
			}
			return dict
		})),
		"extract": shallow(define("container morekeys?", func(c *call) any {
			more, isList := value.Items(c.get("morekeys"))
			if !isList && c.get("morekeys") != nil {
				more = []any{c.get("morekeys")}
			}
			found := attribute(c.get("container"), c.input)
			for _, key := range more {
				found = attribute(found, defined(key))
			}
			return found
		})),
		"combine":         define("* recursive? list_merge?", combine),
		"rekey_on_member": define("key duplicates?", rekey),
		"subelements":     shallow(define("subelements skip_missing?", subelements)),
	}
}

func pairs(v any) []any {
	dict := asDict(v, "the input")
	return mapped(dict.Keys(), func(key any) any { return value.Tuple{key, dict.Get(key)} })
}

func entries(v, keyName, valueName any) []any {
	dict := asDict(v, "the input")
	return mapped(dict.Keys(), func(key any) any { return value.NewDict(keyName, key, valueName, dict.Get(key)) })
}

func entry(item, key any) any {
	if index, isIndex := key.(int); isIndex && !isDict(item) {
		if items := asSequence(item, "each item"); index >= 0 && index < len(items) {
			return items[index]
		}
	}
	found, has := asDict(item, "each item").Lookup(asKey(key))
	if !has {
		fail("an item lacks the key %s", value.Repr(key))
	}
	return found
}

func combine(c *call) any {
	m := merger{c.flag("recursive", false), c.choice("list_merge", "replace", "keep", "append", "prepend", "append_rp", "prepend_rp")}
	dicts := flatten(c.all(), 1, true, 0)
	if len(dicts) == 0 {
		return value.NewDict()
	}
	result := dicts[len(dicts)-1]
	for _, lower := range slices.Backward(dicts[:len(dicts)-1]) {
		result = m.merge(asDict(lower, "what is combined"), asDict(result, "what is combined"))
	}
	return result
}

type merger struct {
	isRecursive bool
	lists       string
}

func (m merger) merge(low, high *value.Dict) *value.Dict {
	if value.Equal(low, high) {
		return high.Clone()
	}
	merged := low.Clone()
	for key, winner := range high.All() {
		switch loser := low.Get(key); {
		case m.isRecursive && isDict(loser) && isDict(winner):
			winner = m.merge(asDict(loser, ""), asDict(winner, ""))
		case isA[*value.List](loser) && isA[*value.List](winner):
			winner = list(m.mergeLists(iterate(loser), iterate(winner)))
		}
		merged.Set(key, winner)
	}
	return merged
}

func (m merger) mergeLists(low, high []any) []any {
	way, removesPresent := strings.CutSuffix(m.lists, "_rp")
	if removesPresent {
		low = slices.DeleteFunc(slices.Clone(low), func(item any) bool { return contains(high, item) })
	}
	return slices.Concat(map[string][][]any{"replace": {high}, "keep": {low}, "append": {low, high}, "prepend": {high, low}}[way]...)
}

func rekey(c *call) any {
	overwrites, items := c.choice("duplicates", "error", "overwrite") == "overwrite", c.input
	if dict, is := items.(*value.Dict); is {
		items = list(mapped(dict.Keys(), dict.Get))
	}
	rekeyed := value.NewDict()
	for _, item := range asSequence(items, "the input") {
		key := asKey(entry(asDict(item, "each item"), c.get("key")))
		if rekeyed.Has(key) && !overwrites {
			fail("two items have the same %s", value.Repr(c.get("key")))
		}
		rekeyed.Set(key, item)
	}
	return rekeyed
}

func subelements(c *call) any {
	path, isList := value.Items(c.get("subelements"))
	if !isList {
		path = anys(strings.Split(c.text("subelements", ""), "."))
	}
	joined := &value.List{}
	for _, parent := range parents(c.input) {
		for _, child := range children(parent, path, c.flag("skip_missing", false)) {
			joined.Items = append(joined.Items, value.Tuple{parent, child})
		}
	}
	return joined
}

func parents(v any) []any {
	if dict, is := v.(*value.Dict); is {
		return mapped(dict.Keys(), dict.Get)
	}
	return asSequence(v, "the input")
}

func children(parent any, path []any, skipsMissing bool) []any {
	for _, key := range path {
		if skipsMissing && !asDict(parent, "each item").Has(asKey(key)) {
			return nil
		}
		parent = entry(parent, key)
	}
	return asSequence(parent, "what the key leads to")
}
