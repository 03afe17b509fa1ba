package library

import (
	"crypto"
	_ "crypto/md5" // These make themselves known to package crypto.
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	_ "golang.org/x/crypto/blake2b" // As do these.
	_ "golang.org/x/crypto/blake2s"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func encodingFilters() table {
	return withAliases(table{
		"b64encode": define("encoding? urlsafe?", func(c *call) any {
			encoded, err := c.encoding().NewEncoder().Bytes([]byte(c.str()))
			if err != nil {
				fail("the encoding lacks a character of the text")
			} else if c.flag("urlsafe", false) {
				return base64.URLEncoding.EncodeToString(encoded)
			}
			return base64.StdEncoding.EncodeToString(encoded)
		}),
		"b64decode": define("encoding? urlsafe?", decodeBase64),
		"md5":       ofStr(func(s string) string { return hex.EncodeToString(digest(crypto.MD5, []byte(s))) }),
		"sha1":      ofStr(func(s string) string { return hex.EncodeToString(digest(crypto.SHA1, []byte(s))) }),
		"hash": define("hashtype?", func(c *call) any {
			kinds := map[string]crypto.Hash{
				"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
				"sha512_224": crypto.SHA512_224, "sha512_256": crypto.SHA512_256, "blake2b": crypto.BLAKE2b_512, "blake2s": crypto.BLAKE2s_256,
				"sha3_224": crypto.SHA3_224, "sha3_256": crypto.SHA3_256, "sha3_384": crypto.SHA3_384, "sha3_512": crypto.SHA3_512,
			}
			kind, isKnown := kinds[strings.ToLower(c.text("hashtype", "sha1"))]
			if !isKnown {
				fail("hashtype must be one of %s", strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
			}
			return hex.EncodeToString(digest(kind, []byte(c.str())))
		}),
		"to_uuid": define("namespace?", func(c *call) any {
			namespace, err := uuid.Parse(c.text("namespace", "361e6d51-faec-444a-9079-341386da8e2e"))
			if err != nil {
				fail("the namespace is not a UUID")
			}
			return uuid.NewSHA1(namespace, []byte(c.str())).String()
		}),
	}, []string{"sha1", "checksum"})
}

func digest(kind crypto.Hash, parts ...[]byte) []byte {
	h := kind.New()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// encoding leaves bytes as they are for UTF-8, so that binary data survives.
func (c *call) encoding() encoding.Encoding {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(c.text("encoding", "utf-8"))) {
	case "utf8":
		return encoding.Nop
	case "utf8sig":
		return unicode.UTF8BOM
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "latin1", "iso88591":
		return charmap.ISO8859_1
	case "cp1252", "windows1252":
		return charmap.Windows1252
	}
	fail("the encoding must be utf-8, utf-8-sig, utf-16, utf-16-le, utf-16-be, latin-1 or cp1252")
	return nil
}

var notBase64 = pattern(`[^A-Za-z0-9+/=]+`)

// decodeBase64 passes over other characters, such as the spaces that YAML folds lines into.
func decodeBase64(c *call) any {
	written := c.str()
	if c.flag("urlsafe", false) {
		written = strings.NewReplacer("-", "+", "_", "/").Replace(written)
	}
	written = notBase64().ReplaceAllString(written, "")
	digits := strings.TrimRight(written, "=")
	decoded, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil || len(written) < (len(digits)+3)/4*4 {
		fail("the text is not Base64, or is cut short")
	}
	return string(must(c.encoding().NewDecoder().Bytes(decoded)))
}
