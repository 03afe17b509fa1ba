package jinja

import (
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

var dictMethods = sync.OnceValue(func() methods[*value.Dict] {
	return methods[*value.Dict]{
		"get":    define("key default?", func(c *invocation, d *value.Dict, a []any) any { return c.get(d, a) }),
		"keys":   listOfEntries(func(key, _ any) any { return key }),
		"values": listOfEntries(func(_, entry any) any { return entry }),
		"items":  listOfEntries(func(key, entry any) any { return value.Tuple{key, entry} }),
		"copy": define("", func(c *invocation, d *value.Dict, _ []any) any {
			c.spend(d.Len() * stepCost)
			return d.Clone()
		}),
		"update": define("*", func(c *invocation, d *value.Dict, _ []any) any {
			c.update(d)
			return nil
		}),
		"setdefault": define("key default?", func(c *invocation, d *value.Dict, a []any) any {
			entry := c.get(d, a)
			d.Set(c.key(a[0]), entry)
			return entry
		}),
		"pop": define("key default?", func(c *invocation, d *value.Dict, a []any) any {
			if !d.Has(c.key(a[0])) && len(c.args) < 2 {
				fail("pop has no default, and the dict lacks the key")
			}
			entry := c.get(d, a)
			c.spend(d.Len())
			d.Delete(c.key(a[0]))
			return entry
		}),
		"popitem": define("", func(c *invocation, d *value.Dict, _ []any) any {
			if c.spend(d.Len()); d.Len() == 0 {
				fail("popitem needs a dict that is not empty")
			}
			key := d.Keys()[d.Len()-1]
			defer d.Delete(key)
			return value.Tuple{key, d.Get(key)}
		}),
		"clear": define("", func(_ *invocation, d *value.Dict, _ []any) any {
			*d = value.Dict{}
			return nil
		}),
		"fromkeys": define("iterable value?", func(c *invocation, _ *value.Dict, a []any) any {
			d := value.NewDict()
			for _, key := range iterate(a[0]) {
				d.Set(c.key(key), a[1])
			}
			return d
		}),
	}
})

func (r *run) get(d any, keyAndDefault []any) any {
	if entry, has := entryOf(d, r.key(keyAndDefault[0])); has {
		return entry
	}
	return keyAndDefault[1]
}

func listOfEntries(pick func(key, entry any) any) *method[*value.Dict] {
	return define("", func(_ *invocation, d *value.Dict, _ []any) any {
		list := &value.List{Items: make([]any, 0, d.Len())}
		for key, entry := range d.All() {
			list.Items = append(list.Items, pick(key, entry))
		}
		return list
	})
}

// update takes the arguments of Python's dict(). It changes nothing if one of the values is undefined.
func (c *invocation) update(d *value.Dict) *value.Dict {
	if len(c.args) > 1 {
		fail("a dict is made or updated from one argument, besides those with names")
	}
	given := value.NewDict()
	for _, source := range c.args {
		if other, isDict := asDict(source); isDict {
			given.Update(other)
			continue
		}
		for _, entry := range iterate(source) {
			pair := iterate(entry)
			if len(pair) != 2 {
				fail("a dict needs pairs of a key and a value, and one item has %d parts", len(pair))
			}
			given.Set(c.key(pair[0]), pair[1])
		}
	}
	for _, entry := range given.All() {
		defined(entry)
	}
	c.spend(given.Len() * stepCost)
	return d.Update(given).Update(c.named)
}
