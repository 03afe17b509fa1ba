package files

import (
	"fmt"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func checksumAlgorithm() module.Param {
	return module.Param{Name: "checksum_algorithm checksum checksum_algo", Default: "sha1", Choices: []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}}
}

func statModule() *module.Module {
	return &module.Module{Names: []string{"stat"}, Run: runStat, Params: []module.Param{
		{Name: "path dest name", Required: true}, checksumAlgorithm(), flag("follow", false), flag("get_checksum", true),
		flag("get_mime mime mime_type mime-type", true), flag("get_attributes attr attributes", true),
	}}
}

const thenDetails = thenStat + hasher + `
if [ "$1" ] && [ -f "$_path" ] && [ -r "$_path" ] && { [ "$2" ] || [ -z "$_follow" ]; }; then hasher "$1"; $_hash <"$_path" || exit; fi
printf '\0'; if [ "$3" ] && command -v file >/dev/null; then file -b --mime-type --mime-encoding "$_path" 2>/dev/null; fi
printf '\0'; if [ "$4" ] && command -v lsattr >/dev/null; then lsattr -vd "$_path" 2>/dev/null; fi
exit 0`

func runStat(c *module.Call) (*value.Dict, error) {
	path, err := c.Path("path")
	if err != nil {
		return nil, err
	}
	algorithm, s := "", &sight{}
	if c.Bool("get_checksum") {
		algorithm = c.String("checksum_algorithm")
	}
	if path != "" {
		if s, err = look(c, path, thenDetails, algorithm, when(c.Bool("follow")), when(c.Bool("get_mime")), when(c.Bool("get_attributes"))); err != nil {
			return nil, err
		}
	}
	e := s.at(c.Bool("follow"))
	if e == nil {
		return value.NewDict("changed", false, "stat", value.NewDict("exists", false)), nil
	}
	stat := e.facts().Update(value.NewDict("exists", true, "path", path, "blocks", e.blocks, "block_size", e.blockSize, "device_type", e.rdev,
		"readable", strings.Contains(s.access, "r"), "writeable", strings.Contains(s.access, "w"), "executable", strings.Contains(s.access, "x")))
	if e.is(kindLink) {
		stat.Set("lnk_source", s.resolved).Set("lnk_target", s.link)
	}
	details := strings.Split(s.extra+"\x00\x00", "\x00")
	if details[0] != "" {
		stat.Set("checksum", digestOf(details[0]))
	}
	if kind, charset, isKnown := strings.Cut(strings.TrimSpace(details[1]), "; charset="); isKnown {
		stat.Set("mimetype", kind).Set("charset", charset)
	} else if c.Bool("get_mime") {
		stat.Set("mimetype", "unknown").Set("charset", "unknown")
	}
	if c.Bool("get_attributes") {
		stat.Update(attributes(details[2]))
	}
	return value.NewDict("changed", false, "stat", stat), nil
}

// facts are those that both stat and find give.
func (e *entry) facts() *value.Dict {
	facts := value.NewDict("path", e.path, "mode", fmt.Sprintf("%04o", e.perm), "uid", e.uid, "gid", e.gid, "size", e.size, "inode", e.inode, "dev", e.device,
		"nlink", e.links, "atime", e.atime, "mtime", e.mtime, "ctime", e.ctime,
		"isdir", e.is(kindFolder), "ischr", e.is(kindChar), "isblk", e.is(kindBlock), "isreg", e.is(kindRegular), "isfifo", e.is(kindFIFO),
		"islnk", e.is(kindLink), "issock", e.is(kindSocket))
	for i, name := range strings.Fields("xoth woth roth xgrp wgrp rgrp xusr wusr rusr - isgid isuid") {
		if name != "-" {
			facts.Set(name, e.perm&(1<<i) != 0)
		}
	}
	if e.owner != "" {
		facts.Set("pw_name", e.owner)
	}
	if e.group != "" {
		facts.Set("gr_name", e.group)
	}
	return facts
}

// attributes reads a line of lsattr -v.
func attributes(line string) *value.Dict {
	names, fields := &value.List{}, strings.Fields(line)
	if len(fields) < 2 {
		return value.NewDict("version", nil, "attributes", names, "attr_flags", "")
	}
	flags := strings.ReplaceAll(fields[1], "-", "")
	for _, letter := range flags {
		if name := map[rune]string{
			'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents", 'E': "encrypted",
			'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero", 'S': "synchronous",
			't': "notail", 'T': "blockroot", 'u': "undelete",
		}[letter]; name != "" {
			names.Items = append(names.Items, name)
		}
	}
	return value.NewDict("version", fields[0], "attributes", names, "attr_flags", flags)
}
