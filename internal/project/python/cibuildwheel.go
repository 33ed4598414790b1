package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// Action follows the action pypa/cibuildwheel, and reports whether that is the one which a step uses.
func Action(p job.Process, uses string, inputs map[string]job.Value, at *job.Link) (handled bool) {
	name, version, _ := strings.Cut(uses, "@")
	if !textmatch.IsListed("pypa/cibuildwheel joerick/cibuildwheel", strings.ToLower(name)) {
		return false
	}
	o := options{values: map[string][]job.Value{}}
	for _, input := range []string{"config-file", "only"} {
		if inputs[input].Text != "" {
			o.values["--"+input] = []job.Value{inputs[input]}
		}
	}
	if inputs["package-dir"].Text != "" {
		o.operands = []job.Value{inputs["package-dir"]}
	}
	call{Command: job.Command{Process: p, At: at}}.buildWheels(o, strings.TrimPrefix(version, "v"))
	return true
}

// wheels is one run of cibuildwheel.
type wheels struct {
	call
	options
	version  string    // of cibuildwheel; empty if it is not known
	platform string    // linux, macos or windows
	config   *doc.Node // [tool.cibuildwheel]
	dir      job.Value // of the package, as the command gives it
}

func (c call) cibuildwheel(args []job.Value) job.Outcome {
	return c.buildWheels(parseOptions(args, cibuildwheelOptions), c.Tools.Get("cibuildwheel").Text)
}

func (c call) buildWheels(o options, version string) job.Outcome {
	if o.has("--print-build-identifiers", "--help", "-h", "--version") {
		return job.Done(c.At)
	}
	w := wheels{call: c, options: o, version: version, dir: job.Text(".", c.At)}
	if i := slices.IndexFunc(o.operands, func(word job.Value) bool { return !isAnyWords(word) }); i >= 0 {
		w.dir = o.operands[i]
	}
	w.platform = job.FirstSet(o.last("--platform"), c.Env.Get("CIBW_PLATFORM")).Text
	if w.platform == "" || w.platform == "auto" || w.platform == job.Hole {
		w.platform = string(c.OS)
	}
	if !textmatch.IsListed("linux macos windows", w.platform) {
		return c.Unread("does not know the platform for which cibuildwheel builds")
	}
	if !w.readConfig() {
		return c.Unread("could not read cibuildwheel's configuration")
	}
	runs := job.Yes
	if o.hasUnknownWords() {
		runs = job.Likely
	}
	if !c.Nest(func() { c.Branch(runs, w.follow, nil) }) {
		return c.Unread("stops following commands that nest too deeply")
	}
	return job.Done(c.At)
}

func (w *wheels) readConfig() bool {
	name := cmp.Or(w.last("--config-file"), inFolder(w.dir, "pyproject.toml"))
	file, ok := w.InRepository(name.With(strings.ReplaceAll(name.Text, "{package}", w.dir.Text)))
	if !ok || !w.Repository.IsFile(file) {
		return !w.has("--config-file")
	}
	root, err := job.Parsed(w.Repository, "toml", file, doc.ParseTOML)
	w.config = root.Get("tool").Get("cibuildwheel")
	return err == nil
}

func (w *wheels) follow() {
	if w.platform != "linux" {
		w.steps(w.Child(), w.Abs(job.Text(".", w.At)), "")
		return
	}
	for _, arch := range w.architectures() {
		libc, selected := w.selectedLibc(arch.Text)
		w.Branch(selected.And(job.Is(true, arch)), func() { w.inContainer(libc, arch) }, nil)
	}
}

