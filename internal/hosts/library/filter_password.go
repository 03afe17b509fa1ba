package library

import (
	"crypto"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func passwordFilters() table {
	return table{"password_hash": define("hashtype? salt? salt_size? rounds? ident?", func(c *call) any {
		scheme := findScheme(c.text("hashtype", "sha512"))
		salt := scheme.newSalt(c.count("salt_size", scheme.saltSize))
		if c.flag("salt", false) {
			salt = value.Str(c.get("salt"))
		}
		return scheme.hash(c.inputText(), salt, c.count("rounds", 0), c.text("ident", ""))
	})}
}

type hashScheme struct {
	// kind is zero for bcrypt.
	kind                                     crypto.Hash
	saltSize, rounds, leastRounds, maxRounds int
}

func findScheme(name string) hashScheme {
	switch strings.TrimSuffix(name, "_crypt") {
	case "sha512":
		return hashScheme{crypto.SHA512, 16, 656000, 1000, 10_000_000}
	case "sha256":
		return hashScheme{crypto.SHA256, 16, 535000, 1000, 10_000_000}
	case "md5":
		return hashScheme{crypto.MD5, 8, 1000, 1000, 1000}
	case "bcrypt", "blowfish":
		return hashScheme{0, 22, 12, 4, 18}
	}
	fail("the kind of hash must be sha512, sha256, bcrypt or md5")
	return hashScheme{}
}

func (s hashScheme) newSalt(size int) string { return randomText(newDice(nil), cryptAlphabet, size) }

func randomText(source dice, alphabet string, length int) string {
	choices, chosen := []rune(alphabet), make([]rune, bounded(length))
	for i := range chosen {
		chosen[i] = pick(source, choices)
	}
	return string(chosen)
}

// hash takes 0 rounds and an empty ident for the usual ones.
func (s hashScheme) hash(password, salt string, rounds int, ident string) string {
	const maxPassword = 4096
	if rounds == 0 {
		rounds = s.rounds
	}
	switch {
	case rounds < s.leastRounds || rounds > s.maxRounds:
		fail("rounds must be from %d to %d", s.leastRounds, s.maxRounds)
	case len(salt) > s.saltSize || strings.Trim(salt, cryptAlphabet) != "":
		fail("the salt must have at most %d letters, digits, dots and slashes", s.saltSize)
	case len(password) > maxPassword || strings.Contains(password, "\x00"):
		fail("the password must have at most %d bytes, and none that is zero", maxPassword)
	case s.kind == 0:
		return bcryptHash([]byte(password), salt, rounds, ident)
	case s.kind == crypto.MD5:
		return md5Crypt([]byte(password), []byte(salt))
	}
	return shaCrypt(s.kind, []byte(password), []byte(salt), rounds)
}
