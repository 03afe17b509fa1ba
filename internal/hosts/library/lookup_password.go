package library

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const passwordOptions = "length chars encrypt ident seed"

func passwordLookups() table {
	return table{"password": lookup(passwordOptions, func(c *call) []any {
		return c.eachTerm(func(term string) []any {
			file, withOptions := c.term(term, passwordOptions)
			return c.secretIf(true, withOptions.password(file))
		})
	})}
}

// keptPassword is the content of a password's file: "PASSWORD salt=SALT ident=IDENT".
type keptPassword struct{ plain, salt, ident string }

func parseKeptPassword(content string) (kept keptPassword) {
	kept.plain = strings.TrimRightFunc(content, isSpace)
	if at := strings.LastIndex(kept.plain, " salt="); at >= 0 {
		kept.salt, kept.ident, _ = strings.Cut(kept.plain[at+len(" salt="):], " ident=")
		kept.plain = kept.plain[:at]
	}
	return kept
}

func (k keptPassword) String() string {
	line := k.plain
	if k.salt != "" {
		line += " salt=" + k.salt
	}
	if k.ident != "" {
		line += " ident=" + k.ident
	}
	return line + "\n"
}

func (c *call) password(file string) string {
	if file == "" {
		fail("the path of the password's file is missing")
	}
	var kept keptPassword
	if file == "/dev/null" {
		kept = c.salted(c.newPassword())
	} else {
		kept = c.keepPassword(localpath.Resolve(file, c.playbookDir(), c.env.Environ))
	}
	if c.sawSecret(kept.plain); c.text("encrypt", "") == "" {
		return kept.plain
	}
	return findScheme(c.text("encrypt", "")).hash(kept.plain, kept.salt, 0, kept.ident)
}

func (c *call) newPassword() keptPassword {
	var seed any
	if c.get("seed") != nil {
		seed = value.Str(c.get("seed"))
	}
	if c.count("length", 20) < 1 {
		fail("the length must be more than 0")
	}
	return keptPassword{plain: randomText(newDice(seed), alphabet(c.or("chars", value.Tuple{"ascii_letters", "digits", ".,:-_"})), c.count("length", 20))}
}

// salted adds what a hash needs to come out the same each time.
func (c *call) salted(kept keptPassword) keptPassword {
	if c.text("encrypt", "") == "" {
		return kept
	}
	scheme := findScheme(c.text("encrypt", ""))
	kept.salt = cmp.Or(kept.salt, scheme.newSalt(scheme.saltSize))
	if scheme.kind == 0 {
		if kept.ident = cmp.Or(kept.ident, c.text("ident", "2b")); kept.ident != c.text("ident", kept.ident) {
			fail("the password's file has the ident %s", kept.ident)
		}
	}
	return kept
}

// passwordFiles makes hosts that share a file take turns at it.
var passwordFiles sync.Mutex

func (c *call) keepPassword(file string) keptPassword {
	passwordFiles.Lock()
	defer passwordFiles.Unlock()
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		// Linking fails if another run has made the file meanwhile, and then its password is used.
		if err := writePassword(file, c.salted(c.newPassword()), os.Link); !errors.Is(err, fs.ErrExist) {
			check(err)
		}
	}
	content, isVault := c.read(file)
	kept := parseKeptPassword(content)
	salted := c.salted(kept)
	if salted != kept {
		if isVault {
			fail("%s is encrypted, so the salt cannot be added to it", file)
		}
		check(writePassword(must(filepath.EvalSymlinks(file)), salted, os.Rename))
	}
	return salted
}

func writePassword(file string, kept keptPassword, publish func(from, to string) error) error {
	check(os.MkdirAll(filepath.Dir(file), 0o700))
	draft := must(os.CreateTemp(filepath.Dir(file), ".password-*"))
	defer os.Remove(draft.Name())
	_, err := draft.WriteString(kept.String())
	check(errors.Join(err, draft.Sync(), draft.Close()))
	return publish(draft.Name(), file)
}

// alphabet joins sets of characters, each named as in Python's string module or written out.
func alphabet(chars any) string {
	const (
		small, capital, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
		punctuation, spaces    = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	)
	named := map[string]string{
		"ascii_lowercase": small, "ascii_uppercase": capital, "ascii_letters": small + capital, "digits": digits, "hexdigits": digits + "abcdefABCDEF",
		"octdigits": digits[:8], "punctuation": punctuation, "whitespace": spaces, "printable": digits + small + capital + punctuation + spaces,
	}
	sets, isList := value.Items(chars)
	if !isList {
		written := asText(chars, "chars")
		if sets = anys(strings.Split(written, ",")); strings.Contains(written, ",,") {
			sets = append([]any{","}, sets...)
		}
	}
	joined := strings.Join(mapped(sets, func(set any) string { return cmp.Or(named[value.Str(set)], value.Str(set)) }), "")
	return strings.NewReplacer(`"`, "", "'", "").Replace(joined)
}
