package windows

import (
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (r *reader) batch(text string, line int, isLast bool) flow {
	statements := batchSyntax.statements(text, line)
	return r.sequence(len(statements), func(i int) flow {
		return r.batchLine(statements[i], isLast && i == len(statements)-1)
	})
}

func (r *reader) batchLine(words []token, isLast bool) flow {
	if len(words) == 0 {
		return next
	}
	if words[0].is("if") {
		return r.batchIf(words[1:], isLast)
	}
	if words[0].is("for") {
		r.Note(r.link(words[0].line, "could not follow this loop"))
		_, _, body := cutTokens(words, "do")
		return r.branch(job.Maybe, r.nested(body, false), goOn)
	}
	command, operator, rest := cutTokens(words, "&&", "||", "&")
	f := r.batchCommand(command, isLast && operator != "||" && operator != "&")
	if operator == "" || f.goesOn != job.Yes {
		return f
	}
	return r.chained(operator, func() flow { return r.batchLine(rest, isLast) })
}

func (r *reader) nested(words []token, isLast bool) func() flow {
	return func() flow { return r.chained("&", func() flow { return r.batchLine(words, isLast) }) }
}

func (r *reader) batchIf(words []token, isLast bool) flow {
	ignoresCase := len(words) > 0 && words[0].is("/i")
	if ignoresCase {
		words = words[1:]
	}
	isNegated := len(words) > 0 && words[0].is("not")
	if isNegated {
		words = words[1:]
	}
	holds, size := r.batchCondition(words, ignoresCase)
	if isNegated {
		holds = holds.Not()
	}
	then, _, otherwise := cutTokens(words[min(size, len(words)):], "else")
	return r.branch(holds, r.nested(then, isLast), r.nested(otherwise, isLast))
}

// batchCondition evaluates the condition at the start of the words, and says how many it takes.
func (r *reader) batchCondition(words []token, ignoresCase bool) (holds job.Truth, size int) {
	switch {
	case len(words) < 2:
		return job.Maybe, len(words)
	case words[0].is("defined"):
		v := r.variable(words[1].text)
		return job.Is(v.Text != "", v), 2
	case words[0].is("exist", "errorlevel"):
		return job.Maybe, 2
	case strings.Contains(words[0].text, "=="):
		size = 1
	default:
		size = min(3, len(words))
	}
	leftText, rightText, isEquality := strings.Cut(joinTokens(words[:size]), "==")
	left, right := r.percents(strings.TrimSpace(leftText)), r.percents(strings.TrimSpace(rightText))
	if !isEquality {
		return job.Maybe, size
	}
	return job.Is(left.Text == right.Text || ignoresCase && strings.EqualFold(left.Text, right.Text), left, right), size
}

func (r *reader) batchCommand(words []token, isLast bool) flow {
	words, _, _ = cutTokens(words, "|")
	words, file, appends := redirection(words)
	if len(words) == 0 {
		return next
	}
	first, printed := words[0], job.Unknown(nil)
	if text, isBlock := first.inside("(", ")"); isBlock {
		// cmd expands a block's variables before it runs any of it, so what is read here is a guess.
		return r.branch(isBlockExact(text), func() flow {
			return r.chained("&", func() flow { return r.batch(text, first.line, isLast) })
		}, goOn)
	}
	f := next
	switch {
	case first.is("echo", "echo."):
		printed = r.percents(joinTokens(words[1:]))
	case first.is("set"):
		r.batchSet(words[1:])
	case first.is("setlocal"):
	case first.is("endlocal"):
		r.Env.Doubt(r.link(first.line, "ends the scope of variables"))
	case first.is("exit"):
		return r.exit(r.percents(strings.TrimSpace(strings.TrimPrefix(strings.ToLower(joinTokens(words[1:])), "/b"))))
	case first.is("goto", "shift") || len(words) > 1 && first.is("call") && words[1].text[0] == ':':
		r.giveUp(r.link(first.line, "could not follow a jump or a shift"))
		return flow{goesOn: job.Maybe}
	default:
		f = r.batchProgram(words, isLast)
	}
	if file.text != "" {
		name := r.percents(file.text)
		r.writeLine(name.With(strings.Trim(name.Text, `"`)), printed, appends)
	}
	return f
}

func isBlockExact(text string) job.Truth {
	if strings.Contains(strings.ToLower(text), "set ") && strings.Contains(text, "%") {
		return job.Likely
	}
	return job.Yes
}

func (r *reader) batchProgram(words []token, isLast bool) flow {
	line, isCalled := words[0].line, words[0].is("call")
	if isCalled {
		words = words[1:]
	}
	var args []job.Value
	for _, t := range words {
		v := r.percents(t.text)
		if v.Text == "" {
			args = append(args, v)
		}
		for _, field := range quotedFields(v.Text) {
			args = append(args, v.With(field))
		}
	}
	if args = withoutGaps(args); len(args) == 0 {
		return next
	}
	extension := path.Ext(baseName(args[0].Text))
	isBatch := extension == ".bat" || extension == ".cmd"
	f := r.run(args, line, isLast, isBatch)
	if isBatch && !isCalled { // Without "call", cmd does not come back.
		f.goesOn = job.No
	}
	return f
}

// quotedFields splits at the spaces outside double quotes, and drops the quotes.
func quotedFields(text string) []string {
	isQuoted := false
	fields := strings.FieldsFunc(text, func(c rune) bool {
		isQuoted = isQuoted != (c == '"')
		return c == ' ' && !isQuoted
	})
	for i := range fields {
		fields[i] = strings.ReplaceAll(fields[i], `"`, "")
	}
	return fields
}

func (r *reader) batchSet(words []token) {
	if len(words) == 0 {
		return
	}
	line, isComputed := words[0].line, words[0].is("/a", "/p")
	if isComputed {
		words = words[1:]
	}
	text := joinTokens(words)
	if quoted, isQuoted := (token{text: text}).inside(`"`, `"`); isQuoted {
		text = quoted
	}
	name, text, isAssignment := strings.Cut(text, "=")
	v := r.percents(text)
	if isComputed {
		name, v = strings.TrimRight(name, "+-*/ "), job.Unknown(nil)
	}
	if strings.ContainsAny(name, "%!"+job.Hole) {
		r.giveUp(r.link(line, "could not tell which variable is set"))
	} else if isAssignment {
		r.setVariable(name, v, line)
	}
}

// percents expands %NAME%, %1 and %~dp0.
func (r *reader) percents(text string) job.Value {
	var parts []job.Value
	for {
		before, rest, found := strings.Cut(text, "%")
		// Whether !NAME! is a variable depends on a setting.
		parts = append(parts, job.Text(before, nil).Assuming(strings.ContainsAny(before, "!^")))
		if !found {
			return job.Join("", parts...)
		}
		var v job.Value
		v, text = r.percent(rest)
		parts = append(parts, v)
	}
}

// percent expands what follows a percent sign.
func (r *reader) percent(text string) (v job.Value, rest string) {
	if rest, isFolder := strings.CutPrefix(text, "~dp0"); isFolder && len(r.args) > 0 {
		return r.args[0].With(path.Dir(r.args[0].Text) + "/"), rest
	}
	if digits := strings.TrimPrefix(text, "~"); digits != "" && digits[0] >= '0' && digits[0] <= '9' {
		if i := int(digits[0] - '0'); i < len(r.args) {
			v = r.args[i]
		}
		return v, digits[1:]
	}
	name, rest, isClosed := strings.Cut(text, "%")
	switch {
	case !isClosed || name == "" || strings.ContainsAny(name, ":~*") || strings.EqualFold(name, "errorlevel"):
		return job.Unknown(nil), rest
	case strings.EqualFold(name, "cd"):
		return r.Abs(job.Text(".", nil)), rest
	}
	return r.variable(name), rest
}
