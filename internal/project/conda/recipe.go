package conda

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// recipe is a meta.yaml or a recipe.yaml, for one variant.
type recipe struct {
	scope
	rendered
	dir     job.Value
	variant map[string]job.Value
	isGuess bool
	isNewer bool // It is a recipe.yaml, whose script sees the caller's variables.
	at      *job.Link
}

// buildRecipes follows conda-build or rattler-build. They build apart, and leave the caller's tools alone.
func buildRecipes(c job.Command, o options) job.Outcome {
	if o.has("--output", "--version", "-V", "--help", "-h", "--render-only", "-t") {
		return job.Done(c.At)
	}
	paths := slices.Concat(o.given["recipe"], o.operands)
	if len(paths) == 0 {
		paths = []job.Value{job.Text(".", c.At)}
	}
	for _, given := range paths {
		if strings.HasPrefix(given.Text, "purge") {
			continue
		}
		r := recipe{scope: newScope(c.Process), variant: map[string]job.Value{}, at: c.At}
		if err := r.read(given, o); err != "" {
			c.Note(c.At.Within(err))
			continue
		}
		r.isGuess = r.isGuess || o.has("platform") || slices.ContainsFunc(paths, isUnknown)
		c.Guessing(r.isGuess, r.build)
	}
	return job.Done(c.At)
}

func isUnknown(value job.Value) bool { return !value.IsKnown() }

func (r *recipe) read(given job.Value, o options) (failure string) {
	for _, name := range []string{"", "meta.yaml", "recipe.yaml", "recipe/meta.yaml", "recipe/recipe.yaml"} {
		file := r.Abs(given.With(path.Join(given.Text, name)))
		text, shownAs := r.ReadFile(file)
		if text.Text == job.Hole {
			continue
		}
		r.dir, r.isNewer = file.With(path.Dir(file.Text)), path.Base(file.Text) == "recipe.yaml"
		r.at, r.isGuess = r.at.Within("builds "+cmp.Or(shownAs, "a recipe")), text.Assumed
		r.readVariants(o)
		r.readContext(text)
		var err error
		if r.rendered, err = r.render(shownAs, text); err != nil {
			return "could not read " + cmp.Or(shownAs, "the recipe") + " as a plain recipe"
		}
		return ""
	}
	return "could not read the recipe"
}

// readVariants takes the first of each key's values. Where there are several, that is a guess.
func (r *recipe) readVariants(o options) {
	files := []job.Value{job.Text("conda_build_config.yaml", nil), r.inRecipe("conda_build_config.yaml")}
	files = append(append(files, r.inRecipe("variants.yaml")), o.given["variants"]...)
	for i, file := range files {
		text, name := r.ReadFile(file)
		config, err := r.render(name, text)
		isMissing := text.Text == job.Hole && i >= len(files)-len(o.given["variants"])
		r.isGuess = r.isGuess || err != nil || isMissing || o.has("overrides")
		for _, field := range config.root.Entries() {
			choices := r.items(config, field.Value, r.at, "sets "+field.Key)
			several := len(choices) > 1
			choices = slices.DeleteFunc(choices, func(choice job.Value) bool { return several && choice.Text == "None" })
			if len(choices) > 0 {
				r.variant[field.Key] = choices[0].Assuming(several)
			}
		}
	}
	if python := o.last("python"); python.IsSet {
		r.variant["python"] = python
	}
	maps.Copy(r.names, r.variant)
}

// readContext reads the names that a recipe.yaml defines for itself.
func (r *recipe) readContext(text job.Value) {
	if !r.isNewer {
		return
	}
	root, _ := doc.ParseYAML("", []byte(text.Text)) // What does not parse is reported when it is rendered.
	for _, field := range root.Get("context").Entries() {
		r.names[field.Key] = r.fill(field.Value.Scalar()).Assuming(!field.Value.Is(doc.String))
	}
}

func (r *recipe) inRecipe(name string) job.Value {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, job.Hole) {
		return r.dir.With(name)
	}
	return r.dir.With(path.Join(r.dir.Text, name))
}

func (r *recipe) build() {
	section := r.root.Get("build")
	runs := job.Yes
	for _, skip := range r.items(r.rendered, section.Get("skip"), r.at, "") {
		if !strings.EqualFold(skip.Text, "false") {
			runs = runs.And(truthOf(r.evaluate(skip.Text).Assuming(skip.Assumed)).Not())
		}
	}
	if runs == job.Unlikely { // Another variant probably is built.
		runs = job.Maybe
	}
	r.Branch(runs, func() {
		r.buildOutput(r.root, true)
		for _, output := range r.root.Get("outputs").Each() {
			r.Guessing(true, func() { r.buildOutput(output, false) })
		}
	}, nil)
}

