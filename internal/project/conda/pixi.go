package conda

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// workspace is one environment of a pixi manifest.
type workspace struct {
	dir    job.Value
	env    job.Value
	tables []*doc.Node // the features and their targets, of which later ones win
	at     *job.Link
}

// systemName and platformName spell a machine as conda does.
func systemName(p job.Process) string {
	switch p.OS {
	case job.Windows:
		return "win"
	case job.MacOS:
		return "osx"
	}
	return "linux"
}

func platformName(p job.Process) string {
	switch {
	case p.CPU.Text == "x86_64" || !p.CPU.IsKnown():
		return systemName(p) + "-64"
	case p.CPU.Text == "aarch64" && systemName(p) != "linux":
		return systemName(p) + "-arm64"
	}
	return systemName(p) + "-" + p.CPU.Text
}

func readManifest(p job.Process, given job.Value) (root *doc.Node, dir job.Value) {
	start := p.Abs(given)
	for _, name := range []string{"", "pixi.toml", "pyproject.toml"} {
		candidate := start.With(path.Join(start.Text, name))
		file, isOurs := p.InRepository(candidate)
		if !isOurs || !p.Repository.IsFile(file) {
			continue
		}
		root, _ = job.Parsed(p.Repository, "pixi", file, doc.ParseTOML) // One that does not parse is nil.
		if path.Base(file) == "pyproject.toml" {
			root = root.Get("tool").Get("pixi")
		}
		dir = candidate.With(path.Dir(candidate.Text))
		return root, dir.Assuming(p.Files.Get(candidate.Text).IsSet)
	}
	return nil, dir
}

func openWorkspace(p job.Process, manifest, name job.Value, at *job.Link) (w workspace, ok bool) {
	root, dir := readManifest(p, manifest)
	name = firstGiven(name, job.Text("default", at))
	definition := root.Get("environments").Get(name.Text)
	if root == nil || definition == nil && name.Text != "default" {
		return w, false
	}
	w = workspace{dir: dir, env: name.With("pixi-" + name.Text).Assuming(dir.Assumed), at: at}
	var features []*doc.Node
	if definition.Get("no-default-feature").Scalar() != "true" {
		features = append(features, root)
	}
	for _, feature := range cmp.Or(definition.Get("features"), definition).Strings() {
		features = append(features, root.Get("feature").Get(feature))
	}
	for _, feature := range features {
		targets := feature.Get("target")
		w.tables = append(w.tables, feature)
		if p.OS != job.Windows {
			w.tables = append(w.tables, targets.Get("unix"))
		}
		w.tables = append(w.tables, targets.Get(systemName(p)), targets.Get(platformName(p)))
	}
	return w, true
}

func (w workspace) entries(section string) (fields []doc.Field) {
	for _, table := range w.tables {
		fields = append(fields, table.Get(section).Entries()...)
	}
	return fields
}

func (w workspace) wanted() *wanted {
	all := &wanted{}
	for _, field := range slices.Concat(w.entries("build-dependencies"), w.entries("host-dependencies"),
		w.entries("dependencies")) {
		version := cmp.Or(field.Value.Get("version"), field.Value).Scalar()
		all.specs = append(all.specs, job.Text(field.Key+" "+version, w.at.Then(field.Pos, "lists a package")))
	}
	for _, field := range w.entries("pypi-dependencies") {
		version := strings.TrimPrefix(cmp.Or(field.Value.Get("version"), field.Value).Scalar(), "*")
		listed := w.at.Then(field.Pos, "lists a package for pip")
		all.pip = append(all.pip, job.Text(field.Key+version, listed).Assuming(true)) // Its index is not read.
	}
	for _, field := range w.entries("activation") {
		for _, variable := range field.Value.Entries() {
			all.variables = append(all.variables, w.setting(variable))
		}
	}
	return all
}

func (w workspace) setting(field doc.Field) job.Setting {
	value := job.Text(field.Value.Scalar(), w.at.Then(field.Pos, "sets "+field.Key))
	if strings.Contains(value.Text, "$") {
		value = job.Unknown(value.At)
	}
	return job.Setting{Name: field.Key, Value: value}
}

