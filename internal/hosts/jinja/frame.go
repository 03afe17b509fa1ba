package jinja

import (
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// page is one rendering of a template, with those that it extends.
type page struct {
	*run
	env    *Env
	syntax *syntax
	// variables has those of the scope that were used, so that a change to one shows until the rendering ends.
	// It is nil in a template that is imported without context, which sees none.
	variables map[string]any
	top       *frame
	// blocks has each block's versions, from the child to the last parent.
	blocks map[string][]blockVersion
	// extends is the parent, from when it is named until it is rendered.
	extends *loaded
}

// frame has the names that one body has set.
type frame struct {
	*page
	outer    *frame
	bindings []binding
	// file is where the body is written, unless that is in a playbook.
	file string
}

type binding struct {
	name string
	v    any
}

func (f *frame) inner() *frame { return &frame{page: f.page, outer: f, file: f.file} }

func (f *frame) set(name string, v any) {
	for i := range f.bindings {
		if f.bindings[i].name == name {
			f.bindings[i].v = v
			return
		}
	}
	f.bindings = append(f.bindings, binding{name, v})
}

func (f *frame) own(name string) (any, bool) {
	for _, b := range f.bindings {
		if b.name == name {
			return b.v, true
		}
	}
	return nil, false
}

func (e variable) eval(f *frame) any {
	for at := f; at != nil; at = at.outer {
		if v, has := at.own(e.name); has {
			return v
		}
	}
	if v, has := f.variables[e.name]; has {
		return v
	} else if e.name == "self" && f.blocks != nil {
		return &templateReference{f.page}
	} else if f.variables != nil {
		raw, has := f.env.lookupVariable(e.name)
		if !has && e.name == "vars" && f.env.Scope != nil {
			raw, has = allVariables{f.env.Scope}, true
		}
		if has {
			v = f.env.lazy(raw, e.name)
			f.variables[e.name] = v
			return v
		}
	}
	if v := global(e.name); v != nil {
		return v
	}
	return &value.Undefined{Reason: "'" + e.name + "' is undefined"}
}

// render gives a forced value, which may hold thunks.
func (e *Env) render(t *template, source, file string) (result any) {
	p := &page{run: e.run, env: e, syntax: &t.syntax, variables: map[string]any{}}
	p.top = &frame{page: p, file: file}
	secrets := p.secrets
	if p.enter(); t.expression != nil {
		result = force(t.expression.eval(p.top))
	} else {
		var out output
		p.execute(t, &out)
		result = out.result(p.run)
		if text, isText := result.(string); isText {
			result = text + strings.Repeat(t.lastNewline, max(0, t.lastNewlines-countLastNewlines(text)))
		}
	}
	if p.leave(); p.secrets != secrets {
		p.reportResult(result, source)
	}
	return result
}

func (f *frame) executeAll(body []statement, out *output) {
	f.spend(len(body))
	for _, s := range body {
		if f.file != "" {
			f.at = value.Place{File: f.file, Line: s.line}
		}
		s.execute(f, out)
	}
}

// capture gives what a body puts out.
func (f *frame) capture(body []statement) any {
	var out output
	at := f.at
	f.enter()
	f.executeAll(body, &out)
	result := out.result(f.run)
	f.leave()
	f.at = at
	return result
}
