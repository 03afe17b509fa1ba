package system

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func gitModule() *module.Module {
	return &module.Module{
		Names: []string{"git"}, Run: runGit,
		Params: append(flags("force", "accept_hostkey", "accept_newhostkey", "single_branch"),
			module.Param{Name: "repo name", Required: true}, module.Param{Name: "dest"}, module.Param{Name: "version", Default: "HEAD"},
			module.Param{Name: "remote", Default: "origin"}, module.Param{Name: "depth", Type: module.Int}, module.Param{Name: "key_file"}, module.Param{Name: "ssh_opts"},
			module.Param{Name: "clone", Type: module.Bool, Default: true}, module.Param{Name: "update", Type: module.Bool, Default: true},
			module.Param{Name: "recursive", Type: module.Bool, Default: true}),
	}
}

// gitScript runs git in the folder $1, with the key $2 and the options $3 for ssh.
const gitScript = prelude + `
export GIT_TERMINAL_PROMPT=0 CAIRN_GIT_KEY="$2"
if [ "$2$3" ]; then export GIT_SSH_COMMAND="${GIT_SSH_COMMAND:-ssh} -o BatchMode=yes ${2:+-o IdentitiesOnly=yes -i \"\$CAIRN_GIT_KEY\"} $3"; fi
_folder=$1; shift 3
exec git -C "$_folder" "$@"
`

// checkout is one task. The version that it wants is a branch, a tag or else a commit.
type checkout struct {
	*module.Call
	repo, dest, key     string
	branch, tag, commit string
}

func (g *checkout) gitIn(folder string, words ...string) (string, error) {
	options := append(switches(g.Call, "accept_hostkey", "-o StrictHostKeyChecking=no", "accept_newhostkey", "-o StrictHostKeyChecking=accept-new"), g.String("ssh_opts"))
	out, err := g.Try(gitScript, append([]string{folder, g.key, strings.TrimSpace(strings.Join(options, " "))}, words...)...)
	if err == nil && out.Status != 0 {
		err = complaint("git "+words[0], out)
	}
	return strings.TrimSpace(out.Stdout), err
}

func (g *checkout) git(words ...string) (string, error) { return g.gitIn(g.dest, words...) }

func newCheckout(c *module.Call) (g *checkout, err error) {
	g = &checkout{Call: c, repo: c.String("repo")}
	if address, err := url.Parse(g.repo); strings.HasPrefix(g.repo, "http") && (err != nil || address.User != nil) {
		return nil, notNative("git with credentials in the URL, which git puts on a command line,")
	} else if c.String("dest") == "" && c.Bool("clone") {
		return nil, errors.New("dest is needed unless clone is false")
	}
	// git ignores depth for a plain path.
	if strings.HasPrefix(g.repo, "/") {
		g.repo = "file://" + g.repo
	}
	if g.dest, err = c.Path("dest"); err == nil {
		g.key, err = c.Path("key_file")
	}
	return g, errors.Join(err, plainNames(g.repo, c.String("version"), c.String("remote")))
}

// resolve asks the repository what the version is.
func (g *checkout) resolve() error {
	version := g.String("version")
	output, err := g.gitIn("", "ls-remote", "--symref", "--", g.repo, version, version+"^{}")
	if err != nil {
		return err
	}
	refs := map[string]string{}
	for _, line := range lines(output) {
		target, name, _ := strings.Cut(line, "\t")
		if branch, isSymbolic := strings.CutPrefix(target, "ref: refs/heads/"); !isSymbolic {
			refs[name] = target
		} else if name == "HEAD" {
			g.branch = branch
		}
	}
	switch tag := cmp.Or(refs["refs/tags/"+version+"^{}"], refs["refs/tags/"+version]); {
	case version == "HEAD" && refs["HEAD"] != "":
		g.commit = refs["HEAD"]
	case refs["refs/heads/"+version] != "":
		g.branch, g.commit = version, refs["refs/heads/"+version]
	case tag != "":
		g.tag, g.commit = version, tag
	case len(version) >= 4 && strings.Trim(version, "0123456789abcdef") == "":
		g.commit = version
	default:
		return fmt.Errorf("the repository has no branch or tag %s", version)
	}
	return nil
}

func runGit(c *module.Call) (*value.Dict, error) {
	g, err := newCheckout(c)
	if err != nil {
		return nil, err
	}
	out, err := c.Try(`[ "$1" ] && [ -e "$1/.git" ]`, g.dest)
	if err != nil {
		return nil, err
	}
	result := value.NewDict("changed", false, "before", nil)
	if out.Status == 0 {
		return result, g.update(result)
	} else if err := g.resolve(); err != nil {
		return nil, err
	} else if c.Check || !c.Bool("clone") {
		return result.Set("changed", true).Set("after", g.commit), nil
	}
	words := append([]string{"clone", "--origin=" + c.String("remote")}, g.depth()...)
	if name := cmp.Or(g.branch, g.tag); name != "" {
		words = append(append(words, "--branch="+name), switches(c, "single_branch", "--single-branch")...)
	}
	if _, err := g.gitIn("", append(words, "--", g.repo, g.dest)...); err != nil {
		return nil, err
	}
	return result.Set("changed", true), g.finish(result)
}

// depth is nothing for a commit, which may lie deeper.
func (g *checkout) depth() []string {
	if g.Int("depth") < 1 || g.branch+g.tag == "" {
		return nil
	}
	return []string{"--depth=" + strconv.Itoa(g.Int("depth"))}
}
