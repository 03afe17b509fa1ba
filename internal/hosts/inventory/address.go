package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	withPort  = lazyRegexp(`^(?:\[(.+)\]|((?:[^:\[\]]|\[[^\]]*\])*)):(\d+)$`)
	rangeForm = lazyRegexp(`\[([a-zA-Z]:[a-zA-Z]|[[:xdigit:]]+:[[:xdigit:]]+)(:\d+)?\]`)
	labelForm = lazyRegexp(`^([\pL\pN_][\pL\pN_-]*)?[\pL\pN]$`)
)

// splitAddress takes the port off a name or an IP address, which may have ranges. Any other text is given back whole.
func splitAddress(written string) (name string, port int, isAddress bool) {
	name = written
	if parts := withPort().FindStringSubmatch(written); parts != nil {
		var err error
		if port, err = strconv.Atoi(parts[3]); err != nil {
			return written, 0, false
		}
		name = parts[1] + parts[2]
	}
	sample := rangeForm().ReplaceAllString(name, "0")
	if ip, err := netip.ParseAddr(sample); err == nil && ip.Zone() == "" {
		return name, port, true
	}
	for label := range strings.SplitSeq(sample, ".") {
		if !labelForm().MatchString(label) {
			return written, 0, false
		}
	}
	return name, port, true
}

// expandRanges gives the names that one such as web[01:20:2]-[a:c] stands for.
func expandRanges(pattern string) ([]string, error) {
	const maxLength = 1024
	if len(pattern) > maxLength {
		return nil, fmt.Errorf("a host's name is longer than %d bytes", maxLength)
	}
	head, rest, hasRange := strings.Cut(pattern, "[")
	if !hasRange {
		return []string{pattern}, nil
	}
	bounds, tail, isClosed := strings.Cut(rest, "]")
	if !isClosed {
		return nil, errBadRange
	}
	steps, err := rangeSteps(strings.Split(bounds, ":"))
	if err != nil {
		return nil, err
	}
	tails, err := expandRanges(tail)
	if err != nil {
		return nil, err
	} else if len(tails) > MaxHosts/len(steps) {
		return nil, errTooManyHosts
	}
	var names []string
	for _, step := range steps {
		for _, tail := range tails {
			names = append(names, head+step+tail)
		}
	}
	return names, nil
}

var errBadRange = errors.New("a range of hosts must be [FIRST:LAST] or [FIRST:LAST:STEP], and go upward in numbers or in letters")

func rangeSteps(bounds []string) (steps []string, err error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 || bounds[1] == "" {
		return nil, errBadRange
	}
	number := func(digits string) int {
		if n, err := strconv.ParseUint("0"+digits, 10, 62); err == nil {
			return int(n)
		}
		return -1
	}
	first, last, stride, width := number(bounds[0]), number(bounds[1]), number(bounds[2]), 0
	areLetters := first < 0 && len(bounds[0]) == 1 && len(bounds[1]) == 1
	if areLetters {
		first, last = strings.Index(letters, bounds[0]), strings.Index(letters, bounds[1])
	} else if len(bounds[0]) > 1 && bounds[0][0] == '0' {
		width = len(bounds[0])
	}
	switch {
	case first < 0 || last < first || stride < 1:
		return nil, errBadRange
	case width > 0 && len(bounds[1]) != width:
		return nil, errors.New("a range that starts with a zero must have as many digits at its end")
	case (last-first)/stride >= MaxHosts:
		return nil, errTooManyHosts
	}
	for n := first; n <= last; n += stride {
		if areLetters {
			steps = append(steps, letters[n:n+1])
		} else {
			steps = append(steps, fmt.Sprintf("%0*d", width, n))
		}
	}
	return steps, nil
}