func pixi(c job.Command, verb string, o options) job.Outcome {
	if slices.Contains([]string{"info", "list", "tree", "clean", "config", "lock", "auth", "self-update"}, verb) {
		return job.Done(c.At)
	}
	w, ok := openWorkspace(c.Process, cmp.Or(o.last("manifest"), o.last("variants")), o.last("environment"), c.At)
	if !ok || verb != "install" && verb != "run" {
		return c.Unread("could not follow this pixi command")
	}
	if !isKnown(c.Process, w.env) {
		create(c.Process, w.env)
		w.wanted().install(c.Process, w.env, c.At)
	}
	outcome := job.Done(c.At)
	if verb == "run" && len(o.operands) > 0 {
		within(c.Process, w.env, c.At, func(inside job.Process) {
			inside.Env.Set("PIXI_PROJECT_ROOT", w.dir)
			outcome = w.run(inside, o.operands)
		})
	}
	return outcome
}

func (w workspace) run(p job.Process, line []job.Value) (outcome job.Outcome) {
	if slices.ContainsFunc(w.entries("activation"), func(field doc.Field) bool { return field.Key == "scripts" }) {
		p.Env.Doubt(w.at.Within("runs activation scripts"))
	}
	if len(line) == 1 && strings.Contains(line[0].Text, " ") && line[0].IsCertain() {
		part := job.Part{Text: line[0].Text, Pos: w.at.Within("").Pos, IsOneLine: true}
		return p.Effects.Script(p, job.Script{Parts: []job.Part{part}}, w.at)
	}
	if w.task(line[0].Text) == nil {
		return p.Effects.Exec(job.Command{Process: p, Args: line, At: w.at})
	}
	p.Guessing(line[0].Assumed, func() { w.runTask(p, line[0].Text, line[1:], map[string]bool{}) })
	return job.Done(w.at)
}

func (w workspace) task(name string) (task *doc.Node) {
	for _, table := range w.tables {
		task = cmp.Or(table.Get("tasks").Get(name), task)
	}
	return task
}

// runTask follows a task after those that it depends on, each once.
func (w workspace) runTask(p job.Process, name string, args []job.Value, seen map[string]bool) {
	task := w.task(name)
	if seen[name] {
		return
	}
	seen[name] = true
	if task == nil || task.Get("args") != nil || task.Is(doc.List) {
		p.CannotRead(w.at.Within("could not follow a pixi task"))
		return
	}
	for _, earlier := range cmp.Or(task.Get("depends-on"), task.Get("depends_on")).Each() {
		if !p.Nest(func() { w.runTask(p, earlier.Scalar(), nil, seen) }) {
			p.CannotRead(w.at.Within("could not follow so many pixi tasks"))
		}
	}
	command := cmp.Or(task.Get("cmd"), task)
	text := strings.Join(command.Strings(), " ")
	if text == "" {
		return
	}
	child := p.Child()
	child.Env.Set("PWD", w.dir.With(path.Join(w.dir.Text, task.Get("cwd").Scalar())))
	for _, variable := range task.Get("env").Entries() {
		child.Env.Set(variable.Key, w.setting(variable).Value.Assuming(p.Env.Get(variable.Key).IsSet))
	}
	if len(args) > 0 {
		text = strings.TrimSpace(text) + ` "$@"`
	}
	script := job.Script{
		Parts: []job.Part{{Text: expressionPattern().ReplaceAllString(text, job.Hole), Pos: command.Pos, IsOneLine: true}},
		Args:  append([]job.Value{job.Text(name, w.at)}, args...),
	}
	p.Effects.Script(child, script, w.at.Then(command.Pos, "runs the task "+name))
}

func setupPixi(p job.Process, inputs map[string]job.Value, at *job.Link) {
	activates := inputs["activate-environment"]
	name := activates
	if activates.Text == "true" {
		name = inputs["environments"]
	}
	if activates.Text == "" || activates.Text == "false" { // Each "pixi run" installs what it needs.
		p.Effects.Install(p, job.Conda, nil, at)
		return
	}
	w, ok := openWorkspace(p, inputs["manifest-path"], name, at)
	if !ok {
		p.Effects.Install(p, job.Conda, nil, at)
		p.CannotRead(at.Within("could not read the pixi environment"))
		return
	}
	w.wanted().setUp(p, w.env, at)
}
