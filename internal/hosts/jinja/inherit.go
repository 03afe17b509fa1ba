package jinja

type blockVersion struct {
	*blockStatement
	file string
}

// execute runs a template, and then each that it extends.
func (p *page) execute(t *template, out *output) {
	depth := p.depth
	for f := p.top; ; p.enter() {
		p.addBlocks(t, f.file)
		if f.executeAll(t.body, out); p.extends == nil {
			p.depth = depth
			return
		}
		// The parent sees what the child has set.
		f = &frame{page: p, outer: f, file: p.extends.path}
		t, p.top, p.extends, out.isMuted = p.extends.template, f, nil, false
	}
}

func (p *page) addBlocks(t *template, file string) {
	for name, block := range t.blocks {
		if p.blocks == nil {
			p.blocks = map[string][]blockVersion{}
		}
		p.blocks[name] = append(p.blocks[name], blockVersion{block, file})
	}
}

func (s extendsStatement) execute(f *frame, out *output) {
	if f != f.top || f.extends != nil {
		fail("extends can be used only once, at the top level of a template")
	}
	f.extends, out.isMuted = f.load(s.file.eval(f), false), true
}

func (s *blockStatement) execute(f *frame, out *output) {
	versions := f.blocks[s.name]
	if !s.isScoped {
		f = f.top
	}
	if out.isMuted {
		return
	} else if versions[0].isRequired {
		fail("the block %s is required", s.name)
	}
	f.enter()
	f.blockFrame(versions).executeAll(versions[0].body, out)
	f.leave()
}

func (f *frame) blockFrame(versions []blockVersion) *frame {
	inner := &frame{page: f.page, outer: f, file: versions[0].file}
	if inner.set("super", undefinedf("the block %s has no parent", versions[0].name)); len(versions) > 1 {
		inner.set("super", &blockReference{f, versions[1:]})
	}
	return inner
}

// blockReference is super, or self.name.
type blockReference struct {
	outer    *frame
	versions []blockVersion
}

func (b *blockReference) call(c *invocation) any {
	c.bind(b.versions[0].name, 0)
	return b.outer.blockFrame(b.versions).capture(b.versions[0].body)
}

func (b *blockReference) attribute(name string) (any, bool) {
	return &blockReference{b.outer, b.versions[1:]}, name == "super" && len(b.versions) > 1
}

// templateReference is self.
type templateReference struct{ page *page }

func (t *templateReference) attribute(name string) (any, bool) {
	versions, has := t.page.blocks[name]
	return &blockReference{t.page.top, versions}, has
}
