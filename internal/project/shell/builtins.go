package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/texttool"
)

func builtinNamed(name string) func(*shell, call) result {
	switch name {
	case ":", "umask", "ulimit", "unalias", "disown":
		return func(*shell, call) result { return success }
	case "trap":
		return (*shell).trap
	case "alias":
		return (*shell).alias
	case "wait", "kill", "jobs":
		return func(sh *shell, c call) result { return sh.ofProgram(job.Likely, c.place) }
	case "exit", "return":
		return (*shell).leave
	case "break", "continue":
		return (*shell).leaveLoop
	case "cd", "pushd", "popd":
		return (*shell).changeFolder
	case "set":
		return (*shell).setBuiltin
	case "shopt":
		return (*shell).shopt
	case "shift":
		return (*shell).shift
	case "unset":
		return (*shell).unsetBuiltin
	case "export", "local", "declare", "readonly", "typeset":
		return (*shell).declareWords
	case "read":
		return (*shell).read
	case "mapfile", "readarray":
		return (*shell).mapfile
	case "getopts":
		return (*shell).getopts
	case "eval":
		return (*shell).eval
	case "source", ".":
		return (*shell).sourceBuiltin
	case "exec":
		return (*shell).exec
	case "command", "builtin":
		return (*shell).commandBuiltin
	case "type", "hash":
		return (*shell).locate
	case "printf":
		return (*shell).printf
	}
	return nil
}

func (sh *shell) leave(c call) result {
	status := sh.status
	if code := c.args.at(1); code.IsSet {
		n, err := strconv.Atoi(code.Text)
		status = job.Is(err == nil && n%256 == 0, code)
	}
	if c.name() == "exit" {
		return jumpTo(exitTarget, status, sh.isFatal)
	}
	if sh.frame == nil {
		return failure
	}
	return jumpTo(sh.frame.target, status, sh.frame.decides)
}

func (sh *shell) leaveLoop(c call) result {
	if len(sh.loops) == 0 {
		return success
	}
	levels, _ := strconv.Atoi(c.args.at(1).Text)
	l := sh.loops[max(0, len(sh.loops)-max(levels, 1))]
	if c.name() == "break" {
		return jumpTo(l.end, job.Yes, false)
	}
	return jumpTo(l.nextRound, job.Yes, false)
}

func (sh *shell) exec(c call) result {
	c.place.decides = sh.isFatal
	return jumpTo(exitTarget, sh.external(c.from(1)).status, sh.isFatal)
}

// shellFlags is what the flags of "set" or of a shell's command line say beside the options.
type shellFlags struct {
	letters string
	count   int  // how many words they take
	isEnded bool // They end with "--".
}

func (sh *shell) applyFlags(args list) (flags shellFlags) {
	for flags.count < len(args.items) {
		flag := args.at(flags.count)
		if flag.Text == "" || flag.Text[0] != '-' && flag.Text[0] != '+' {
			break
		}
		flags.count++
		if flag.Text == "--" || flag.Text == "-" {
			flags.isEnded = true
			break
		}
		if strings.HasPrefix(flag.Text, "--") {
			continue
		}
		flags.letters += flag.Text[1:]
		for _, letter := range flag.Text[1:] {
			name := optionOf(letter)
			if letter == 'o' || letter == 'O' {
				name = args.at(flags.count).Text
				flags.count++
			}
			sh.state.Set(optionPrefix+name, job.Value{IsSet: flag.Text[0] == '-', Assumed: flag.Assumed})
		}
	}
	return flags
}

func optionOf(letter rune) string {
	switch letter {
	case 'e':
		return errexit
	case 'a':
		return allexport
	case 'f':
		return noglob
	}
	return string(letter)
}

func (sh *shell) setBuiltin(c call) result {
	args := c.args.from(1)
	flags := sh.applyFlags(args)
	if flags.isEnded || flags.count < len(args.items) {
		sh.setList(positional, args.from(flags.count))
	}
	if len(args.items) == 0 {
		sh.print(job.Unknown(c.at))
	}
	return success
}

func (sh *shell) shopt(c call) result {
	flag := c.args.at(1).Text
	if flag != "-s" && flag != "-u" {
		sh.print(job.Unknown(c.at))
		return result{status: job.Maybe}
	}
	for _, name := range c.args.from(2).items {
		sh.setOption(name.Text, flag == "-s")
	}
	return success
}

