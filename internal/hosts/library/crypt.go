package library

import (
	"bytes"
	"cmp"
	"crypto"
	"encoding/base64"
	"fmt"
	"slices"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is made of it.
)

const cryptAlphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// shaCrypt is the $5$ and $6$ of crypt(5).
func shaCrypt(kind crypto.Hash, password, salt []byte, rounds int) string {
	alternate := digest(kind, password, salt, password)
	sum := digest(kind, password, salt, cycled(alternate, len(password)), byBits(len(password), password, alternate))
	sum = stretch(kind, sum, rounds,
		cycled(digest(kind, bytes.Repeat(password, len(password))), len(password)),
		cycled(digest(kind, bytes.Repeat(salt, 16+int(sum[0]))), len(salt)))

	// The bytes are written in threes, which lie a third apart and take turns at coming first.
	id, turn, third := "$6$", 1, len(sum)/3
	if kind == crypto.SHA256 {
		id, turn = "$5$", 2
	}
	var order []int
	for i := range third {
		order = append(order, i+(i*turn+2)%3*third, i+(i*turn+1)%3*third, i+i*turn%3*third)
	}
	for i := 3 * third; i < len(sum); i++ {
		order = append(order, i)
	}
	if rounds != 5000 {
		id += fmt.Sprintf("rounds=%d$", rounds)
	}
	return id + string(salt) + "$" + cryptDigits(sum, order)
}

// md5Crypt is the $1$ of crypt(5).
func md5Crypt(password, salt []byte) string {
	alternate := digest(crypto.MD5, password, salt, password)
	sum := digest(crypto.MD5, password, []byte("$1$"), salt, cycled(alternate, len(password)), byBits(len(password), password[:min(len(password), 1)], []byte{0}))
	sum = stretch(crypto.MD5, sum, 1000, password, salt)
	return "$1$" + string(salt) + "$" + cryptDigits(sum, []int{12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11})
}

func cycled(b []byte, length int) []byte { return bytes.Repeat(b, length/len(b)+1)[:length] }

// byBits joins one text for each bit of n, from the lowest.
func byBits(n int, forZero, forOne []byte) (joined []byte) {
	for ; n > 0; n >>= 1 {
		joined = append(joined, [][]byte{forZero, forOne}[n&1]...)
	}
	return joined
}

func stretch(kind crypto.Hash, sum []byte, rounds int, password, salt []byte) []byte {
	h := kind.New()
	for round := range rounds {
		ends := [2][]byte{sum, password}
		h.Reset()
		h.Write(ends[round%2])
		if round%3 != 0 {
			h.Write(salt)
		}
		if round%7 != 0 {
			h.Write(password)
		}
		h.Write(ends[1-round%2])
		sum = h.Sum(sum[:0])
	}
	return sum
}

// cryptDigits writes six bits at a time, the lowest first.
func cryptDigits(sum []byte, order []int) string {
	var digits []byte
	for group := range slices.Chunk(order, 3) {
		bits := 0
		for i, index := range group {
			bits |= int(sum[index]) << (8 * i)
		}
		for i := range len(group) + 1 {
			digits = append(digits, cryptAlphabet[bits>>(6*i)&63])
		}
	}
	return string(digits)
}

// bcryptHash exists because package bcrypt takes no salt, without which a task would change the password at every run.
func bcryptHash(password []byte, salt string, cost int, ident string) string {
	digits := base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	if ident = cmp.Or(ident, "2b"); !slices.Contains([]string{"2a", "2b", "2y"}, ident) {
		fail("ident must be 2a, 2b or 2y")
	} else if len(salt) != 22 {
		fail("the salt of bcrypt must have 22 characters")
	}
	key, rawSalt := slices.Concat(password, []byte{0}), must(digits.DecodeString(salt))
	cipher := must(blowfish.NewSaltedCipher(key, rawSalt))
	for range 1 << cost {
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(rawSalt, cipher)
	}
	sum := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(sum, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, digits.EncodeToString(rawSalt), digits.EncodeToString(sum[:23]))
}
