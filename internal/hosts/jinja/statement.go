package jinja

func (s dataStatement) execute(f *frame, out *output) { out.add(f.run, s.text) }

func (s printStatement) execute(f *frame, out *output) {
	if !out.isMuted {
		out.add(f.run, defined(s.eval(f)))
	}
}

func (s ifStatement) execute(f *frame, out *output) {
	if truth(s.test.eval(f)) {
		f.executeAll(s.yes, out)
	} else {
		f.executeAll(s.no, out)
	}
}

func (s setStatement) execute(f *frame, _ *output) { f.assign(s.target, s.value.eval(f)) }

func (s withStatement) execute(f *frame, out *output) {
	inner := f.inner()
	for _, setting := range s.settings {
		inner.assign(setting.target, setting.value.eval(f))
	}
	inner.executeAll(s.body, out)
}

func (f *frame) assign(target expr, v any) {
	switch target := target.(type) {
	case variable:
		f.set(target.name, v)
	case attributeExpr:
		space, isNamespace := force(target.of.eval(f)).(*namespace)
		if !isNamespace {
			fail("only an attribute of a namespace() can be set; for a dict, use update")
		}
		space.entries.Set(target.name, v)
	case tupleExpr:
		items := iterate(v)
		if len(items) != len(target) {
			fail("%d values cannot be unpacked into %d names", len(items), len(target))
		}
		for i, item := range items {
			f.assign(target[i], item)
		}
	}
}

func (e *captureExpr) eval(f *frame) any {
	return f.leniently(func() any { return f.inner().capture(*e) })
}
