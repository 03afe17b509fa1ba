package jinja

import (
	"math"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// iterate returns what a for loop visits, in a slice that must not be changed.
func iterate(v any) []any {
	switch v := defined(v).(type) {
	case *value.List:
		return v.Items
	case value.Tuple:
		return v
	case *value.Dict:
		return v.Keys()
	case *view:
		return value.NewList(v.Keys()...).Items
	case string:
		checkItems(len(v))
		return value.NewList(strings.Split(v, "")...).Items
	case blank:
		return nil
	default:
		fail("a value of the type %s is not iterable", typeName(v))
		return nil
	}
}

// loop takes items only as it needs them, since the body may change the list or what the filter tests.
type loop struct {
	*forStatement
	outer  *frame
	source *value.List
	// read counts the source's items that were looked at, and taken has those that passed the filter.
	read         int
	taken        []any
	index, depth int
	lastChanged  any
	at           value.Place
}

func (s *forStatement) execute(f *frame, out *output) { s.run(f, s.items.eval(f), 0, out) }

func (s *forStatement) run(f *frame, over any, depth int, out *output) {
	l := &loop{forStatement: s, outer: f, depth: depth, at: f.at}
	if l.source, _ = force(over).(*value.List); l.source == nil {
		l.source = &value.List{Items: iterate(over)}
	}
	dict, _ := force(over).(*value.Dict)
	for size := dict.Len(); l.has(l.index); l.index++ {
		turn := f.inner()
		turn.bindings = append(make([]binding, 0, 3), binding{"loop", l})
		turn.assign(s.target, l.taken[l.index])
		turn.executeAll(s.body, out)
		if f.at = l.at; dict.Len() != size {
			fail("the dict changed its size during the loop over it")
		}
	}
	if l.index == 0 {
		f.inner().executeAll(s.otherwise, out)
	}
	l.index = max(l.index-1, 0)
}

func (l *loop) has(index int) bool {
	for len(l.taken) <= index && l.read < len(l.source.Items) {
		item := l.source.Items[l.read]
		l.read++
		if l.outer.spend(stepCost); l.filter != nil {
			test := l.outer.inner()
			if test.assign(l.target, item); !truth(l.filter.eval(test)) {
				continue
			}
		}
		l.taken = append(l.taken, item)
	}
	return index < len(l.taken)
}

func (l *loop) length() int {
	if l.filter == nil {
		return len(l.source.Items)
	}
	l.has(math.MaxInt)
	return len(l.taken)
}

func (l *loop) attribute(name string) (any, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return l.length() - l.index, true
	case "revindex0":
		return l.length() - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return !l.has(l.index + 1), true
	case "length":
		return l.length(), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem", "nextitem":
		neighbour := l.index + 1
		if name == "previtem" {
			neighbour = l.index - 1
		}
		if neighbour < 0 || !l.has(neighbour) {
			return undefinedf("the loop has no %s here", name), true
		}
		return l.taken[neighbour], true
	case "cycle":
		return function(l.cycle), true
	case "changed":
		return function(l.changed), true
	}
	return nil, false
}

func (l *loop) cycle(c *invocation) any {
	if len(c.args) == 0 {
		fail("loop.cycle needs items")
	}
	return c.args[l.index%len(c.args)]
}

func (l *loop) changed(c *invocation) any {
	last := l.lastChanged
	l.lastChanged = value.Tuple(c.args)
	return !c.equal(last, l.lastChanged, 0)
}

func (l *loop) call(c *invocation) any {
	if !l.isRecursive {
		fail("loop can be called only if its for is marked recursive")
	}
	var out output
	c.enter()
	l.run(l.outer, c.bind("loop", 1, "iterable")[0], l.depth+1, &out)
	c.leave()
	return out.result(c.run)
}
