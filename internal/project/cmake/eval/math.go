package eval

import (
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (e *evaluator) math(c call) {
	e.assign(c, c.arg(1), worked(c, func(c call) string {
		const longest = 1000
		sum := &arithmetic{rest: strings.Join(strings.Fields(c.word(2)), "")}
		if len(sum.rest) > longest || c.has("HEXADECIMAL") {
			return job.Hole
		}
		result := sum.level(0)
		if sum.isWrong || sum.rest != "" {
			return job.Hole
		}
		return strconv.FormatInt(result, 10)
	}))
}

// operators are in rising order of precedence.
var operators = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

type arithmetic struct {
	rest    string
	isWrong bool
}

func (a *arithmetic) take(choices ...string) string {
	for _, choice := range choices {
		if rest, ok := strings.CutPrefix(a.rest, choice); ok {
			a.rest = rest
			return choice
		}
	}
	return ""
}

func (a *arithmetic) level(n int) int64 {
	if n == len(operators) {
		return a.factor()
	}
	result := a.level(n + 1)
	for operator := a.take(operators[n]...); operator != ""; operator = a.take(operators[n]...) {
		result = a.apply(operator, result, a.level(n+1))
	}
	return result
}

func (a *arithmetic) factor() int64 {
	switch a.take("-", "+", "~", "(") {
	case "-":
		return -a.factor()
	case "+":
		return a.factor()
	case "~":
		return ^a.factor()
	case "(":
		inner := a.level(0)
		a.isWrong = a.take(")") == "" || a.isWrong
		return inner
	}
	base, digits := 10, "0123456789"
	if a.take("0x", "0X") != "" {
		base, digits = 16, "0123456789abcdefABCDEF"
	}
	rest := strings.TrimLeft(a.rest, digits)
	number, err := strconv.ParseInt(a.rest[:len(a.rest)-len(rest)], base, 64)
	a.rest, a.isWrong = rest, a.isWrong || err != nil
	return number
}

func (a *arithmetic) apply(operator string, x, y int64) int64 {
	if y == 0 && oneOf(operator, "/", "%") || (y < 0 || y > 63) && oneOf(operator, "<<", ">>") {
		a.isWrong = true
		return 0
	}
	switch operator {
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "&":
		return x & y
	case "<<":
		return x << y
	case ">>":
		return x >> y
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	}
	return x % y
}
