// Package safe keeps users' text as text in a terminal, a workflow command, a table or a shell.
package safe

import (
	"crypto/rand"
	"strconv"
	"strings"
	"unicode"
)

// Line makes text one line that can steer neither a terminal nor a CI runner.
func Line(text string) string {
	if strings.ContainsFunc(text, isUnprintable) {
		var out strings.Builder
		for _, r := range text {
			if isUnprintable(r) {
				out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			} else {
				out.WriteRune(r)
			}
		}
		text = out.String()
	}
	// GitHub obeys a line that starts with ::, and its older ##[ anywhere in a line.
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\::`, 1)
	}
	return strings.ReplaceAll(text, "##[", `##\[`)
}

func isUnprintable(r rune) bool { return !unicode.IsGraphic(r) }

var (
	commandMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WorkflowCommand returns one of GitHub's commands.
// Properties are names and values in turn; an empty value is left out.
func WorkflowCommand(name, message string, properties ...string) string {
	var pairs []string
	for i := 0; i+1 < len(properties); i += 2 {
		if properties[i+1] != "" {
			pairs = append(pairs, properties[i]+"="+commandProperty.Replace(properties[i+1]))
		}
	}
	return "::" + name + " " + strings.Join(pairs, ",") + "::" + commandMessage.Replace(message)
}

// WorkflowOutput returns an entry for GITHUB_OUTPUT, whose random delimiter no value can hold.
func WorkflowOutput(name, value string) string {
	delimiter := "envprobe_" + rand.Text()
	return name + "<<" + delimiter + "\n" + value + "\n" + delimiter + "\n"
}

// Markdown escapes text for a paragraph or a table's cell.
func Markdown(text string) string {
	var out strings.Builder
	for _, r := range Line(text) {
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]|#$~@!", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ShellLine quotes a command for a POSIX shell.
func ShellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

func shellWord(word string) string {
	isPlain := func(r rune) bool {
		return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+-_=/.,:@%", r))
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !isPlain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// JSON respells, without changing its meaning, what a runner would obey if the JSON were printed in a job.
func JSON(text string) string { return strings.ReplaceAll(text, "##[", `##\u005b`) }
