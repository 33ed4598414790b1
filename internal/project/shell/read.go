package shell

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/texttool"
)

func (sh *shell) unreadInput(at *job.Link) job.Value {
	if text := sh.stdin.get(); text.IsSet {
		return text.Assuming(sh.isGuessing)
	}
	return job.Unknown(at)
}

func (sh *shell) read(c call) result {
	flags, names := texttool.Flags(c.args.from(1).values(), "adnNptui")
	input, end := sh.unreadInput(c.at), "\n"
	if flags.Has("d") {
		end = cmp.Or(flags["d"], "\x00")[:1]
	}
	text, rest, isEnded := strings.Cut(input.Text, end)
	line, ifs := input.With(text), sh.separators()
	line = line.Assuming(ifs.Assumed)
	status := job.Is(isEnded, line)
	if !line.IsKnown() || !ifs.IsKnown() || flags.Has("nNu") || !flags.Has("r") && strings.Contains(text, `\`) {
		line, rest, status = job.Unknown(c.at), job.Hole, job.Maybe
	}
	sh.stdin.set(input.With(rest))
	switch {
	case flags.Has("a"):
		var words list
		for rest := strings.TrimFunc(line.Text, spaceIn(ifs.Text)); rest != ""; {
			text, rest = cutField(rest, ifs.Text)
			words.add(word{Value: setAt(flags["a"], line.With(text), c.at), isMany: text == job.Hole})
		}
		if line.Assumed {
			words = words.guessed()
		}
		sh.setList(flags["a"], words)
	case len(names) == 0:
		sh.set("REPLY", setAt("REPLY", line, c.at))
	default:
		sh.readFields(line, ifs.Text, names, c.at)
	}
	return result{status: status}
}

func spaceIn(ifs string) func(rune) bool {
	return func(r rune) bool { return isSpace(r) && strings.ContainsRune(ifs, r) }
}

// cutField takes the first field, and the separator after it, from text that starts with no white space.
func cutField(text, ifs string) (field, rest string) {
	end := strings.IndexAny(text, ifs)
	if end < 0 || text == job.Hole {
		return text, ""
	}
	rest = strings.TrimLeftFunc(text[end:], spaceIn(ifs))
	if rest != "" && strings.IndexByte(ifs, rest[0]) >= 0 {
		rest = strings.TrimLeftFunc(rest[1:], spaceIn(ifs))
	}
	return text[:end], rest
}

func (sh *shell) readFields(line job.Value, ifs string, names []job.Value, at *job.Link) {
	rest := strings.TrimFunc(line.Text, spaceIn(ifs))
	for i, name := range names {
		field, after := cutField(rest, ifs)
		if i == len(names)-1 && after != "" {
			field = rest
		}
		if line.IsKnown() {
			rest = after
		}
		sh.set(name.Text, setAt(name.Text, line.With(field), at))
	}
}

func (sh *shell) mapfile(c call) result {
	flags, names := texttool.Flags(c.args.from(1).values(), "dnOsuCc")
	name, input := "MAPFILE", sh.unreadInput(c.at)
	if len(names) > 0 {
		name = names[0].Text
	}
	if !input.IsKnown() || flags.Has("dnOsuCc") {
		input = job.Unknown(c.at)
	}
	var lines []job.Value
	for line := range strings.Lines(input.Text) {
		if flags.Has("t") {
			line = strings.TrimSuffix(line, "\n")
		}
		lines = append(lines, setAt(name, input.With(line), c.at))
	}
	l := listOf(lines)
	if input.Assumed {
		l = l.guessed()
	}
	sh.setList(name, l)
	sh.stdin.set(input.With(""))
	return success
}

// getoptsLetter is the slot that says how many letters of a word such as -abc have been read.
const getoptsLetter = "getopts letter"

func (sh *shell) getopts(c call) result {
	spec, name, args := c.args.at(1), c.args.at(2).Text, sh.list(positional)
	if len(c.args.items) > 3 {
		args = c.args.from(3)
	}
	index, done := sh.get("OPTIND"), sh.state.Get(getoptsLetter)
	i, _ := strconv.Atoi(cmp.Or(index.Text, "1"))
	arg := args.at(i - 1)
	basis := job.Join("", spec, index, done, arg)
	set := func(variable, text string) { sh.set(variable, setAt(variable, basis.With(text), c.at)) }
	if !basis.IsKnown() {
		for _, variable := range []string{name, "OPTARG", "OPTIND"} {
			set(variable, job.Hole)
		}
		return result{status: job.Maybe}
	}
	position := len(done.Text) + 1
	if position >= len(arg.Text) || arg.Text[0] != '-' || arg.Text == "--" {
		if arg.Text == "--" {
			i++
		}
		set(name, "?")
		set("OPTARG", "")
		set("OPTIND", strconv.Itoa(i))
		return result{status: job.Is(false, basis)}
	}
	letter, rest := arg.Text[position:position+1], arg.Text[position+1:]
	value := basis.With("")
	switch {
	case letter == ":" || !strings.Contains(spec.Text, letter):
		value, letter = job.Unknown(c.at), "?"
	case !strings.Contains(spec.Text, letter+":"):
	case rest != "":
		value, rest = arg.With(rest), ""
	case args.at(i).IsSet:
		value = args.at(i)
		i++
	default: // The value is missing.
		value, letter = job.Unknown(c.at), job.Hole
	}
	if rest == "" {
		i, position = i+1, 0
	}
	sh.state.Set(getoptsLetter, job.Text(strings.Repeat(".", position), nil))
	set(name, letter)
	set("OPTIND", strconv.Itoa(i))
	sh.set("OPTARG", setAt("OPTARG", value.Assuming(basis.Assumed), c.at))
	return result{status: job.Is(true, basis)}
}
