package library

import (
	"math"
	"math/big"
)

// Go's math.Pow and math.Log are often a last digit away from C's, so that 1000 would have a logarithm of 2.9999999999999996.
// These work with more bits, and round once.
const workingBits = 160

func precise(f float64) *big.Float { return big.NewFloat(f).SetPrec(workingBits) }

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

func power(x, y float64) float64 {
	rough := finite(math.Pow(x, y))
	if rough == 0 || x == 0 || math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x+y) {
		return rough
	}
	exponent := preciseLog(math.Abs(x))
	return math.Copysign(rounded(preciseExp(exponent.Mul(exponent, precise(y)))), rough)
}

func logarithm(x, base float64) float64 {
	finite(math.Log(x) / finite(math.Log(base)))
	if base == 10 {
		return rounded(precise(0).Quo(preciseLog(x), preciseLog(base)))
	}
	return rounded(preciseLog(x)) / rounded(preciseLog(base))
}

// preciseExp sums the series for a small part of x, and squares its way back.
func preciseExp(x *big.Float) *big.Float {
	const halvings = 20
	small, total, term := precise(0).SetMantExp(x, -halvings), precise(1), precise(1)
	for n := 1.0; n < 16; n++ {
		total.Add(total, term.Quo(term.Mul(term, small), precise(n)))
	}
	for range halvings {
		total.Mul(total, total)
	}
	return total
}

// preciseLog takes one of Newton's steps, which doubles the right digits.
func preciseLog(x float64) *big.Float {
	guess := precise(math.Log(x))
	step := precise(0).Quo(precise(x), preciseExp(guess))
	return guess.Add(guess, step.Sub(step, precise(1)))
}
