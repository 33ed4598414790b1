package texttool

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var comparison = sync.OnceValue(func() *regexp.Regexp {
	const number = `(\d{1,7}(?:\.\d{1,7})?)` // So few digits compare exactly as floating-point numbers.
	return regexp.MustCompile(`^\s*` + number + ` *([<>]=?|[=!]=) *` + number + ` *\n$`)
})

// bc follows the comparison of two numbers, by which scripts compare versions.
func bc(flags FlagSet, _ []string, text string) (string, bool) {
	match := comparison().FindStringSubmatch(text)
	if match == nil || !flags.hasOnly("lq") {
		return "", false
	}
	a, _ := strconv.ParseFloat(match[1], 64) // The pattern admits only numbers.
	b, _ := strconv.ParseFloat(match[3], 64)
	operator := match[2]
	holds := a < b && strings.ContainsAny(operator, "<!") || a > b && strings.ContainsAny(operator, ">!") ||
		a == b && strings.HasSuffix(operator, "=") && operator != "!="
	if holds {
		return "1\n", true
	}
	return "0\n", true
}
