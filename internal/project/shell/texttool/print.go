package texttool

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func echo(args []job.Value) job.Value {
	flags := job.Text("", nil)
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && strings.Trim(args[0].Text[1:], "neE") == "" {
		flags, args = job.Join("", flags, args[0]), args[1:]
	}
	text := job.Join(" ", args...).Assuming(flags.Assumed)
	if strings.Contains(flags.Text, "e") {
		text.Text = Unescape(text.Text)
	}
	if strings.Contains(flags.Text, "n") {
		return text
	}
	return line(text)
}

// Unescape replaces escapes such as \n. One that gives a character by its number becomes a hole.
func Unescape(text string) string {
	const letters, meanings = `ntrabefv\`, "\n\t\r\a\b\x1b\f\v\\"
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			b.WriteByte(text[i])
			continue
		}
		i++
		if n := strings.IndexByte(letters, text[i]); n >= 0 {
			b.WriteByte(meanings[n])
		} else if strings.IndexByte(`01234567xuUcE"`, text[i]) >= 0 {
			b.WriteString(job.Hole)
			for i+1 < len(text) && strings.IndexByte("0123456789abcdefABCDEF", text[i+1]) >= 0 {
				i++
			}
		} else {
			b.WriteString(text[i-1 : i+1])
		}
	}
	return b.String()
}

// maxOutput bounds what a tool makes of a short command.
const maxOutput = 1 << 20

func printf(args []job.Value) job.Value {
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return job.Unknown(nil)
	}
	all, format := job.Join("", args...), args[0].Text
	var b strings.Builder
	for args = args[1:]; b.Len() < maxOutput; {
		before := len(args)
		args = formatOnce(&b, format, args)
		if len(args) == 0 || len(args) == before {
			return all.With(b.String())
		}
	}
	return job.Unknown(all.At)
}

// formatOnce writes the format, and returns the arguments that are left.
func formatOnce(b *strings.Builder, format string, args []job.Value) []job.Value {
	for {
		text, rest, hasVerb := strings.Cut(format, "%")
		b.WriteString(Unescape(text))
		if !hasVerb {
			return args
		}
		end := strings.IndexFunc(rest, func(r rune) bool { return !strings.ContainsRune("-.0123456789", r) })
		if end < 0 || end > len("-99.99") || !strings.ContainsAny(rest[end:end+1], "%sdibq") {
			b.WriteString(job.Hole)
			return nil
		}
		format = rest[end+1:]
		if rest[end] == '%' {
			b.WriteByte('%')
			continue
		}
		arg := ""
		if len(args) > 0 {
			arg, args = args[0].Text, args[1:]
		}
		b.WriteString(formatted(rest[:end], rest[end], arg))
	}
}

func formatted(width string, verb byte, arg string) string {
	n, err := strconv.ParseInt(arg, 0, 64)
	switch {
	case verb == 's' && width == "":
		return arg
	case verb == 'b' && width == "":
		return Unescape(arg)
	case strings.Contains(arg, job.Hole):
	case verb == 's' && !strings.HasPrefix(width, "0"):
		return fmt.Sprintf("%"+width+"s", arg)
	case (verb == 'd' || verb == 'i') && (err == nil || arg == ""):
		return fmt.Sprintf("%"+width+"d", n)
	case verb == 'q' && arg != "" && !strings.ContainsAny(arg, " \t\n'\"\\$`&|;<>()[]{}*?!#~^,"):
		return arg
	}
	return job.Hole
}

func integers(args []job.Value) (numbers []int, ok bool) {
	for _, arg := range args {
		n, err := strconv.ParseInt(arg.Text, 10, 32)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

func seq(args []job.Value) job.Value {
	const longest = 5000
	numbers, ok := integers(args)
	if !ok || len(numbers) == 0 || len(numbers) > 3 {
		return job.Unknown(nil)
	}
	first, step, last := 1, 1, numbers[len(numbers)-1]
	if len(numbers) > 1 {
		first = numbers[0]
	}
	if len(numbers) > 2 {
		step = numbers[1]
	}
	if step == 0 || (last-first)/step > longest {
		return job.Unknown(nil)
	}
	var b strings.Builder
	for n := first; step > 0 && n <= last || step < 0 && n >= last; n += step {
		fmt.Fprintln(&b, n)
	}
	return job.Join("", args...).With(b.String())
}

func expr(args []job.Value) job.Outcome {
	unknown := job.Outcome{Succeeds: job.Maybe, Stdout: job.Unknown(nil)}
	if len(args) != 3 {
		return unknown
	}
	numbers, ok := integers([]job.Value{args[0], args[2]})
	if !ok {
		return unknown
	}
	a, b, op := numbers[0], numbers[1], args[1].Text
	switch {
	case op == "+":
		a += b
	case op == "-":
		a -= b
	case op == "*":
		a *= b
	case op == "/" && b != 0:
		a /= b
	case op == "%" && b != 0:
		a %= b
	default:
		return unknown
	}
	return job.Outcome{Succeeds: job.Is(a != 0, args...), Stdout: line(job.Join("", args...).With(strconv.Itoa(a)))}
}
