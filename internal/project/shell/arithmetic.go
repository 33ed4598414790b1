package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

func number(n int64) job.Value { return job.Text(strconv.FormatInt(n, 10), nil) }

func isNonZero(v job.Value) job.Truth { return job.Is(v.Text != "0", v) }

func truthNumber(t job.Truth) job.Value { return job.Either(t, number(1), number(0)) }

// arithmetic returns a decimal number, or an unknown value.
func (sh *shell) arithmetic(e syntax.ArithmExpr) job.Value { return sh.evaluate(e, 0) }

func (sh *shell) let(c *syntax.LetClause) result {
	last := number(0)
	for _, e := range c.Exprs {
		last = sh.arithmetic(e)
	}
	return result{status: isNonZero(last)}
}

func (sh *shell) evaluate(e syntax.ArithmExpr, depth int) job.Value {
	switch e := e.(type) {
	case *syntax.Word:
		return sh.arithmeticText(sh.expand(e), depth)
	case *syntax.ParenArithm:
		return sh.evaluate(e.X, depth)
	case *syntax.UnaryArithm:
		return sh.unaryArithmetic(e, depth)
	case *syntax.BinaryArithm:
		return sh.binaryArithmetic(e, depth)
	}
	return job.Unknown(nil)
}

// arithmeticText evaluates a number, a variable's name or an expression in a variable.
func (sh *shell) arithmeticText(v job.Value, depth int) job.Value {
	const deepest, longest = 4, 256
	text := strings.TrimSpace(v.Text)
	if text == "" {
		return v.With("0")
	}
	if n, isNumber := parseNumber(text); isNumber {
		return v.With(number(n).Text)
	}
	if !v.IsKnown() || depth > deepest || len(text) > longest || !sh.Spend() {
		return job.Unknown(v.At)
	}
	if syntax.ValidName(text) {
		return sh.arithmeticText(sh.get(text), depth+1).Assuming(v.Assumed)
	}
	e, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	if err != nil || e == nil || int(e.End().Offset()) != len(text) || strings.ContainsAny(text, "$`") {
		return job.Unknown(v.At)
	}
	// Spliced in with $, an expression may bind in another way than it does by itself.
	return sh.evaluate(e, depth+1).Assuming(true)
}

func parseNumber(text string) (int64, bool) {
	base := 0
	if prefix, digits, hasBase := strings.Cut(text, "#"); hasBase {
		base, _ = strconv.Atoi(prefix)
		text = digits
	}
	n, err := strconv.ParseInt(text, base, 64)
	return n, err == nil && !strings.Contains(text, "_")
}

func (sh *shell) assignNumber(to syntax.ArithmExpr, v job.Value) job.Value {
	w, isWord := to.(*syntax.Word)
	if !isWord {
		return v
	}
	if p, isElement := w.Parts[0].(*syntax.ParamExp); isElement && p.Index != nil && p.Param != nil {
		l := sh.list(p.Param.Value)
		sh.setList(p.Param.Value, l.with(sh.key(l, p.Index), v))
	} else if name := sh.expand(w); syntax.ValidName(name.Text) {
		sh.set(name.Text, setAt(name.Text, v.Assuming(name.Assumed), sh.link(w, "")))
	}
	return v
}

func (sh *shell) unaryArithmetic(e *syntax.UnaryArithm, depth int) job.Value {
	v := sh.evaluate(e.X, depth)
	switch e.Op {
	case syntax.Not:
		return truthNumber(isNonZero(v).Not())
	case syntax.BitNegation:
		return calculate("^", v, number(-1))
	case syntax.Plus, syntax.Minus:
		return calculate(e.Op.String(), number(0), v)
	}
	changed := sh.assignNumber(e.X, calculate(e.Op.String()[:1], v, number(1)))
	if e.Post {
		return v
	}
	return changed
}

func (sh *shell) binaryArithmetic(e *syntax.BinaryArithm, depth int) job.Value {
	if e.Op == syntax.Assgn {
		return sh.assignNumber(e.X, sh.evaluate(e.Y, depth))
	}
	left, op := sh.evaluate(e.X, depth), e.Op.String()
	evaluateIf := func(condition job.Truth, operand syntax.ArithmExpr) (v job.Value) {
		sh.branch(condition, func() result {
			v = sh.evaluate(operand, depth)
			return success
		}, always(success))
		return v
	}
	holds := isNonZero(left)
	switch op {
	case "&&":
		return truthNumber(holds.And(isNonZero(evaluateIf(holds, e.Y))))
	case "||":
		return truthNumber(holds.Or(isNonZero(evaluateIf(holds.Not(), e.Y))))
	case "?":
		if sides, ok := e.Y.(*syntax.BinaryArithm); ok {
			return job.Either(holds, evaluateIf(holds, sides.X), evaluateIf(holds.Not(), sides.Y))
		}
	case ",":
		return sh.evaluate(e.Y, depth)
	case "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		return sh.assignNumber(e.X, calculate(strings.TrimSuffix(op, "="), left, sh.evaluate(e.Y, depth)))
	}
	return calculate(op, left, sh.evaluate(e.Y, depth))
}

func calculate(op string, left, right job.Value) job.Value {
	a, errA := strconv.ParseInt(left.Text, 10, 64)
	b, errB := strconv.ParseInt(right.Text, 10, 64)
	n, ok := operate(op, a, b)
	if errA != nil || errB != nil || !ok {
		return job.Unknown(left.At)
	}
	return number(n).Assuming(left.Assumed || right.Assumed)
}

func operate(op string, a, b int64) (n int64, ok bool) {
	isSmall := b >= 0 && b < 64
	switch {
	case op == "+":
		return a + b, true
	case op == "-":
		return a - b, true
	case op == "*":
		return a * b, true
	case op == "/" && b != 0:
		return a / b, true
	case op == "%" && b != 0:
		return a % b, true
	case op == "&":
		return a & b, true
	case op == "|":
		return a | b, true
	case op == "^":
		return a ^ b, true
	case op == "<<" && isSmall:
		return a << b, true
	case op == ">>" && isSmall:
		return a >> b, true
	case op == "**" && isSmall:
		n = 1
		for range b {
			n *= a
		}
		return n, true
	}
	holds, ok := compare(op, a, b)
	if holds {
		n = 1
	}
	return n, ok
}

func compare(op string, a, b int64) (holds, ok bool) {
	switch op {
	case "==", "-eq":
		return a == b, true
	case "!=", "-ne":
		return a != b, true
	case "<", "-lt":
		return a < b, true
	case "<=", "-le":
		return a <= b, true
	case ">", "-gt":
		return a > b, true
	case ">=", "-ge":
		return a >= b, true
	}
	return false, false
}