func (r *recipe) buildOutput(output *doc.Node, isTop bool) {
	machine := *r.Machine
	machine.Tools, machine.Files, machine.Later = r.Tools.Clone(), r.Files.Clone(), nil
	p := job.Process{Machine: &machine, Env: r.environment(output.Get("build"))}
	var specs []job.Value
	for _, section := range []string{"build", "host"} {
		for _, spec := range r.items(r.rendered, output.Get("requirements").Get(section), r.at, "requires a package") {
			if pin, ok := r.variant[strings.ReplaceAll(spec.Text, "-", "_")]; ok {
				spec = job.Join(" ", spec, pin)
			}
			specs = append(specs, spec)
		}
	}
	script, ok := r.script(output, isTop)
	if ok {
		p.Effects.Install(p, job.Conda, parseSpecs(specs, nil), r.at)
		p.Guessing(script.isGuess, func() { p.Effects.Script(p, script.Script, r.at) })
	}
}

// environment returns the variables of the build script. conda-build hands on only those that the recipe lists.
func (r *recipe) environment(section *doc.Node) *job.Store {
	env := r.NewStore()
	if r.isNewer {
		env = r.Env.Clone()
	}
	env.Doubt(r.at) // The tools set and hand on more than we list, depending on their release.
	for _, name := range slices.Sorted(maps.Keys(r.variant)) {
		env.Set(name, r.variant[name])
	}
	for _, setting := range r.items(r.rendered, section.Get("script_env"), r.at, "sets a variable") {
		name, value, hasValue := strings.Cut(setting.Text, "=")
		env.Set(name, r.Env.Get(name).Assuming(setting.Assumed))
		if hasValue {
			env.Set(name, setting.With(value))
		}
	}
	for _, field := range section.Get("script").Get("env").Entries() {
		env.Set(field.Key, job.Text(field.Value.Scalar(), link(r.at, field.Pos, "sets "+field.Key)).Assuming(true))
	}
	for _, name := range strings.Fields("PREFIX BUILD_PREFIX CONDA_PREFIX CMAKE_ARGS CPU_COUNT SP_DIR PKG_VERSION") {
		env.Set(name, job.Unknown(r.at))
	}
	source := r.sourceDir()
	env.Set("PATH", r.Env.Get("PATH"))
	env.Set("HOME", r.Env.Get("HOME"))
	env.Set("PYTHON", job.Text("python", r.at))
	env.Set("CONDA_BUILD", job.Text("1", r.at))
	env.Set("target_platform", r.names["target_platform"])
	env.Set("RECIPE_DIR", r.dir)
	env.Set("SRC_DIR", source)
	env.Set("PWD", source)
	return env
}

// sourceDir returns where the sources are. Those that are downloaded lie outside the repository.
func (r *recipe) sourceDir() job.Value {
	for _, source := range r.root.Get("source").Each() {
		dir := cmp.Or(source.Get("path"), source.Get("git_url"), source.Get("git")).Scalar()
		switch {
		case strings.Contains(dir, job.Hole):
			return r.Abs(job.Text(".", r.at)).Assuming(true)
		case dir != "" && !strings.Contains(dir, ":"):
			return r.inRecipe(dir).Assuming(source.Get("patches") != nil || source.Get("folder") != nil)
		}
	}
	return job.Text("/conda-bld/work", r.at)
}

type buildScript struct {
	job.Script
	isGuess bool
}

func (r *recipe) script(output *doc.Node, isTop bool) (script buildScript, ok bool) {
	script.ExitOnError, script.isGuess = true, r.sourceDir().Assumed
	file := "build.sh"
	if r.OS == job.Windows {
		script.Dialect, file = job.Cmd, "bld.bat"
	}
	node := cmp.Or(output.Get("script"), output.Get("build").Get("script"))
	lines := r.items(r.rendered, cmp.Or(node.Get("content"), node.Get("file"), node), r.at, "")
	isFileName := len(lines) == 1 && !strings.Contains(lines[0].Text, " ") && path.Ext(lines[0].Text) != ""
	if isFileName {
		file = lines[0].Text
	}
	if isFileName || len(lines) == 0 && isTop {
		text, name := r.ReadFile(r.inRecipe(file))
		script.Parts = []job.Part{{Text: text.Text, Pos: link(r.at, doc.Pos{File: name, Line: 1}, "").Pos}}
		script.isGuess = script.isGuess || text.Assumed
		return script, text.Text != job.Hole
	}
	for _, line := range lines {
		script.Parts = append(script.Parts, job.Part{Text: line.Text, Pos: line.At.Pos, IsOneLine: true})
		for offset := range strings.Count(line.Text, "\n") + 1 {
			script.isGuess = script.isGuess || line.Assumed || r.guesses[line.At.Pos.Line+offset]
		}
	}
	return script, len(lines) > 0
}
