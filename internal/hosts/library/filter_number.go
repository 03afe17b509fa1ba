package library

import (
	"math"
	"math/big"
	"strconv"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func numberFilters() table {
	return table{
		"int": define("default? base?", func(c *call) any {
			if n, isNumber := toInteger(c.input, c.integer("base", 10)); isNumber {
				return n
			} else if f, isNumber := toFloat(c.input); isNumber && !math.IsNaN(f) && !math.IsInf(f, 0) {
				return whole(f)
			}
			return c.or("default", 0)
		}),
		"float": define("default?", func(c *call) any {
			if f, isNumber := toFloat(c.input); isNumber {
				return f
			}
			return c.or("default", 0.0)
		}),
		"abs": define("", func(c *call) any {
			if f, isFloat := c.input.(float64); isFloat {
				return math.Abs(f)
			}
			return fitting(new(big.Int).Abs(big.NewInt(int64(asInteger(c.input, "the input")))))
		}),
		"round": define("precision? method?", round),
		"pow":   define("y", func(c *call) any { return power(asFloat(c.input, "the input"), asFloat(c.get("y"), "the exponent")) }),
		"root": define("base?", func(c *call) any {
			return power(asFloat(c.input, "the input"), finite(1/asFloat(c.or("base", 2), "base")))
		}),
		"log": define("base?", func(c *call) any {
			return logarithm(asFloat(c.input, "the input"), asFloat(c.or("base", math.E), "base"))
		}),
		"sum": shallow(define("attribute? start?", sum)),
	}
}

func round(c *call) any {
	x, places := asFloat(c.input, "the input"), min(max(c.integer("precision", 0), -400), 400)
	if method := c.choice("method", "common", "ceil", "floor"); method != "common" {
		scale := math.Pow10(places)
		step := map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor}[method]
		return finite((step(x*scale) + 0) / scale) // Adding 0 takes the sign off -0.
	}
	if !isA[float64](c.input) {
		return fitting(roundToEven(big.NewRat(int64(asInteger(c.input, "")), 1), min(places, 0)).Num())
	} else if math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}
	nearest, _ := roundToEven(new(big.Rat).SetFloat64(x), places).Float64()
	return math.Copysign(nearest, x)
}

func roundToEven(x *big.Rat, places int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	x.Mul(x, scale)
	floor, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if order := rest.Lsh(rest, 1).Cmp(x.Denom()); order > 0 || (order == 0 && floor.Bit(0) == 1) {
		floor.Add(floor, big.NewInt(1))
	}
	return x.Quo(x.SetInt(floor), scale)
}

func sum(c *call) any {
	total, lost := defined(c.or("start", 0)), 0.0
	for _, item := range c.items() {
		item = defined(member(item, c.get("attribute"), nil))
		first, isSequence := value.Items(total)
		switch more, _ := value.Items(item); {
		case isSequence && value.TypeName(total) != value.TypeName(item):
			wrongType(item, "each item", "of the type of start")
		case isA[value.Tuple](total):
			total = value.Tuple(append(first[:len(first):len(first)], more...))
		case isSequence:
			total = list(append(first[:len(first):len(first)], more...))
		case isA[float64](total) || isA[float64](item):
			// Python carries the rounding error along, so ten times 0.1 is 1.0.
			a, b := asFloat(total, "start"), asFloat(item, "each item")
			if math.Abs(a) < math.Abs(b) {
				a, b = b, a
			}
			total, lost = a+b, lost+(a-(a+b))+b
		default:
			a, b := big.NewInt(int64(asInteger(total, "start"))), big.NewInt(int64(asInteger(item, "each item")))
			total = fitting(a.Add(a, b))
		}
	}
	if lost != 0 && !math.IsNaN(lost) && !math.IsInf(lost, 0) {
		return total.(float64) + lost
	}
	return total
}
