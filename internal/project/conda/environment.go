package conda

import (
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

const (
	activeVariable = "CONDA_DEFAULT_ENV"
	baseName       = "base"
)

// The machine's Files store keeps each environment's packages and variables, so that they take part in branches and
// in images. The keys are no paths, so no job can reach them.
func packagePrefix(env string) string  { return "conda package " + path.Base(env) + "/" }
func variablePrefix(env string) string { return "conda variable " + path.Base(env) + "/" }

func stored(p job.Process, prefix string) (entries []job.Setting) {
	for _, key := range p.Files.Names() {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			entries = append(entries, job.Setting{Name: name, Value: p.Files.Get(key)})
		}
	}
	return entries
}

// current returns the environment that a command changes if it names none.
func current(p job.Process) job.Value {
	if active := p.Env.Get(activeVariable); active.Text != "" {
		return active
	}
	return job.Text(baseName, nil)
}

// isInUse reports whether the programs of an environment are certainly the ones that a command finds.
func isInUse(p job.Process, env job.Value) bool {
	if active := p.Env.Get(activeVariable); active.Text != "" {
		return env.IsCertain() && active.IsKnown() && path.Base(active.Text) == path.Base(env.Text)
	}
	first, _, _ := strings.Cut(p.Env.Get("PATH").Text, ":")
	isConda := strings.Contains(first, "conda") || strings.Contains(first, "forge")
	return env.Text == baseName && isConda && path.Base(first) == "bin" && !strings.Contains(first, "/envs/")
}

// inEnvironment follows a change to an environment, as only likely unless that is in use.
func inEnvironment(p job.Process, env job.Value, change func()) {
	if isInUse(p, env) {
		change()
		return
	}
	p.Branch(job.Likely, change, nil)
}

// install adds packages to an environment, and keeps them for when it is activated.
func install(p job.Process, env job.Value, packages []job.Package, at *job.Link) {
	for _, added := range packages {
		key := packagePrefix(env.Text) + added.Name.Text
		entry := added.Name.With(added.Version.Text).Assuming(added.Version.Assumed || !env.IsCertain())
		if before := p.Files.Get(key); before.IsSet && !added.Version.IsSet {
			entry = before.Assuming(true) // Without a version it may stay or be updated.
		}
		p.Files.Set(key, entry)
	}
	inEnvironment(p, env, func() { p.Effects.Install(p, job.Conda, packages, at) })
}

// forget makes an environment's packages a guess, after a command that may have removed or replaced any.
func forget(p job.Process, env job.Value, at *job.Link) {
	for _, entry := range stored(p, packagePrefix(env.Text)) {
		p.Files.Set(packagePrefix(env.Text)+entry.Name, entry.Value.Assuming(true))
	}
	if isInUse(p, env) {
		p.Tools.Doubt(at)
	}
}

// activate puts an environment's packages and variables in use.
func activate(p job.Process, env job.Value, at *job.Link) {
	before := current(p)
	if path.Base(before.Text) != path.Base(env.Text) && len(stored(p, packagePrefix(before.Text))) > 0 {
		p.Tools.Doubt(at.Within("leaves a conda environment"))
	}
	p.Env.Set(activeVariable, env)
	p.Env.Set("CONDA_PREFIX", job.Unknown(at))
	var packages []job.Package
	for _, entry := range stored(p, packagePrefix(env.Text)) {
		version := entry.Value.Assuming(!env.IsCertain())
		found := job.Package{Name: version.With(entry.Name)}
		if version.Text != "" {
			found.Version = version
		}
		packages = append(packages, found)
	}
	if !p.Files.Get(createdKey(env.Text)).IsCertain() || !isKnown(p, env) {
		p.Tools.Doubt(at.Within("activates a conda environment that was made elsewhere"))
	}
	p.Effects.Install(p, job.Conda, packages, at)
	for _, variable := range stored(p, variablePrefix(env.Text)) {
		p.Env.Set(variable.Name, variable.Value.Assuming(!env.IsCertain()))
	}
}

func createdKey(env string) string { return "conda environment " + path.Base(env) }

func create(p job.Process, env job.Value) { p.Files.Set(createdKey(env.Text), env) }

func isKnown(p job.Process, env job.Value) bool {
	return env.Text == baseName || p.Files.Get(createdKey(env.Text)).IsSet
}

// within follows something in an environment that is active only for that long. Its tools are a guess afterwards.
func within(p job.Process, env job.Value, at *job.Link, follow func(inside job.Process)) {
	before, inside, wasInUse := p.Tools.Clone(), p.Child(), isInUse(p, env)
	activate(inside, env, at)
	follow(inside)
	for _, name := range p.Tools.Names() {
		if tool := p.Tools.Get(name); !wasInUse && tool != before.Get(name) {
			p.Tools.Set(name, tool.Assuming(true))
		}
	}
}
