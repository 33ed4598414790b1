// Package makefile follows GNU make far enough to tell which compilers a goal calls, and with which flags.
package makefile

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// invocation is make's command line.
type invocation struct {
	job.Command
	files, goals, assignments []job.Value
	// isUnsure says that an option or an unknown word may change any variable or goal.
	isUnsure      bool
	runsNothing   bool
	ignoresErrors bool
}

// Command follows make in a folder that CMake did not configure.
func Command(c job.Command) job.Outcome {
	in := invocation{Command: c}
	in.Process = c.Child()
	in.readInherited()
	for args := c.Args[min(1, len(c.Args)):]; len(args) > 0; {
		args = in.take(args[0], args[1:])
	}
	if in.runsNothing {
		return job.Done(c.At)
	}
	if len(in.files) == 0 {
		in.guessFolder()
		in.files = in.defaultFile()
	}
	if len(in.files) == 0 || !in.canRead(in.files[0]) {
		return in.withoutMakefile()
	}
	m := newMakefile(in)
	for _, file := range in.files {
		m.include(file, job.Yes, c.At)
	}
	c.Tolerating(in.ignoresErrors, m.makeGoals)
	return job.Done(c.At)
}

// readInherited takes the options and assignments that MAKEFLAGS hands down.
func (in *invocation) readInherited() {
	const space = "\x00"
	flags := in.Env.Get("MAKEFLAGS")
	for _, word := range words(flags.With(strings.ReplaceAll(flags.Text, `\ `, space))) {
		if strings.Contains(word.Text, "=") || strings.HasPrefix(word.Text, "-") || word.Text == job.Hole {
			in.take(word.With(strings.ReplaceAll(word.Text, space, " ")), nil)
		}
	}
}

// take reads one word, with its value if it is an option that has one, and returns the other words.
func (in *invocation) take(word job.Value, rest []job.Value) []job.Value {
	switch {
	case word.Text == job.Hole:
		in.isUnsure = true
	case strings.HasPrefix(word.Text, "-") && len(word.Text) > 1:
		return in.takeOption(word, rest)
	case strings.Contains(word.Text, "="):
		in.assignments = append(in.assignments, word)
	default:
		in.goals = append(in.goals, word)
	}
	return rest
}

func (in *invocation) takeOption(word job.Value, rest []job.Value) []job.Value {
	name, attached, _ := strings.Cut(word.Text, "=")
	if !strings.HasPrefix(name, "--") {
		name, attached = word.Text[:2], word.Text[2:]
	}
	isCount := textmatch.IsListed(countOptions, name) && len(rest) > 0 &&
		strings.Trim(rest[0].Text, "0123456789."+job.Hole) == ""
	value := word.With(attached)
	if attached == "" && len(rest) > 0 && (isCount || textmatch.IsListed(valueOptions, name)) {
		value, rest = rest[0], rest[1:]
	}
	switch {
	case name == "-C" || name == "--directory":
		in.Env.Set("PWD", in.Abs(value))
	case textmatch.IsListed("-f --file --makefile", name):
		in.files = append(in.files, value)
	case textmatch.IsListed(dryOptions, name):
		in.runsNothing = true
	case textmatch.IsListed(unfollowedOptions, name):
		in.isUnsure = true
	case name == "-i" || name == "--ignore-errors":
		in.ignoresErrors = true
	}
	if len(name) == 2 && attached != "" && !textmatch.IsListed(valueOptions+" "+countOptions+" -O", name) { // as in -sj4
		return append([]job.Value{word.With("-" + attached)}, rest...)
	}
	return rest
}

func (in *invocation) canRead(file job.Value) bool {
	text, _ := in.ReadFile(file)
	return text.Text != job.Hole
}

func (in *invocation) defaultFile() []job.Value {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if file := job.Text(name, in.At); in.canRead(file) {
			return []job.Value{file}
		}
	}
	return nil
}

// guessFolder takes a working folder that was lost for the repository's root,
// if the Makefile there mentions most of the variables that the command sets.
func (in *invocation) guessFolder() {
	if strings.Trim(in.Abs(job.Text(".", nil)).Text, "/."+job.Hole) != "" || in.Abs(job.Text(".", nil)).IsKnown() {
		return
	}
	for _, folder := range in.Mounts.Names() {
		atRoot := *in
		atRoot.Process = in.Child()
		atRoot.Env.Set("PWD", job.Text(folder, in.At).Assuming(true))
		if path.Clean(in.Mounts.Get(folder).Text) == "." && atRoot.fitsMakefile() {
			in.Note(in.At.Caller.Then(in.At.Pos, "could not tell in which folder make runs, and takes the repository's"))
			in.Process, in.isUnsure = atRoot.Process, true
			return
		}
	}
}

func (in *invocation) fitsMakefile() bool {
	mentioned := 0
	for _, file := range in.defaultFile() {
		text, _ := in.ReadFile(file)
		for _, assignment := range in.assignments {
			name, _, _ := strings.Cut(assignment.Text, "=")
			if !textmatch.IsListed(commonVariables, name) && strings.Contains(text.Text, name) {
				mentioned++
			}
		}
	}
	return 2*mentioned > len(in.assignments)
}

// withoutMakefile records a build of which only the command and its variables tell.
func (in *invocation) withoutMakefile() job.Outcome {
	compiles := len(in.goals) == 0
	for _, goal := range in.goals {
		compiles = compiles || !textmatch.IsListed(idleGoals, goal.Text)
	}
	if !compiles {
		return job.Done(in.At)
	}
	m := newMakefile(*in)
	folder, isOurs := in.InRepository(job.Text(".", nil))
	isGenerated := isOurs && in.Repository.IsDir(folder) &&
		(in.Repository.IsFile(path.Join(folder, "configure.ac")) || in.Repository.IsFile(path.Join(folder, "configure")))
	hasOtherBuild := slices.ContainsFunc(strings.Fields(buildFiles), in.Repository.IsFile)
	c := &job.Compilation{
		At: in.At, IsBuilt: true, IsUnread: true, IsForeign: !isOurs || hasOtherBuild && !isGenerated,
		CUDA: job.Maybe, CUDAAt: in.At,
	}
	if cxx := m.variables["CXX"]; cxx.origin != fromDefault { // A makefile may set it again, unless the command does.
		c.CXX = cxx.value.Assuming(cxx.origin != fromCommand)
	}
	in.Effects.Compile(in.Process, c)
	if slices.ContainsFunc(in.goals, func(goal job.Value) bool { return strings.Contains(goal.Text, "install") }) {
		return in.Unread("could not read the Makefile, whose install goal may install a compiler")
	}
	return job.Done(in.At)
}

// words splits a value at white space.
func words(v job.Value) (parts []job.Value) {
	for word := range strings.FieldsSeq(v.Text) {
		parts = append(parts, v.With(word))
	}
	return parts
}
