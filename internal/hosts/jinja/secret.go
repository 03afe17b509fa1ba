package jinja

import (
	"errors"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (t *thunk) open(secret value.Secret) (result any) {
	opened := must(secret.Open())
	source, isTemplate := opened.(value.Template)
	if !isTemplate || !inline.marksUp(source.Text) {
		if opened != nil {
			t.env.SawSecret(value.Str(opened))
		}
		return force(t.env.lazy(opened, t.name))
	}
	t.env.SawSecret(source.Text)
	// A password may look like Jinja by chance, and then any message about it would quote a piece of it.
	if err := t.env.run.attempt(func() { result = force(t.env.lazy(source, t.name)) }); err != nil {
		if _, isLimit := errors.AsType[limitError](err); isLimit {
			raise(err)
		}
		fail("a value from a vault has Jinja in it that fails; mark it !unsafe if it is plain text")
	} else if isUndefined(result) {
		return undefinedf("a value from a vault has Jinja in it that uses something undefined")
	}
	t.env.reportSecrets(result, func(string) bool { return false })
	return result
}

// reportResult tells of what a template made of a secret. In a list or a dict, texts that are written in the clear are not secrets.
func (p *page) reportResult(result any, source string) {
	if text, isText := result.(string); isText {
		p.env.SawSecret(text)
		return
	}
	written := map[string]bool{}
	for _, v := range p.variables {
		if t, isThunk := v.(*thunk); isThunk {
			v = t.raw
		}
		p.eachText(v, 0, func(text string) { written[text] = true })
	}
	p.env.reportSecrets(result, func(text string) bool { return written[text] || strings.Contains(source, text) })
}

func (e *Env) reportSecrets(v any, isPublic func(string) bool) {
	e.run.eachText(v, 0, func(text string) {
		if !isPublic(text) {
			e.SawSecret(text)
		}
	})
}

// eachText passes over thunks, which tell of their own secrets.
func (r *run) eachText(v any, depth int, visit func(string)) {
	r.visit(depth, 1)
	if text, isText := value.Text(v); isText {
		visit(text)
	} else if d, isDict := v.(*value.Dict); isDict {
		for _, entry := range d.All() {
			r.eachText(entry, depth+1, visit)
		}
	}
	items, _ := value.Items(v)
	for _, item := range items {
		r.eachText(item, depth+1, visit)
	}
}
