// Package texttool computes what programs such as echo, cut and sed print, where their input is known.
package texttool

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// Run follows a tool, which may write a file. What is beyond it prints a hole.
// It reports false for any other program, and for a change to a file that cannot be read.
func Run(name string, c job.Command) (outcome job.Outcome, isTool bool) {
	args := c.Args[1:]
	switch name {
	case "true", "false":
		return job.Outcome{Succeeds: job.Is(name == "true", c.Args[0]), Stdout: job.Text("", nil)}, true
	case "echo":
		return job.Outcome{Succeeds: job.Yes, Stdout: echo(args)}, true
	case "printf":
		return job.Outcome{Succeeds: job.Yes, Stdout: printf(args)}, true
	case "pwd":
		return job.Outcome{Succeeds: job.Yes, Stdout: line(c.Abs(job.Text(".", nil)))}, true
	case "nproc":
		return job.Outcome{Succeeds: job.Yes, Stdout: job.Unknown(c.At)}, true
	case "cat":
		return printed(cat(c)), true
	case "uname":
		return printed(uname(c)), true
	case "basename", "dirname", "realpath", "readlink":
		return printed(pathTool(name, c)), true
	case "seq":
		return printed(seq(args)), true
	case "expr":
		return expr(args), true
	case "sed":
		return sed(c)
	case "grep":
		return grep(c), true
	}
	if f, isFilter := filterNamed(name); isFilter {
		return printed(f.run(c)), true
	}
	return outcome, false
}

// ReadsInput reports whether a tool may take text from its standard input.
func ReadsInput(name string) bool {
	_, isFilter := filterNamed(name)
	return isFilter || name == "cat" || name == "sed" || name == "grep"
}

func printed(text job.Value) job.Outcome {
	return job.Outcome{Succeeds: job.Is(true, text).Or(job.Likely), Stdout: text}
}

func line(v job.Value) job.Value { return v.With(v.Text + "\n") }

// FlagSet holds short flags by their letter and long ones with their dashes, each with its value if it has one.
type FlagSet map[string]string

// Has reports whether any of the letters is set.
func (f FlagSet) Has(letters string) bool {
	return strings.ContainsFunc(letters, func(letter rune) bool {
		_, isSet := f[string(letter)]
		return isSet
	})
}

func (f FlagSet) hasOnly(letters string) bool {
	for flag := range f {
		if len(flag) != 1 || !strings.Contains(letters, flag) {
			return false
		}
	}
	return true
}

// Flags reads the flags before the first operand. valued lists the letters that take a value.
func Flags(args []job.Value, valued string) (flags FlagSet, operands []job.Value) {
	flags = FlagSet{}
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' {
		text := args[0].Text
		args = args[1:]
		if text == "--" {
			break
		}
		if text[1] == '-' {
			name, value, _ := strings.Cut(text, "=")
			flags[name] = value
			continue
		}
		for i := 1; i < len(text); i++ {
			letter := text[i : i+1]
			flags[letter] = ""
			if !strings.Contains(valued, letter) {
				continue
			}
			flags[letter] = text[i+1:]
			if flags[letter] == "" && len(args) > 0 {
				flags[letter], args = args[0].Text, args[1:]
			}
			break
		}
	}
	return flags, args
}

// input returns the files that a tool names, or else its standard input.
func input(c job.Command, files []job.Value) job.Value {
	if len(files) == 0 {
		files = []job.Value{job.Text("-", nil)}
	}
	var texts []job.Value
	for _, file := range files {
		text := c.Stdin
		if file.Text != "-" {
			text, _ = c.ReadFile(file)
		}
		if !text.IsSet {
			text = job.Unknown(c.At)
		}
		texts = append(texts, text.Assuming(file.Assumed))
	}
	return job.Join("", texts...)
}

func cat(c job.Command) job.Value {
	flags, files := Flags(c.Args[1:], "")
	if len(flags) > 0 {
		return job.Unknown(c.At)
	}
	return input(c, files)
}

func uname(c job.Command) job.Value {
	flag := job.Join(" ", c.Args[1:]...)
	isKernel, isCPU := flag.Text == "" || flag.Text == "-s", flag.Text == "-m" || flag.Text == "-p"
	switch {
	case isKernel && c.OS == job.Linux:
		return flag.With("Linux\n")
	case isKernel && c.OS == job.MacOS:
		return flag.With("Darwin\n")
	case isKernel && c.OS == job.Windows:
		return flag.With("MINGW64_NT-" + job.Hole + "\n")
	case isCPU && c.OS == job.MacOS && c.CPU.Text == "aarch64":
		return c.CPU.With("arm64\n").Assuming(flag.Text == "-p")
	case isCPU:
		return line(c.CPU).Assuming(flag.Text == "-p" || flag.Assumed)
	}
	return job.Unknown(c.At)
}

func pathTool(name string, c job.Command) job.Value {
	flags, operands := Flags(c.Args[1:], "")
	if len(operands) == 0 || len(operands) > 2 || len(operands) == 2 && name != "basename" || !flags.hasOnly("fem") {
		return job.Unknown(c.At)
	}
	file := operands[0]
	trimmed := strings.TrimRight(file.Text, "/")
	folder, base := path.Split(trimmed)
	switch {
	case strings.Contains(base, job.Hole), name == "readlink" && len(flags) == 0, file.Text == "":
		return job.Unknown(c.At)
	case name == "realpath" || name == "readlink":
		_, isInside := c.InRepository(file)
		return line(c.Abs(file)).Assuming(!isInside) // Elsewhere the path may be a link.
	case trimmed == "" || name == "dirname" && folder != "" && strings.Trim(folder, "/") == "":
		return file.With("/\n")
	case name == "dirname" && folder == "":
		return file.With(".\n")
	case name == "dirname":
		return line(file.With(strings.TrimRight(folder, "/")))
	case slices.ContainsFunc(operands[1:], func(v job.Value) bool { return !v.IsCertain() }):
		return job.Unknown(c.At)
	case len(operands) == 2 && base != operands[1].Text:
		base = strings.TrimSuffix(base, operands[1].Text)
	}
	return line(file.With(base))
}
