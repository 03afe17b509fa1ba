package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
)

// archive is one on the host, with a scratch folder to try it out in.
type archive struct {
	c             *module.Call
	file, scratch string
	isZip         bool
	// compression is tar's letter for it, since not every tar finds that out by itself.
	compression string
}

// harmlessOptions only choose or rename entries. Any other might make tar write outside the folder that it is given.
func harmlessOptions(options []string) error {
	known := strings.Fields(`--strip-components --strip --exclude --transform --xform --wildcards --no-wildcards --anchored --no-anchored
		--no-same-owner --same-owner --no-same-permissions --same-permissions --numeric-owner --show-stored-names --show-transformed-names -j`)
	for _, option := range options {
		if name, _, _ := strings.Cut(option, "="); strings.HasPrefix(option, "-") && !slices.Contains(known, name) {
			return fmt.Errorf("the option %s of unarchive is %w", name, module.ErrNotNative)
		}
	}
	return nil
}

const openArchiveScript = scratchScript + `file=${1:-$scratch/archive}
[ "$1" ] || cat >"$file" || exit 1
case $file in /*) ;; *) file=$PWD/$file ;; esac
mkdir "$scratch/trial" || exit 1
printf '%s\0%s\0' "$scratch" "$file"
dd if="$file" bs=4 count=1 2>/dev/null
trap - EXIT`

// openArchive uploads the source, unless it is on the host. The caller discards the scratch folder.
func openArchive(c *module.Call, src *source) (*archive, error) {
	command := shell.Command{Script: openArchiveScript, Args: []string{"", rand.Text(), src.hostFile}}
	if src.size == 0 {
		return nil, errors.New("the archive is an empty file")
	} else if src.hostFile == "" {
		reader, err := src.open()
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		command.Stdin, command.StdinSize = reader, int64(src.size)
	}
	out, err := try(c, command)
	fields := strings.SplitN(out.Stdout, "\x00", 3)
	if err != nil {
		return nil, err
	} else if out.Status != 0 || len(fields) < 3 {
		return nil, complaint(out)
	}
	a := &archive{c: c, scratch: fields[0], file: fields[1], isZip: fields[2] == "PK\x03\x04" || fields[2] == "PK\x05\x06"}
	for magic, letter := range map[string]string{"\x1f\x8b": "z", "BZh": "j", "\xfd7zX": "J"} {
		if strings.HasPrefix(fields[2], magic) {
			a.compression = letter
		}
	}
	return a, nil
}

func (a *archive) handler() string {
	if a.isZip {
		return "ZipArchive"
	}
	return map[string]string{"": "TarArchive", "z": "TgzArchive", "j": "TarBzipArchive", "J": "TarXzArchive"}[a.compression]
}

// words is the command that extracts, or lists.
func (a *archive) words(list bool) []string {
	options, include, exclude := a.c.Strings("extra_opts"), a.c.Strings("include"), a.c.Strings("exclude")
	switch {
	case a.isZip && len(exclude) > 0:
		include = append([]string{"-x"}, exclude...)
		fallthrough
	case a.isZip:
		if list {
			return slices.Concat([]string{"unzip", "-Z1", a.file}, include)
		}
		return slices.Concat([]string{"unzip", "-oq"}, options, []string{a.file}, include)
	}
	for _, pattern := range exclude {
		options = append(options, "--exclude="+pattern)
	}
	if !list {
		return slices.Concat([]string{"tar", "-x" + a.compression + "f", a.file}, options, []string{"--"}, include)
	} else if known, _ := dialect(a.c); known == gnuDialect { // It is known by now.
		options = append([]string{"--show-transformed-names", "--quoting-style=literal"}, options...)
	}
	return slices.Concat([]string{"tar", "-t" + a.compression + "f", a.file}, options, []string{"--"}, include)
}

func (a *archive) run(folder string, list bool) (string, error) {
	out, err := must(a.c, `cd -P "$1" && shift && exec "$@"`, append([]string{operand(folder)}, a.words(list)...)...)
	if err != nil {
		return "", fmt.Errorf("the archive could not be unpacked: %w", err)
	}
	return out, nil
}
