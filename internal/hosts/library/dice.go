package library

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// dice gives 32 random bits at a time.
type dice func() uint32

// newDice with a seed gives the numbers of Python's random.Random. Without one they cannot be foreseen.
func newDice(seed any) dice {
	number := new(big.Int)
	switch s := seed.(type) {
	case nil:
		return func() uint32 {
			var word [4]byte
			rand.Read(word[:])
			return binary.BigEndian.Uint32(word[:])
		}
	case string:
		digest := sha512.Sum512([]byte(s))
		number.SetBytes(append([]byte(s), digest[:]...))
	case float64:
		if s < 0 || s != math.Trunc(s) || s > 1<<53 {
			wrongType(seed, "the seed", "text or a whole number")
		}
		number.SetInt64(int64(s))
	default:
		number.SetInt64(int64(asInteger(seed, "a seed that is not text")))
	}
	bytes := number.FillBytes(make([]byte, max((number.BitLen()+31)/32, 1)*4))
	key := mapped(slices.Collect(slices.Chunk(bytes, 4)), binary.BigEndian.Uint32)
	slices.Reverse(key)
	return newTwister(key).next
}

// below draws as many bits as n has, until they are less than it.
func (d dice) below(n int) int {
	for length := bits.Len(uint(n)); ; {
		drawn := uint64(d() >> max(32-length, 0))
		if length > 32 {
			drawn |= uint64(d()>>(64-length)) << 32
		}
		if drawn < uint64(n) {
			return int(drawn)
		}
	}
}

const twisterWords = 624

// twister is MT19937, by Matsumoto and Nishimura.
type twister struct {
	state [twisterWords]uint32
	at    int
}

func newTwister(key []uint32) *twister {
	t := &twister{}
	spread := func(i int) uint32 { return t.state[i-1] ^ t.state[i-1]>>30 }
	t.state[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		t.state[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	mix := func(factor, addend uint32) {
		t.state[i] = (t.state[i] ^ spread(i)*factor) + addend
		if i++; i == twisterWords {
			t.state[0], i = t.state[twisterWords-1], 1
		}
	}
	for step := range max(twisterWords, len(key)) {
		mix(1664525, key[step%len(key)]+uint32(step%len(key)))
	}
	for range twisterWords - 1 {
		mix(1566083941, -uint32(i))
	}
	t.state[0] = 1 << 31
	return t
}

func (t *twister) next() uint32 {
	following := (t.at + 1) % twisterWords
	joined := t.state[t.at]&(1<<31) | t.state[following]&^(1<<31)
	word := t.state[(t.at+397)%twisterWords] ^ joined>>1 ^ (joined&1)*0x9908b0df
	t.state[t.at], t.at = word, following
	word ^= word >> 11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}
