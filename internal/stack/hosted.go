package stack

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/cairn-iac/cairn/internal/govern/approval"
	"github.com/cairn-iac/cairn/internal/govern/rules"
	"github.com/cairn-iac/cairn/internal/lang/addr"
	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/state"
	"github.com/cairn-iac/cairn/internal/store/backend"
)

// HostedKind names the server as a backend, in plans and in terraform_remote_state.
const HostedKind = "cairn"

// Hosted is what a team server decides for a run, in the place of the configuration.
type Hosted struct {
	// Backend holds the state, with its versions and the audit log. HasState says whether there is one yet.
	Backend           backend.Settings
	HasState          bool
	Workspace, Commit string
	// Variables come before those of the automatic files. SecretVariables are made sensitive, and Secrets are masked as if they were.
	Variables       map[string]string
	SecretVariables []string
	Secrets         []string
	// Rules hold beside the repository's. The last that has approvals replaces all others'.
	Rules []*rules.Bundle
	// Approvers have approved the plan to be applied, and the server vouches for them.
	Approvers []approval.Approver
	// Who, Authors and Job go into the audit log.
	Who, Job string
	Authors  []string
	// Retries is set for the run that a warning about doubts would ask for.
	Retries bool
	// Outputs returns what another stack publishes.
	Outputs func(ctx context.Context, name string) (state.Outputs, error)
}

// resolveHosted refuses to plan everything anew where a backend block says that the state is elsewhere.
func (s *Stack) resolveHosted() bool {
	if block := s.root.Backend; block != nil && !s.Hosted.HasState {
		return s.diags.Add(diag.ErrorAt(block.DefRange, "The state has not moved to the server",
			"The server has no state for this stack, and the configuration has a backend. Migrate the state first or, if there is none, remove the block."))
	}
	if s.home == nil {
		s.home = &home{Settings: s.Hosted.Backend, kind: HostedKind}
	}
	return true
}

// imposedRules compiles the server's rules, once.
func (s *Stack) imposedRules() ([]*rules.Book, bool) {
	for s.Hosted != nil && len(s.imposed) < len(s.Hosted.Rules) {
		book, err := rules.Open(s.Hosted.Rules[len(s.imposed)])
		if !s.check("The server's rules cannot be used", err) {
			return nil, false
		}
		s.imposed = append(s.imposed, book)
	}
	return s.imposed, true
}

func (s *Stack) publishedOutputs(ctx context.Context, arguments cty.Value) (state.Outputs, error) {
	given := arguments.AsValueMap()
	switch name := given["stack"]; {
	case s.Hosted == nil:
		return nil, errors.New("the backend cairn gives a stack's published outputs, and works only in a run on the team server")
	case len(given) != 1 || name == cty.NilVal || name.IsNull() || name.Type() != cty.String:
		return nil, errors.New(`the backend cairn takes config = { stack = "TEAM/NAME" }`)
	default:
		return s.Hosted.Outputs(ctx, name.AsString())
	}
}

// ReviewPlan reads a saved plan and reviews it by the rules that it holds, and the server's. It runs no provider.
func (s *Stack) ReviewPlan(ctx context.Context, path string) (*Proposal, []approval.Need, bool) {
	p, ok := s.ReadPlan(path)
	if !ok || p.Errored {
		return p, nil, ok
	}
	s.review(ctx, p, false)
	return p, p.rules.Signing().Needs(p.Plan), true
}

// Digest names a saved plan.
func (p *Proposal) Digest() string { return p.digest }

// Dependencies returns what each block of a plan that this run has made needs, directly or not.
func (p *Proposal) Dependencies() map[addr.Resource][]addr.Resource {
	all := map[addr.Resource][]addr.Resource{}
	for at, object := range p.stored.Objects {
		all[at.Static()] = object.Dependencies
	}
	for at, block := range p.run.Graph.Resources {
		all[at] = block.Dependencies
	}
	return all
}

// LocalFolders returns those of the loaded tree's modules that were not downloaded.
func (s *Stack) LocalFolders() []string {
	folders := map[string]bool{}
	var visit func(*config.Module)
	visit = func(module *config.Module) {
		folders[module.Dir] = true
		for _, call := range module.Calls {
			if call.Module != nil && config.IsLocalSource(call.Source) {
				visit(call.Module)
			}
		}
	}
	if s.root != nil {
		visit(s.root)
	}
	return slices.Sorted(maps.Keys(folders))
}

// OutsideFiles returns the files and folders beyond the root's own that a plan rests on.
func (s *Stack) OutsideFiles(p *Proposal) (paths []string) {
	for _, reading := range s.storableFiles(p) {
		if relative, err := filepath.Rel(s.Dir, s.Path(reading.Path)); err == nil && !filepath.IsLocal(relative) {
			paths = append(paths, filepath.ToSlash(relative))
		}
	}
	return paths
}
