package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// The kinds of entry, as the upper bits of a mode have them.
const (
	kindFIFO    = 0o010000
	kindChar    = 0o020000
	kindFolder  = 0o040000
	kindBlock   = 0o060000
	kindRegular = 0o100000
	kindLink    = 0o120000
	kindSocket  = 0o140000
)

// entry is what stat says of a path. A nil one stands for nothing being there.
type entry struct {
	path                                                          string
	kind, perm                                                    int
	uid, gid, size, links, inode, device, blocks, blockSize, rdev int
	atime, mtime, ctime                                           float64
	// owner and group are empty for an id that has no name.
	owner, group string
	// followed says that path may be a link to what is described.
	followed bool
}

// parseEntries reads what $_stat prints. A name may hold newlines, so each record starts with two slashes, which no name in a folder has.
func parseEntries(text string) ([]*entry, error) {
	var entries []*entry
	for _, record := range strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\n//")[1:] {
		fields := strings.SplitN(record, ":", 17)
		if len(fields) < 17 {
			return nil, fmt.Errorf("the host's stat printed %q", record)
		}
		e := &entry{path: fields[16], owner: accountName(fields[12], fields[1]), group: accountName(fields[13], fields[2])}
		// Inodes and devices may need all 64 bits, and a locale may put a comma in a time.
		var inode, device uint64
		var mode, major, minor int
		numbers := strings.ReplaceAll(strings.Join(append(fields[:12:12], fields[14:16]...), " "), ",", ".")
		if _, err := fmt.Sscanf(numbers, "%x %d %d %d %d %d %d %d %d %f %f %f %x %x", &mode, &e.uid, &e.gid, &e.size, &e.links,
			&inode, &device, &e.blocks, &e.blockSize, &e.atime, &e.mtime, &e.ctime, &major, &minor); err != nil {
			return nil, fmt.Errorf("the host's stat printed %q: %w", record, err)
		}
		e.kind, e.perm, e.inode, e.device = mode&^0o7777, mode&0o7777, int(inode), int(device)
		e.rdev = major<<8 | minor&0xff | minor&^0xff<<12
		entries = append(entries, e)
	}
	return entries, nil
}

func accountName(printed, id string) string {
	if printed == "UNKNOWN" || printed == id {
		return ""
	}
	return printed
}

func (e *entry) is(kind int) bool { return e != nil && e.kind == kind }

func (e *entry) sameFile(other *entry) bool {
	return e != nil && other != nil && e.inode == other.inode && e.device == other.device
}

// state is the file module's word for it.
func (e *entry) state() string {
	switch {
	case e == nil:
		return "absent"
	case e.kind == kindLink:
		return "link"
	case e.kind == kindFolder:
		return "directory"
	case e.links > 1:
		return "hard"
	}
	return "file"
}

func octal(perm int) string { return fmt.Sprintf("0%03o", perm) }

// describe adds what Ansible adds to any result that names a path that exists.
func (e *entry) describe(result *value.Dict) *value.Dict {
	if e == nil {
		return result
	}
	named := func(name string, id int) string {
		if name == "" {
			return strconv.Itoa(id)
		}
		return name
	}
	return result.Update(value.NewDict("uid", e.uid, "gid", e.gid, "owner", named(e.owner, e.uid), "group", named(e.group, e.gid),
		"mode", octal(e.perm), "state", e.state(), "size", e.size))
}
