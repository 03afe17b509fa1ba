package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func copyModule() *module.Module {
	return &module.Module{Names: []string{"copy"}, Run: runCopy, Params: delivering(
		module.Param{Name: "src"}, module.Param{Name: "content", Type: module.Raw}, module.Param{Name: "checksum"},
		flag("remote_src", false), flag("decrypt", true), flag("local_follow", true),
	)}
}

// delivering adds the parameters that deliver honours.
func delivering(params ...module.Param) []module.Param {
	return owning(append(params, module.Param{Name: "dest", Required: true}, module.Param{Name: "validate"},
		module.Param{Name: "directory_mode", Type: module.Raw}, flag("backup", false), flag("force", true), flag("follow", false))...)
}

func runCopy(c *module.Call) (*value.Dict, error) {
	if c.String("src") != "" && c.Args.Has("content") {
		return nil, errors.New("src and content are mutually exclusive")
	} else if c.String("src") == "" && !c.Args.Has("content") {
		return nil, errors.New("src (or content) is required")
	}
	dest, err := c.Path("dest")
	if err != nil {
		return nil, err
	}
	var src *source
	switch {
	case c.Args.Has("content"):
		src, err = contentSource(c)
	case c.Bool("remote_src"):
		return copyOnHost(c, dest)
	default:
		file, info, failure := findLocal(c, "files")
		if failure != nil {
			return nil, failure
		} else if info.IsDir() {
			return copyLocalTree(c, file, dest)
		}
		src, err = localSource(c, file, info)
	}
	if err != nil {
		return nil, err
	}
	return deliver(c, src, dest)
}

func contentSource(c *module.Call) (_ *source, err error) {
	content := c.Args.Get("content")
	text := value.Str(content)
	if _, isList := value.Items(content); isList || value.TypeName(content) == "dict" {
		text, err = value.JSON{ASCII: true}.Encode(content)
	}
	if c.Args.Get("mode") == "preserve" {
		err = errors.New("mode=preserve needs a src to take the mode from")
	}
	return memorySource([]byte(text)), err
}

func copyOnHost(c *module.Call, dest string) (*value.Dict, error) {
	path, err := c.Path("src")
	if err != nil {
		return nil, err
	}
	s, err := look(c, path, thenDigest, "sha1")
	if err != nil {
		return nil, err
	} else if s.target.is(kindFolder) {
		return copyHostTree(c, path, dest)
	}
	src, err := hostSource(s)
	if err != nil {
		return nil, err
	}
	return deliver(c, src, dest)
}

// deliver makes dest, or the source's name in it, have the source's content and the task's ownership.
func deliver(c *module.Call, src *source, dest string) (*value.Dict, error) {
	if want := c.String("checksum"); want != "" && !strings.EqualFold(want, src.sha1) {
		return value.NewDict("changed", false, "checksum", src.sha1, "expected_checksum", want), errors.New("the source does not have the expected checksum")
	}
	inside, makesFolders := src.name, strings.HasSuffix(dest, "/")
	if makesFolders && src.name != "" {
		dest, inside = dest+src.name, ""
	}
	s, err := lookInside(c, dest, inside, thenDigest, "sha1")
	if err != nil {
		return nil, err
	}
	owner, err := newSettler(c, src.ownership(c), s.umask)
	old, result := s.at(c.Bool("follow")), value.NewDict("changed", false, "dest", s.path)
	switch {
	case err != nil:
		return nil, err
	case src.name == "" && (makesFolders || s.target.is(kindFolder)):
		return nil, errors.New("can not use content with a dir as dest")
	case old != nil && !c.Bool("force"):
		return result, nil
	case s.target != nil && !s.target.is(kindRegular) && !old.is(kindLink):
		return nil, notRegular(s.path)
	case old.is(kindRegular) && digestOf(s.extra) == src.sha1:
		d := newChange(s.path)
		changed, err := owner.settleOne(old, d)
		if changed && !c.Check && err == nil {
			if s, err = look(c, s.path, thenNothing); err == nil {
				old = s.target
			}
		}
		return old.describe(result.Update(value.NewDict("changed", changed, "path", old.path, "checksum", src.sha1, "diff", d.dict()))), err
	}
	if result.Set("changed", true).Set("checksum", src.sha1); c.Diff {
		diff, err := sourceDiff(c, src, s)
		if result.Set("diff", value.NewList(diff)); err != nil {
			return nil, err
		}
	}
	if c.Check {
		return result, nil
	}
	return overwrite(owner, src, s, makesFolders, result)
}

func overwrite(owner *settler, src *source, s *sight, makesFolders bool, result *value.Dict) (*value.Dict, error) {
	if missing := s.missingParents(); len(missing) > 0 && !makesFolders {
		return nil, fmt.Errorf("Destination directory %s does not exist", parent(s.path)) //nolint:staticcheck // Playbooks match on these words.
	} else if folders, err := folderSettler(owner.c, s.umask); err != nil {
		return nil, err
	} else if err := folders.makeFolders(missing); err != nil {
		return nil, err
	}
	path, follow := s.path, owner.c.Bool("follow")
	if follow {
		path = s.resolved
	}
	written, backup, err := src.writeTo(owner, path, s.at(follow))
	if err != nil {
		return explain(err)
	} else if backup != "" {
		result.Set("backup_file", backup)
	}
	if src.md5 != "" {
		result.Set("md5sum", src.md5)
	}
	return written.describe(result.Set("dest", path).Set("src", src.hostFile+src.localFile)), nil
}

// folderSettler is for the folders that a copy makes.
func folderSettler(c *module.Call, umask int) (*settler, error) {
	o := ownershipOf(c)
	o.Mode = c.Args.Get("directory_mode")
	return newSettler(c, o, umask)
}

func sourceDiff(c *module.Call, src *source, dest *sight) (_ *value.Dict, err error) {
	var before, after []byte
	switch isFile := dest.target.is(kindRegular); {
	case src.isSecret:
		return skippedDiff(dest.path, "is from a vault"), nil
	case src.hostFile != "":
		// Keys are often copied within a host, and Ansible never shows those.
		return skippedDiff(dest.path, "is from a file on the host"), nil
	case src.size > maxDiff || isFile && dest.target.size > maxDiff:
		return tooLarge(dest.path), nil
	case isFile && !strings.Contains(dest.access, "r"):
		return skippedDiff(dest.path, "is not readable"), nil
	case isFile:
		before, _, err = Read(c, dest.path)
	}
	if err == nil {
		after, err = src.head(maxDiff)
	}
	diff := Diff(dest.path, before, after)
	if !dest.target.is(kindRegular) {
		diff.Delete("before_header")
	}
	return diff, err
}
