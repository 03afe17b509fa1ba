package library

import (
	"fmt"
	"math"
	"strings"
)

func sizeFilters() table {
	return table{
		"filesizeformat": define("binary?", fileSize),
		"human_readable": define("isbits? unit?", humanReadable),
		"human_to_bytes": define("default_unit? isbits?", humanToBytes),
	}
}

// unitLetters stand for the powers of 1024.
const unitLetters = "BKMGTPEZY"

func fileSize(c *call) any {
	size, isNumber := toFloat(c.input)
	if !isNumber {
		wrongType(c.input, "the input", "a number")
	}
	base, units := 1000.0, strings.Fields("kB MB GB TB PB EB ZB YB")
	if c.flag("binary", false) {
		base, units = 1024, strings.Fields("KiB MiB GiB TiB PiB EiB ZiB YiB")
	}
	if size == 1 {
		return "1 Byte"
	} else if size < base {
		return fmt.Sprintf("%d Bytes", whole(size))
	}
	limit := base * base
	for ; size >= limit && len(units) > 1; units = units[1:] {
		limit *= base
	}
	return fmt.Sprintf("%.1f %s", base*size/limit, units[0])
}

func humanReadable(c *call) any {
	size, name, order := asFloat(c.input, "the input"), "Bytes", 0
	if c.flag("isbits", false) {
		name = "bits"
	}
	if c.get("unit") != nil {
		unit := strings.ToUpper(c.text("unit", ""))
		if order = strings.Index(unitLetters, unit); order < 0 || len(unit) != 1 {
			fail("the unit must be one of the letters %s", unitLetters)
		}
	}
	for c.get("unit") == nil && order < len(unitLetters)-1 && size >= math.Ldexp(1024, 10*order) {
		order++
	}
	if order > 0 {
		name = unitLetters[order:order+1] + name[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*order), name)
}

var sizeForm = pattern(`^(\d*\.?\d+)\s*([A-Za-z]*)\s*$`)

func humanToBytes(c *call) any {
	parts := sizeForm().FindStringSubmatch(c.str())
	if parts == nil {
		fail("the input must be a number, with or without a unit")
	}
	size, _ := toFloat(parts[1])
	unit := parts[2]
	if unit == "" {
		unit = c.text("default_unit", "B")
	}
	order := strings.Index(unitLetters, strings.ToUpper(unit[:min(len(unit), 1)]))
	if order < 0 || unit == "" {
		fail("the unit must start with one of the letters %s", unitLetters)
	}
	short, long := "B", "byte"
	if c.flag("isbits", false) {
		short, long = "b", "bit"
	}
	if order > 0 {
		short = unitLetters[order:order+1] + short
		long = strings.Fields("kilo mega giga tera peta exa zetta yotta")[order-1] + long
	}
	if len(unit) > 1 && unit != short && strings.ToLower(unit) != long {
		fail("the unit must be written as %s, %s or %s", short[:1], short, long)
	}
	return whole(math.RoundToEven(math.Ldexp(size, 10*order)))
}