func (w *wheels) inContainer(libc string, arch job.Value) {
	identifier := libc + "_" + arch.Text
	inside := w.Effects.Container(w.image(libc, arch, identifier), w.At)
	inside.CPU = arch
	if folder, ok := w.InRepository(job.Text(".", nil)); ok {
		inside.Mounts.Set("/project", job.Text(folder, w.At))
	}
	here := w.Abs(job.Text(".", nil)).Text
	for _, file := range w.Files.Names() { // The project is copied with what earlier steps wrote into it.
		if name, isInside := strings.CutPrefix(file, here+"/"); isInside {
			inside.Files.Set("/project/"+name, w.Files.Get(file))
		}
	}
	inside.Env.Set("PWD", job.Text("/project", w.At))
	passed := w.option("environment-pass", " ", identifier)
	for _, name := range fields(passed) {
		if v := w.Env.Get(name.Text); v.IsSet {
			inside.Env.Set(name.Text, v.Assuming(passed.Assumed))
		}
	}
	if !passed.IsKnown() {
		inside.Env.Doubt(w.At)
	}
	w.steps(inside, job.Text("/project", w.At), identifier)
}

// steps follows what cibuildwheel does for one wheel. The identifier is the end of the wheel's, if that is known.
func (w *wheels) steps(p job.Process, root job.Value, identifier string) {
	p.Env.Set("CIBUILDWHEEL", job.Text("1", w.At))
	dir := path.Join(root.Text, strings.TrimPrefix(w.Abs(w.dir).Text, w.Abs(job.Text(".", nil)).Text))
	placeholders := strings.NewReplacer("{project}", root.Text, "{package}", dir)
	environment := w.option("environment", " ", identifier)
	run := func(script job.Value, dialect job.Dialect) {
		if script.Text == "" {
			return
		}
		at := cmp.Or(script.At, w.At)
		parts := exports(environment, dialect, cmp.Or(environment.At, w.At).Pos)
		parts = append(parts, job.Part{Text: placeholders.Replace(script.Text), Pos: at.Pos, IsOneLine: true})
		p.Branch(job.Is(true, script.With(""), environment.With("")), func() {
			p.Effects.Script(p, job.Script{Parts: parts, Dialect: dialect}, w.At.Then(at.Pos, "runs in cibuildwheel"))
		}, nil)
	}
	shell := job.Bash
	if w.platform == "windows" {
		shell = job.Cmd
	}
	run(w.option("before-all", " && ", identifier), shell)
	// Each wheel has a Python of its own, which later steps on the runner do not see.
	p.Try(job.Yes, func() {
		call{Command: job.Command{Process: p, At: w.At}}.usePython(w.pythonVersion())
		run(w.option("before-build", " && ", identifier), shell)
		run(w.buildCommand(identifier), job.Bash)
	})
}

func (w *wheels) buildCommand(identifier string) job.Value {
	command := job.Text(`pip wheel "{package}"`, w.At).Assuming(w.dir.Assumed)
	frontend := w.option("build-frontend", " ", identifier)
	if textmatch.ContainsListed(frontend.Text, "--no-build-isolation --no-isolation") {
		command.Text += " --no-build-isolation"
	}
	settings := w.option("config-settings", " ", identifier)
	for _, s := range fields(settings) {
		command.Text += " -C '" + strings.ReplaceAll(s.Text, "'", `'\''`) + "'"
	}
	if textmatch.ContainsListed(frontend.Text, "-C --config-setting "+job.Hole) {
		command.Text += " " + job.Hole
	}
	return command.Assuming(settings.Assumed)
}

var assignmentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\([^)]*\)|\S)+`)
})

// exports returns a command for each assignment, since a later one may use an earlier one.
func exports(environment job.Value, dialect job.Dialect, pos doc.Pos) (parts []job.Part) {
	for _, assignment := range assignmentPattern().FindAllString(environment.Text, -1) {
		text := "export " + assignment
		if dialect == job.Cmd {
			plain := strings.NewReplacer(`"`, "", `'`, "").Replace(assignment)
			text = `set "` + shellVariable().ReplaceAllString(plain, "%$1%") + `"`
		}
		parts = append(parts, job.Part{Text: text, Pos: pos, IsOneLine: true})
	}
	return parts
}

var shellVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(\w+)\}?`) })
