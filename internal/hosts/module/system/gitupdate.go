package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func (g *checkout) update(result *value.Dict) error {
	before, err := g.git("rev-parse", "HEAD")
	if result.Set("before", before).Set("after", before); err != nil || !g.Bool("update") {
		return err
	} else if err := g.resolve(); err != nil {
		return err
	}
	modified, err := g.localWork()
	if err != nil {
		return err
	}
	remote := g.String("remote")
	address, err := g.git("config", "--default=", "remote."+remote+".url")
	plain := func(address string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(address, "file://"), "/"), ".git")
	}
	moved := plain(address) != plain(g.repo)
	result.Set("remote_url_changed", moved).Set("changed", modified || moved)
	if err != nil {
		return err
	}
	if g.Check {
		result.Set("after", g.commit).Set("changed", modified || moved || !strings.HasPrefix(before, g.commit))
		return nil
	} else if moved {
		if _, err := g.git("remote", map[bool]string{true: "add", false: "set-url"}[address == ""], "--", remote, g.repo); err != nil {
			return err
		}
	}
	if _, err := g.git(slices.Concat([]string{"fetch"}, g.depth(), []string{"--", remote}, g.refspecs())...); err != nil {
		return err
	}
	return g.finish(result)
}

func (g *checkout) refspecs() []string {
	branch, tag := "*", "*"
	if g.branch+g.tag != "" && (g.depth() != nil || g.Bool("single_branch")) {
		branch, tag = g.branch, g.tag
	}
	var specs []string
	if branch != "" {
		specs = append(specs, "+refs/heads/"+branch+":refs/remotes/"+g.String("remote")+"/"+branch)
	}
	if tag != "" {
		specs = append(specs, "+refs/tags/"+tag+":refs/tags/"+tag)
	}
	return specs
}

// localWork fails, without force, for edits or commits that the update would lose.
func (g *checkout) localWork() (modified bool, err error) {
	edits, err := g.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
	if err != nil || g.Bool("force") {
		return edits != "", err
	} else if edits != "" {
		return true, fmt.Errorf("Local modifications exist in the destination: %s (force=no).", g.dest) //nolint:revive,staticcheck // Playbooks match on it.
	}
	if g.branch == "" {
		return false, nil
	}
	own, err := g.git("rev-list", "--max-count=1", "--ignore-missing", "refs/heads/"+g.branch, "--not", "--remotes", "--tags", g.commit, "--")
	if err == nil && own != "" {
		err = fmt.Errorf("the branch %s in %s has commits that are not pushed, which only force discards", g.branch, g.dest)
	}
	return false, err
}

// finish checks out what has been fetched.
func (g *checkout) finish(result *value.Dict) error {
	force, target := switches(g.Call, "force", "--force"), []string{"--detach", g.commit}
	if g.branch != "" {
		target = []string{"-B", g.branch, "refs/remotes/" + g.String("remote") + "/" + g.branch}
	}
	if _, err := g.git(slices.Concat([]string{"checkout"}, force, target, []string{"--"})...); err != nil {
		return err
	}
	if g.Bool("recursive") {
		if err := g.submodules(result, force); err != nil {
			return err
		}
	}
	after, err := g.git("rev-parse", "HEAD")
	if result.Set("after", after); err != nil || result.Get("before") == after {
		return err
	}
	result.Set("changed", true)
	if before, had := result.Get("before").(string); had && g.Diff {
		changes, err := g.git("diff", before, after, "--")
		result.Set("diff", value.NewDict("prepared", changes))
		return err
	}
	return nil
}

func (g *checkout) submodules(result *value.Dict, force []string) error {
	if out, err := g.Try(`[ -f "$1/.gitmodules" ]`, g.dest); err != nil || out.Status != 0 {
		return err
	}
	before, err := g.git("submodule", "status", "--recursive")
	for _, words := range [][]string{{"sync"}, append([]string{"update", "--init"}, force...)} {
		if err == nil {
			_, err = g.git(slices.Concat([]string{"submodule"}, words, []string{"--recursive"})...)
		}
	}
	after, statusErr := g.git("submodule", "status", "--recursive")
	if before != after {
		result.Set("changed", true).Set("submodules_changed", true)
	}
	return cmp.Or(err, statusErr)
}
