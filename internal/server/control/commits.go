package control

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/server/db"
	"github.com/cairn-iac/cairn/internal/server/forge"
	"github.com/cairn-iac/cairn/internal/server/model"
)

// A webhook only says where to look. What counts is what the repository has then, so a late, repeated or lost one does no harm.
func (s *Service) sync(ctx context.Context, job syncJob, attempt int) (err error) {
	if job.Event != nil && job.Event.Pull != nil {
		err = s.syncPull(ctx, job.Repository, job.Event, attempt)
	} else {
		err = s.syncBranches(ctx, job.Repository, job.Event)
	}
	if err = s.noteTrouble(ctx, job.Repository, err); job.Event == nil {
		return nil // The next poll tries again.
	}
	return err
}

func (s *Service) stacksOf(ctx context.Context, repository string) ([]*model.Stack, error) {
	return read(ctx, s, func(c *db.Conn) ([]*model.Stack, error) {
		return db.Docs[*model.Stack](c, `SELECT doc FROM stacks WHERE repository = $1 ORDER BY id`, repository), nil
	})
}

// pathsOf returns the files and folders that a stack's plans are made of.
func pathsOf(stack *model.Stack) []string {
	paths := append([]string{stack.Settings.Folder}, stack.Settings.Watch...)
	for _, relative := range slices.Concat(stack.Folders, stack.Settings.VarFiles) {
		if inside := path.Join(stack.Settings.Folder, relative); !strings.HasPrefix(inside, "..") {
			paths = append(paths, inside)
		}
	}
	return union(paths)
}

func touches(changed []string, stack *model.Stack) bool {
	return slices.ContainsFunc(pathsOf(stack), func(folder string) bool {
		return slices.ContainsFunc(changed, func(file string) bool { return folder == "." || file == folder || strings.HasPrefix(file, folder+"/") })
	})
}

func (s *Service) commitAuthors(ctx context.Context, settings model.Settings, from, to string, paths []string) ([]string, error) {
	repository, err := s.repository(ctx, settings.Repository)
	if err != nil {
		return nil, err
	}
	return s.mirrorOf(repository).Authors(ctx, from, to, paths)
}

// syncBranches brings each stack of a repository up to its branch's tip. The event, if there is one, says who pushed.
func (s *Service) syncBranches(ctx context.Context, name string, event *forge.Event) error {
	repository, err := s.repository(ctx, name)
	if err != nil {
		return err
	}
	// The stacks are read before the fetch, so that no tip is older than what they have seen.
	stacks, err := s.stacksOf(ctx, name)
	var refs []string
	for _, stack := range stacks {
		refs = union(refs, branchRef(stack.Settings.Branch))
	}
	if err != nil || len(refs) == 0 || (event != nil && !slices.Contains(refs, branchRef(event.Branch))) {
		return err
	}
	clone := s.mirrorOf(repository)
	tips, err := clone.Tips(ctx, refs...)
	if err != nil {
		return err
	}
	pusher := ""
	if event != nil {
		// Whoever only merges a pull request has not written it. Anyone else could have put any name on a commit.
		if pusher, err = forgeOf(repository).AuthorOfMerge(ctx, event.Commit); err != nil {
			return err
		}
		pusher = cmp.Or(pusher, event.Sender)
	}
	changes, stale := map[[2]string][]string{}, false
	for _, stack := range stacks {
		p := push{from: stack.Seen, to: cmp.Or(tips[branchRef(stack.Settings.Branch)], stack.Seen)}
		if event != nil && event.Branch == stack.Settings.Branch {
			p.pusher = pusher
		}
		if p.from != p.to {
			changed, known := changes[[2]string{p.from, p.to}]
			if !known {
				// After a forced push the earlier tip may have gone, and then all counts as changed.
				if changed, err = clone.Changed(ctx, p.from, p.to); err != nil {
					changed = nil
				} else {
					changed = append([]string{}, changed...)
				}
				changes[[2]string{p.from, p.to}] = changed
			}
			if p.touches = changed == nil || touches(changed, stack); p.touches {
				if p.authors, err = clone.Authors(ctx, p.from, p.to, pathsOf(stack)); err != nil {
					return err
				}
				p.subject, _ = clone.Subject(ctx, p.to) // It is only shown.
			}
		} else if p.pusher == "" || stack.Status.IsOver() {
			continue
		}
		if err := unlessGone(s.onStack(ctx, system, stack.ID(), func(c *change) error {
			stale = !c.follow(p) || stale
			return nil
		})); err != nil {
			return err
		}
	}
	if stale {
		return s.syncBranches(ctx, name, event)
	}
	return nil
}

// push is how a branch has moved, as one stack sees it.
type push struct {
	from, to, subject string
	touches           bool
	authors           []string
	// pusher is known only from a webhook.
	pusher string
}

// follow reports false if the stack has moved on meanwhile.
func (c *change) follow(p push) bool {
	if c.stack.Seen != p.from {
		return false
	}
	if c.stack.Seen = p.to; p.touches {
		c.authored(append(p.authors, p.pusher)...)
		c.supersede("there is a new commit", func(r *model.Run) bool { return r.Kind.Writes() })
		c.add(&model.Run{Request: model.Request{Kind: model.Deploy}, Commit: p.to, Subject: p.subject, Cause: "a commit to " + c.stack.Settings.Branch})
		return true
	}
	// A poll may have seen the commit before its webhook came.
	for _, run := range c.openRuns() {
		if run.Kind.Deploys() && p.pusher != "" && p.from == p.to {
			c.stack.Authors, run.Authors = union(c.stack.Authors, p.pusher), union(run.Authors, p.pusher)
			c.saveRun(run)
		}
	}
	return true
}

// authorsOfNewPaths returns who has changed, since the last deploy, the modules and files that a deploy's plan is the first to use.
func (s *Service) authorsOfNewPaths(ctx context.Context, by *Caller, folders []string) ([]string, error) {
	var run *model.Run
	var stack *model.Stack
	if err := s.DB.Read(ctx, func(c *db.Conn) (err error) {
		stack = stackOf(c, by.Token.Scope.String())
		run, err = runOf(c, by.Token.Scope.String(), by.Token.Run)
		return err
	}); err != nil || run.Kind != model.Deploy || by.Token.Phase != model.PlanPhase {
		return nil, err
	}
	known := pathsOf(stack)
	stack.Folders = folders
	paths := slices.DeleteFunc(pathsOf(stack), func(name string) bool { return slices.Contains(known, name) })
	if len(paths) == 0 {
		return nil, nil
	}
	repository, err := s.repository(ctx, stack.Settings.Repository)
	if err == nil {
		err = s.mirrorOf(repository).Ensure(ctx, run.Commit, branchRef(stack.Settings.Branch))
	}
	if err != nil {
		return nil, err
	}
	return s.mirrorOf(repository).Authors(ctx, stack.Deployed, run.Commit, paths)
}