func (sh *shell) shift(c call) result {
	args, by := sh.list(positional), c.args.at(1)
	n, err := strconv.Atoi(by.Text)
	if !by.IsSet {
		n = 1
	} else if err != nil || n < 0 {
		sh.setList(positional, listOf([]job.Value{job.Unknown(c.at)}))
		return result{status: job.Likely}
	}
	if by.Assumed {
		args = args.guessed()
	}
	hasEnough := job.Is(n <= len(args.items), args.count())
	if n <= len(args.items) {
		args = args.from(n)
	} else if args.isGuess {
		args = args.guessed()
	}
	sh.setList(positional, args)
	return result{status: hasEnough}
}

func (sh *shell) unsetBuiltin(c call) result {
	args := c.args.from(1)
	for _, w := range args.items {
		name, index, isElement := strings.Cut(strings.TrimSuffix(w.Text, "]"), "[")
		switch {
		case strings.HasPrefix(name, "-"):
		case args.at(0).Text == "-f":
			sh.state.Set(functionPrefix+name, job.Value{})
		case !syntax.ValidName(name):
			sh.doubt(reworded(c.at, "unsets a variable that only a run knows"))
		case isElement:
			l, key := sh.list(name), w.With(index)
			if !l.isAssociative {
				key = sh.arithmeticText(key, 0)
			}
			sh.setList(name, l.with(key, job.Value{}))
		default:
			sh.probably(w.Assumed, func() result {
				sh.unset(name)
				return success
			})
		}
	}
	return success
}

// declareWords follows a declaration that the parser took for a plain command, as in "command export X=1".
func (sh *shell) declareWords(c call) result {
	d := declaration{command: c.name(), at: c.at}
	for _, w := range c.args.from(1).values() {
		sh.declareWord(&d, w)()
	}
	return success
}

func (sh *shell) eval(c call) result {
	code := job.Join(" ", c.args.from(1).values()...)
	if strings.HasPrefix(strings.TrimSpace(code.Text), job.Hole) {
		// The program that printed the code has been followed, and is on record if it could not be.
		why := reworded(c.at, "could not read the code that eval runs")
		sh.Note(why)
		sh.doubt(why)
		return sh.ofProgram(job.Likely, c.place)
	}
	from := source{pos: c.at.Pos, isOneLine: true, path: sh.source.path}
	return sh.probably(code.Assumed, func() result {
		return sh.within(from, sh.caller, func() result { return sh.text(code.Text, c.place) })
	})
}

func (sh *shell) commandBuiltin(c call) result {
	switch c.args.at(1).Text {
	case "-v", "-V":
		return sh.locate(c)
	case "-p", "--":
		c = c.from(1)
	}
	if len(c.args.items) == 1 {
		return success
	}
	return sh.notFunction(c.from(1))
}

// locate follows which, type and "command -v". It prints the name itself, which still says what program is meant.
func (sh *shell) locate(c call) result {
	found := job.Yes
	for _, name := range c.args.from(1).values() {
		if strings.HasPrefix(name.Text, "-") {
			continue
		}
		if _, isDefined := sh.function(name.Text); isDefined != job.Yes || c.name() == "which" {
			found = job.Maybe
		}
		if c.name() == "type" && !slices.Contains([]string{"-p", "-P"}, c.args.at(1).Text) {
			name = job.Unknown(c.at)
		}
		sh.print(name.With(name.Text + "\n"))
	}
	return result{status: found}
}

func (sh *shell) printf(c call) result {
	if c.args.at(1).Text != "-v" {
		return sh.external(c)
	}
	name := c.args.at(2)
	outcome, _ := texttool.Run("printf", sh.commandOf(c.from(2)))
	if syntax.ValidName(name.Text) {
		sh.set(name.Text, setAt(name.Text, outcome.Stdout.Assuming(name.Assumed || c.args.isGuess), c.at))
	} else {
		sh.doubt(reworded(c.at, "sets a variable that only a run knows"))
	}
	return success
}

func (sh *shell) tee(c call) result {
	text, files := sh.stdin.get(), c.args.from(1).values()
	if !text.IsSet {
		text = job.Unknown(c.at)
	}
	appends := slices.ContainsFunc(files, func(v job.Value) bool { return v.Text == "-a" || v.Text == "--append" })
	for _, file := range files {
		if !strings.HasPrefix(file.Text, "-") {
			sh.write(sh.open(file, appends), text)
		}
	}
	sh.print(text)
	return success
}
