package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

// extendedTest evaluates [[ ]].
func (sh *shell) extendedTest(e syntax.TestExpr) job.Truth {
	switch e := e.(type) {
	case *syntax.Word:
		return isNotEmpty(sh.expand(e))
	case *syntax.ParenTest:
		return sh.extendedTest(e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return sh.negatedTest(e.X)
		}
		if operand, isWord := e.X.(*syntax.Word); isWord {
			return sh.unaryTest(e.Op.String(), sh.expand(operand))
		}
	case *syntax.BinaryTest:
		if e.Op == syntax.AndTest || e.Op == syntax.OrTest {
			return sh.logicalTest(e)
		}
		return sh.extendedComparison(e)
	}
	return job.Maybe
}

func isLogical(e syntax.TestExpr) (*syntax.BinaryTest, bool) {
	b, isBinary := e.(*syntax.BinaryTest)
	return b, isBinary && (b.Op == syntax.AndTest || b.Op == syntax.OrTest)
}

// negatedTest evaluates "! e". The negation binds to the first operand, however the parser grouped the rest.
func (sh *shell) negatedTest(e syntax.TestExpr) job.Truth {
	if b, ok := isLogical(e); ok {
		return sh.logicalTest(&syntax.BinaryTest{Op: b.Op, X: &syntax.UnaryTest{Op: syntax.TsNot, X: b.X}, Y: b.Y})
	}
	return sh.extendedTest(e).Not()
}

func (sh *shell) logicalTest(e *syntax.BinaryTest) job.Truth {
	if rest, ok := isLogical(e.Y); ok && e.Op == syntax.AndTest { // && binds more tightly than a later ||.
		return sh.logicalTest(&syntax.BinaryTest{
			Op: rest.Op, X: &syntax.BinaryTest{Op: syntax.AndTest, X: e.X, Y: rest.X}, Y: rest.Y,
		})
	}
	right := func() result { return result{status: sh.extendedTest(e.Y)} }
	if e.Op == syntax.AndTest {
		return sh.branch(sh.extendedTest(e.X), right, always(failure)).status
	}
	return sh.branch(sh.extendedTest(e.X), always(success), right).status
}

func (sh *shell) extendedComparison(e *syntax.BinaryTest) job.Truth {
	x, isLeftWord := e.X.(*syntax.Word)
	y, isRightWord := e.Y.(*syntax.Word)
	if !isLeftWord || !isRightWord {
		return job.Maybe
	}
	left := sh.expand(x)
	switch e.Op {
	case syntax.TsMatch, syntax.TsMatchShort:
		return sh.matches(left, sh.pattern(y))
	case syntax.TsNoMatch:
		return sh.matches(left, sh.pattern(y)).Not()
	case syntax.TsReMatch:
		return sh.matchesExpression(left, joinQuoting(sh.wordPieces(y), regexp.QuoteMeta))
	case syntax.TsBefore, syntax.TsAfter:
		return binaryTest(left, e.Op.String(), sh.expand(y))
	}
	return binaryTest(sh.arithmeticText(left, 0), e.Op.String(), sh.arithmetic(y))
}

func (sh *shell) matchesExpression(subject, expression job.Value) job.Truth {
	compiled, err := job.Remember(sh.Repository, "shell regexp", expression.Text, func() (*regexp.Regexp, error) {
		return regexp.CompilePOSIX(expression.Text)
	})
	isPlainText := !strings.Contains(subject.Text, "\n") && sh.option("nocasematch") == job.No
	if err != nil || !subject.IsKnown() || !expression.IsKnown() || !isPlainText {
		sh.setList("BASH_REMATCH", listOf([]job.Value{job.Unknown(subject.At)}))
		return job.Maybe
	}
	var groups list
	for _, text := range compiled.FindStringSubmatch(subject.Text) {
		groups.add(word{Value: subject.With(text)})
	}
	matches := job.Is(len(groups.items) > 0, subject, expression)
	if !matches.IsCertain() {
		groups = groups.guessed()
	}
	sh.setList("BASH_REMATCH", groups)
	return matches
}

func (sh *shell) unaryTest(op string, v job.Value) job.Truth {
	switch op {
	case "-n":
		return isNotEmpty(v)
	case "-z":
		return isNotEmpty(v).Not()
	case "-v":
		named := sh.indirect(v)
		return job.Is(named.IsSet, named)
	case "-t":
		return job.Unlikely
	case "-e", "-a", "-f", "-d", "-r", "-s", "-x", "-w":
		return sh.fileTest(op, v)
	}
	return job.Maybe
}

func binaryTest(left job.Value, op string, right job.Value) job.Truth {
	switch op {
	case "=", "==":
		if left.Text == "" || right.Text == "" {
			return isNotEmpty(job.Join("", left, right)).Not()
		}
		return job.Is(left.Text == right.Text, left, right)
	case "!=":
		return binaryTest(left, "=", right).Not()
	case "<":
		return job.Is(left.Text < right.Text, left, right)
	case ">":
		return job.Is(left.Text > right.Text, left, right)
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		left.Text, right.Text = strings.TrimSpace(left.Text), strings.TrimSpace(right.Text)
		if compared := calculate(op, left, right); compared.IsKnown() {
			return isNonZero(compared)
		}
		return job.Is(false, left, right) // What is no number is an error.
	}
	return job.Maybe
}

// test is the builtin "test", and "[".
func (sh *shell) test(c call) result {
	args := c.args.from(1).values()
	if c.name() == "[" {
		if len(args) == 0 || args[len(args)-1].Text != "]" {
			return result{status: job.Maybe}
		}
		args = args[:len(args)-1]
	}
	if slices.ContainsFunc(c.args.items, func(w word) bool { return w.isMany }) {
		return result{status: job.Maybe}
	}
	holds := sh.testWords(args)
	if c.args.isGuess {
		holds = holds.And(job.Likely).Or(job.Unlikely)
	}
	return result{status: holds}
}

var binaryTests = strings.Fields("= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef")

func (sh *shell) testWords(args []job.Value) job.Truth {
	switch {
	case len(args) == 0:
		return job.No
	case len(args) == 1:
		return isNotEmpty(args[0])
	case len(args) == 3 && slices.Contains(binaryTests, args[1].Text):
		return binaryTest(args[0], args[1].Text, args[2])
	case len(args) == 2 && args[0].Text != "!" && args[0].IsKnown() && len(args[0].Text) != len("-n"):
		return job.No // An operand is missing, which is an error.
	case len(args) == 2 && args[0].Text != "!":
		return sh.unaryTest(args[0].Text, args[1])
	}
	index := func(text string) int {
		return slices.IndexFunc(args, func(v job.Value) bool { return v.Text == text })
	}
	if index("(") >= 0 {
		return job.Maybe
	}
	if i := index("-o"); i > 0 {
		return sh.testWords(args[:i]).Or(sh.testWords(args[i+1:]))
	}
	if i := index("-a"); i > 0 {
		return sh.testWords(args[:i]).And(sh.testWords(args[i+1:]))
	}
	if args[0].Text == "!" {
		return sh.testWords(args[1:]).Not()
	}
	return job.Maybe
}
