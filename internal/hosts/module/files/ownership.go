package files

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
)

// Ownership is what a task asks of a file. What is empty is left as it is.
type Ownership struct {
	Owner, Group string
	// Mode is a number, or octal or symbolic text.
	Mode any
}

func ownershipOf(c *module.Call) Ownership {
	o := Ownership{c.String("owner"), c.String("group"), c.Args.Get("mode")}
	if o.Mode == "" {
		o.Mode = nil
	}
	return o
}

// settler gives entries an Ownership.
type settler struct {
	c *module.Call
	Ownership
	umask int
	ids   map[string]int
}

// newSettler refuses a bad mode, so it comes before any change.
func newSettler(c *module.Call, o Ownership, umask int) (*settler, error) {
	_, err := applyMode(o.Mode, 0, false, umask)
	return &settler{c, o, umask, map[string]int{}}, err
}

// unknownID is that of an account which, in check mode, an earlier task may have been going to make.
const unknownID = -2

const (
	userIDScript  = `id -u -- "$1"`
	groupIDScript = `if command -v getent >/dev/null; then getent group -- "$1"; else cat /etc/group; fi |
		while IFS=: read -r name _ id _; do if [ "$name" = "$1" ] || command -v getent >/dev/null; then echo "$id"; break; fi; done`
)

// id asks the host only if the name is not the one that the entry has already.
func (s *settler) id(kind, script, name, currentName string, current int) (int, error) {
	if name == "" || name == currentName {
		return current, nil
	} else if id, err := strconv.ParseUint(name, 10, 32); err == nil {
		return int(id), nil
	} else if id, known := s.ids[kind+name]; known {
		return id, nil
	}
	out, err := s.c.Try(script, name)
	if err != nil {
		return 0, err
	}
	id, err := strconv.Atoi(strings.TrimSpace(out.Stdout))
	if err != nil && !s.c.Check {
		return 0, fmt.Errorf("%s failed: failed to look up %s %s", map[string]string{"user": "chown", "group": "chgrp"}[kind], kind, name)
	} else if err != nil {
		id = unknownID
		s.c.Warn(fmt.Sprintf("the %s %s does not exist yet, and a real run needs it by this task", kind, name))
	}
	s.ids[kind+name] = id
	return id, nil
}

// wanted returns an entry as it should be.
func (s *settler) wanted(e *entry) (_ *entry, err error) {
	w := *e
	if w.uid, err = s.id("user", userIDScript, s.Owner, e.owner, e.uid); err != nil {
		return nil, err
	} else if w.gid, err = s.id("group", groupIDScript, s.Group, e.group, e.gid); err != nil {
		return nil, err
	}
	if (w.uid != e.uid || w.gid != e.gid) && e.is(kindRegular) {
		// As under chown, a program does not come to run as its new owner unless the mode says so.
		if w.perm &^= 0o4000; w.perm&0o010 != 0 {
			w.perm &^= 0o2000
		}
	}
	if !e.is(kindLink) {
		w.perm, err = applyMode(s.Mode, w.perm, e.is(kindFolder), s.umask)
	}
	return &w, err
}

// checkAccounts fails for an owner or a group that does not exist, for use before something is made.
func (s *settler) checkAccounts() error {
	_, err := s.wanted(&entry{})
	return err
}

// ids is the operand of chown that makes from into to, or nothing.
func ids(from, to *entry) (operand string) {
	if from.uid != to.uid {
		operand = strconv.Itoa(to.uid)
	}
	if from.gid != to.gid {
		operand += ":" + strconv.Itoa(to.gid)
	}
	return operand
}

// permOperand has five digits, since with fewer GNU's chmod keeps a folder's set-group-id bit.
func permOperand(perm int) string { return fmt.Sprintf("%05o", perm) }

const settleScript = `link=$1 ids=$2 perm=$3; shift 3
if [ "$ids" ]; then chown $link "$ids" "$@" || exit; fi
if [ "$perm" ]; then exec chmod "$perm" "$@"; fi`

// settle changes those entries that differ, unless in check mode.
func (s *settler) settle(entries ...*entry) (changed bool, err error) {
	groups := map[[3]string][]string{}
	for _, e := range entries {
		w, err := s.wanted(e)
		if err != nil {
			return false, err
		}
		change := [3]string{"-h", ids(e, w), ""}
		if e.followed {
			change[0] = ""
		}
		if !e.is(kindLink) && (w.perm != e.perm || change[1] != "" && w.perm&0o6000 != 0) {
			change[2] = permOperand(w.perm)
		}
		if change[1]+change[2] != "" {
			groups[change] = append(groups[change], operand(e.path))
		}
	}
	if s.c.Check {
		return len(groups) > 0, nil
	}
	for _, change := range slices.SortedFunc(maps.Keys(groups), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		for paths := range slices.Chunk(groups[change], batchSize) {
			if _, err := must(s.c, settleScript, append(change[:], paths...)...); err != nil {
				return false, err
			}
		}
	}
	return len(groups) > 0, nil
}

// makeFolders makes and settles folders, the outermost first. It is not for check mode.
func (s *settler) makeFolders(folders []string) error {
	if len(folders) == 0 {
		return nil
	} else if err := s.checkAccounts(); err != nil {
		return err
	}
	// Only what mkdir makes is settled: a/.. is in the list for a/../b, and exists.
	out, err := must(s.c, `for folder; do [ -d "$folder" ] || { mkdir -p "$folder" && $_stat "$folder"; } || exit; done`, folders...)
	if err != nil {
		return err
	}
	made, err := parseEntries(out)
	if err == nil {
		slices.Reverse(made)
		_, err = s.settle(made...)
	}
	return err
}

// with returns a settler for other wishes on the same host. Their mode must be known to be valid.
func (s *settler) with(o Ownership) *settler { return &settler{s.c, o, s.umask, s.ids} }
