package run

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/playbook"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// prompt asks for vars_prompt. Without a terminal, a default serves.
func (r *Run) prompt(p *playbook.Play) *value.Dict {
	answers := value.NewDict()
	for _, entry := range playbook.Listed(p.Root.Keys.Get("vars_prompt")) {
		s := r.scopeOf(nil, nil, p.Root)
		asked, _ := s.resolve("vars_prompt", entry).(*value.Dict)
		name, isPrivate := textOr(asked.Get("name"), ""), s.flagOr("private", asked.Get("private"), true)
		question, answer := textOr(asked.Get("prompt"), "input for "+name), ""
		switch {
		case s.problem != nil || r.Extra.Has(name):
		case name == "" || asked.Has("encrypt"):
			s.problem = errors.New("an entry of vars_prompt needs a name, and cannot have encrypt. Use the filter password_hash")
		case r.Ask == nil && !asked.Has("default"):
			s.problem = fmt.Errorf("nobody can be asked for %s. Give it with -e", name)
		case r.Ask != nil:
			if answer, s.problem = r.Ask(question, isPrivate); s.problem == nil && s.flagOr("confirm", asked.Get("confirm"), false) {
				if again, err := r.Ask("confirm "+question, isPrivate); err != nil || again != answer {
					s.problem = cmp.Or(err, fmt.Errorf("the two answers for %s differ", name))
				}
			}
		}
		if r.stop(s.placedProblem()); s.problem != nil {
			break
		} else if answers.Set(name, answer); answer == "" && asked.Has("default") {
			answers.Set(name, asked.Get("default"))
		} else if isPrivate {
			answers.Set(name, sealed(answer))
		}
	}
	return answers
}
