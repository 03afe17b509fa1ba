package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// applyMode returns the permissions that a mode gives to what has perm. A nil mode keeps them.
func applyMode(mode any, perm int, isFolder bool, umask int) (int, error) {
	if mode == nil {
		return perm, nil
	}
	number, isNumber := mode.(int)
	text := strings.TrimSpace(value.Str(mode))
	if parsed, err := strconv.ParseInt(strings.TrimPrefix(text, "0o"), 8, 0); err == nil && !isNumber {
		number, isNumber = int(parsed), true
	}
	if isNumber && number&^0o7777 != 0 {
		return 0, fmt.Errorf("the mode %s has more than permissions", text)
	} else if isNumber {
		return number, nil
	}
	for clause := range strings.SplitSeq(text, ",") {
		var valid bool
		if perm, valid = applyClause(clause, perm, isFolder, umask); !valid {
			return 0, fmt.Errorf("mode must be in octal or symbolic form, and %q is neither", text)
		}
	}
	return perm, nil
}

// applyClause does one such as ug+rw-x.
func applyClause(clause string, perm int, isFolder bool, umask int) (_ int, valid bool) {
	actions := strings.TrimLeft(clause, "ugoa")
	who := 0
	for _, class := range clause[:len(clause)-len(actions)] {
		who |= map[rune]int{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}[class]
	}
	if who != 0 {
		umask = 0
	} else {
		who = 0o7777
	}
	for valid = actions != ""; valid && actions != ""; {
		rest := strings.TrimLeft(actions[1:], "rwxXstugo")
		bits := 0
		for _, letter := range actions[1 : len(actions)-len(rest)] {
			bits |= letterBits(letter, perm, isFolder, umask) & who
		}
		switch actions[0] {
		case '+':
			perm |= bits
		case '-':
			perm &^= bits
		case '=':
			perm = perm&^who | bits
		default:
			valid = false
		}
		actions = rest
	}
	return perm, valid
}

func letterBits(letter rune, perm int, isFolder bool, umask int) int {
	switch letter {
	case 'u', 'g', 'o':
		return (perm >> (3 * strings.IndexRune("ogu", letter)) & 7) * 0o111
	case 'X':
		if isFolder || perm&0o111 != 0 {
			return 0o111
		}
		return 0
	}
	return map[rune]int{'r': 0o444, 'w': 0o222, 'x': 0o111, 's': 0o6000, 't': 0o1000}[letter] &^ umask
}
