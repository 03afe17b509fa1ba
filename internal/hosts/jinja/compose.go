package jinja

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// loaded is a template that another includes, imports or extends.
type loaded struct {
	*template
	path string
}

// load reads the first of the names that is in the search path. It returns nil only if that is allowed.
func (f *frame) load(names any, mayBeMissing bool) *loaded {
	choices, isList := value.Items(defined(names))
	if !isList {
		choices = []any{names}
	}
	for _, choice := range choices {
		if isUndefined(force(choice)) {
			continue
		} else if path, found := f.env.findIncluded(asText(choice, "the name of a template")); found {
			s := f.syntax.as(formIncluded)
			f.spend(100 * stepCost)
			source, isSecret := f.env.readTemplate(path)
			return &loaded{parseFile(source, &s, path, isSecret), path}
		}
	}
	if !mayBeMissing {
		fail("the template %s is not found. It must be below one of %s, or their templates folders", f.str(names), strings.Join(f.env.SearchPath, ", "))
	}
	return nil
}

// findIncluded never leaves the search path: to Jinja, a name with .. is not found, and one that starts with / is relative.
func (c Controller) findIncluded(name string) (string, bool) {
	if slices.Contains(strings.Split(filepath.ToSlash(name), "/"), "..") {
		return "", false
	}
	for _, folder := range c.SearchPath {
		for _, subfolder := range []string{"templates", ""} {
			path := localpath.From(c.Dir, filepath.Join(folder, subfolder, name))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path, true
			}
		}
	}
	return "", false
}

// visitPage renders another template, and returns the frame of its top level.
func (f *frame) visitPage(t *loaded, withContext bool, out *output) *frame {
	p := &page{run: f.run, env: f.env, syntax: f.syntax}
	if p.top = (&frame{page: p, file: t.path}); withContext {
		p.variables, p.top.outer = f.variables, f
	}
	at := f.at
	f.enter()
	p.execute(t.template, out)
	f.leave()
	f.at = at
	return p.top
}

func (s includeStatement) execute(f *frame, out *output) {
	if t := f.load(s.file.eval(f), s.ignoresMissing); t != nil {
		// Even after extends, what is included is put out.
		wasMuted := out.isMuted
		out.isMuted = false
		f.visitPage(t, s.withContext, out)
		out.isMuted = wasMuted
	}
}

// module is an imported template.
type module struct{ top *frame }

func (m *module) attribute(name string) (any, bool) {
	v, has := m.top.own(name)
	return v, has && name[0] != '_'
}

func (e importExpr) eval(f *frame) any {
	return &module{f.visitPage(f.load(e.file.eval(f), false), e.withContext, &output{})}
}

func (s fromStatement) execute(f *frame, _ *output) {
	imported := s.eval(f).(*module)
	for i, name := range s.names {
		v, has := imported.attribute(name)
		if !has {
			v = undefinedf("%s does not define %s", imported.top.file, name)
		}
		f.set(s.aliases[i], v)
	}
}
