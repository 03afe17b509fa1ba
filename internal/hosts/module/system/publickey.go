package system

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

// publicKey is a line of authorized_keys.
type publicKey struct{ options, kind, blob, comment string }

func (k publicKey) String() string {
	return strings.TrimSpace(strings.Join([]string{k.options, k.kind, k.blob, k.comment}, " "))
}

func isRemark(line string) bool {
	return strings.TrimSpace(line) == "" || strings.HasPrefix(strings.TrimSpace(line), "#")
}

// splitUnquoted splits at the separators that are not between double quotes.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted, escaped = quoted != (r == '"' && !escaped), r == '\\'
		return !quoted && strings.ContainsRune(separators, r)
	})
}

func parseKey(line string) (key publicKey, isKey bool) {
	if isRemark(line) {
		return key, false
	}
	isKind := func(word string) bool {
		return slices.ContainsFunc([]string{"ssh-", "ecdsa-", "sk-", "rsa-sha2-", "webauthn-"}, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	}
	if line = strings.TrimSpace(line); !isKind(line) {
		key.options = splitUnquoted(line, " \t")[0]
	}
	words := strings.Fields(line[len(key.options):])
	if len(words) < 2 || !isKind(words[0]) {
		return key, false
	}
	key.kind, key.blob, key.comment = words[0], words[1], strings.Join(words[2:], " ")
	_, err := base64.StdEncoding.DecodeString(key.blob)
	return key, err == nil
}

// withKeys leaves one line for each key that is to be present, since sshd would also accept a second with fewer restrictions.
func withKeys(all []string, keys []publicKey, present, exclusive bool) (kept []string) {
	placed := map[string]bool{}
	for _, line := range all {
		old, isKey := parseKey(line)
		i := slices.IndexFunc(keys, func(key publicKey) bool { return isKey && key.blob == old.blob })
		switch {
		case i < 0 && (!present || !exclusive || isRemark(line)):
			kept = append(kept, line)
		case i >= 0 && present && !placed[old.blob]:
			key := keys[i]
			if key.comment = cmp.Or(key.comment, old.comment); !sameWords(key.String(), old.String()) {
				line = key.String()
			}
			kept, placed[key.blob] = append(kept, line), true
		}
	}
	for _, key := range keys {
		if present && !placed[key.blob] {
			kept, placed[key.blob] = append(kept, key.String()), true
		}
	}
	return kept
}
