package shell

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/texttool"
)

// wrapper is a program that runs the rest of its command line.
type wrapper struct {
	name     string
	valued   string // the letters of the flags that take a value
	operands int    // how many words come between the flags and the command
}

var wrappers = []wrapper{
	{"sudo", "ugChpDRT", 0},
	{"env", "uCS", 0},
	{"time", "fo", 0},
	{"timeout", "sk", 1},
	{"nice", "n", 0},
	{"ionice", "cn", 0},
	{"nohup", "", 0},
	{"stdbuf", "ioe", 0},
	{"xvfb-run", "nsefpw", 0},
	{"xargs", "InPdLsEa", 0},
}

func wrapperNamed(name string) (wrapper, bool) {
	i := slices.IndexFunc(wrappers, func(w wrapper) bool { return w.name == name })
	if i < 0 {
		return wrapper{}, false
	}
	return wrappers[i], true
}

func (sh *shell) unwrap(name string, w wrapper, c call) result {
	flags, rest := texttool.Flags(c.args.from(1).values(), w.valued)
	first := len(c.args.items) - len(rest) + w.operands
	if name == "xargs" {
		return sh.xargs(flags, c.from(first))
	}
	if name != "env" && name != "sudo" {
		return sh.external(c.from(first))
	}
	child := sh.subshell(sh.isFatal)
	child.Env = sh.wrappedVariables(name, flags, c.args.from(1).values()[:first-1])
	if name == "sudo" {
		child.Env.Set("SUDO_COMMAND", job.Unknown(c.at))
	}
	for ; first < len(c.args.items); first++ {
		v := c.args.items[first].Value
		variable, text, isAssignment := strings.Cut(v.Text, "=")
		if !isAssignment {
			break
		}
		child.Env.Set(variable, setAt(variable, v.With(text), c.at))
	}
	if first == len(c.args.items) {
		sh.print(job.Unknown(c.at))
	}
	if flags.Has("C") && name == "env" {
		child.Env.Set("PWD", sh.Abs(job.Text(flags["C"], c.at)))
	}
	return child.external(c.from(first))
}

// wrappedVariables returns the variables that sudo or env passes on.
func (sh *shell) wrappedVariables(name string, flags texttool.FlagSet, words []job.Value) *job.Store {
	preserved, isPreserving := flags["--preserve-env"]
	kept := []string{"PWD"}
	switch {
	case name == "sudo" && !flags.Has("E") && (!isPreserving || preserved != ""):
		kept = append(strings.Split(preserved, ","), "PWD", "PATH", "HOME")
	case name == "sudo" || !flags.Has("i"):
		variables := sh.Env.Clone()
		for i, w := range words {
			if name == "env" && w.Text == "-u" && i+1 < len(words) {
				variables.Set(words[i+1].Text, job.Value{})
			}
		}
		return variables
	}
	variables := sh.NewStore()
	for _, variable := range kept {
		variables.Set(variable, sh.Env.Get(variable))
	}
	variables.Set("PWD", sh.lookUp("PWD"))
	return variables
}

func (sh *shell) xargs(flags texttool.FlagSet, c call) result {
	input := sh.unreadInput(c.at)
	if len(c.args.items) == 0 {
		c.args = listOf([]job.Value{job.Text("echo", c.at)})
	}
	if !input.IsKnown() || flags.Has("0dLsEai") || strings.ContainsAny(input.Text, `"'\`) {
		return sh.anyRounds(job.Likely, func() result { return sh.xargsCall(flags, c, job.Unknown(c.at)) })
	}
	batches := []string{input.Text}
	switch {
	case flags.Has("I"):
		batches = strings.FieldsFunc(input.Text, func(r rune) bool { return r == '\n' })
	case flags["n"] == "1" || flags.Has("r") && strings.TrimSpace(input.Text) == "":
		batches = strings.Fields(input.Text)
	case flags.Has("n"):
		input.Assumed = true
	}
	status := job.Yes
	for _, batch := range batches {
		if !sh.Spend() {
			return sh.giveUp(reworded(c.at, "could not follow so many commands"))
		}
		r := sh.probably(input.Assumed, func() result { return sh.xargsCall(flags, c, input.With(batch)) })
		status = status.And(r.status)
	}
	return sh.ofProgram(status, c.place)
}

func (sh *shell) xargsCall(flags texttool.FlagSet, c call, batch job.Value) result {
	c.args.items = slices.Clone(c.args.items)
	if mark := flags["I"]; mark != "" {
		for i, w := range c.args.items {
			if strings.Contains(w.Text, mark) {
				text := strings.ReplaceAll(w.Text, mark, strings.TrimLeft(batch.Text, " \t"))
				c.args.items[i].Value = w.With(text).Assuming(batch.Assumed)
			}
		}
		return sh.external(c)
	}
	for field := range strings.FieldsSeq(batch.Text) {
		c.args.add(word{Value: batch.With(field), isMany: field == job.Hole})
	}
	return sh.external(c)
}
