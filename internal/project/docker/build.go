package docker

import (
	"cmp"
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// maxPlatforms is how many platforms of one build are followed.
const maxPlatforms = 4

// request is one build, however it was asked for.
type request struct {
	host      job.Process
	source    job.Process // where context and file are: the host, unless the builder fetches the repository itself
	context   job.Value
	files     place     // the context as the builder gets it
	file      job.Value // unset for the context's Dockerfile
	inline    job.Value // the Dockerfile's text, if that is given in place of a file
	target    job.Value
	args      *job.Store
	contexts  map[string]job.Value // from --build-context
	tags      []job.Value
	platforms []job.Value
	isGuess   bool
	at        *job.Link
}

func newRequest(host job.Process, at *job.Link) *request {
	return &request{
		host: host, source: host, context: job.Text(".", at), args: host.NewStore(), at: at,
		contexts: map[string]job.Value{}, platforms: split(host.Env.Get("DOCKER_DEFAULT_PLATFORM"), ","),
	}
}

// assign sets NAME=VALUE, or hands on the host's NAME. An unknown name may be any.
func assign(store *job.Store, host job.Process, setting job.Value, at *job.Link) {
	name, value, hasValue := strings.Cut(setting.Text, "=")
	inherited := host.Env.Get(name)
	switch {
	case strings.Contains(name, job.Hole):
		store.Doubt(at.Within("sets variables that only a run knows"))
	case hasValue:
		setting.At = cmp.Or(setting.At, at)
		store.Set(name, setting.With(value))
	case inherited.IsSet:
		store.Set(name, inherited.Assuming(setting.Assumed))
	case inherited.Assumed:
		store.Set(name, store.Get(name).Assuming(true))
	}
}

func split(list job.Value, separators string) (items []job.Value) {
	isSeparator := func(c rune) bool { return strings.ContainsRune(separators, c) }
	for item := range strings.FieldsFuncSeq(list.Text, isSeparator) {
		if strings.TrimSpace(item) != "" {
			items = append(items, list.With(strings.TrimSpace(item)))
		}
	}
	return items
}

func (r *request) addContext(setting job.Value) {
	name, value, _ := strings.Cut(setting.Text, "=")
	r.contexts[name] = setting.With(value)
	r.isGuess = r.isGuess || strings.Contains(name, job.Hole)
}

func (r *request) read() (file *dockerfile, name string) {
	text := r.inline
	if !text.IsSet {
		text, name = r.source.ReadFile(r.dockerfilePath())
	}
	if text.Text == job.Hole {
		r.host.Note(r.at.Within("could not read the Dockerfile"))
		return nil, ""
	}
	r.isGuess = r.isGuess || !text.IsCertain()
	var err error
	if name == "" {
		name = "a Dockerfile that the job writes"
		file, err = parse("", []byte(text.Text))
	} else {
		file, err = job.Remember(r.host.Repository, "dockerfile", name, func() (*dockerfile, error) {
			return parse(name, []byte(text.Text))
		})
	}
	if err != nil {
		r.host.Note(r.at.Within("could not read " + name + ": " + err.Error()))
	}
	return file, name
}

func (r *request) dockerfilePath() job.Value {
	if r.file.Text != "" {
		return r.file
	}
	if placeOf(r.source, r.context).join("Containerfile").isFile() &&
		!placeOf(r.source, r.context).join("Dockerfile").isFile() {
		return r.context.With(r.context.Text + "/Containerfile")
	}
	return r.context.With(r.context.Text + "/Dockerfile")
}

// follow builds and tags the image. It returns nil if the Dockerfile cannot be read.
func (r *request) follow() (built *image) {
	file, name := r.read()
	if file == nil {
		for _, tag := range r.tags {
			r.host.Files.Set(imageKey(tag).Text, job.Unknown(r.at))
		}
		return nil
	}
	r.at = r.at.Within("builds " + name)
	r.files = r.contextFiles()
	platforms := r.platforms[:min(len(r.platforms), maxPlatforms)]
	if len(platforms) == 0 {
		platforms = []job.Value{{}}
	}
	isGuess := r.isGuess || !r.target.IsCertain() || !r.context.IsCertain()
	r.host.Guessing(isGuess, func() { built = r.build(file, platforms[0]) })
	for _, platform := range platforms[1:] {
		r.host.Try(job.Maybe, func() { r.build(file, platform) })
	}
	for _, tag := range r.tags {
		if built != nil {
			keep(r.host, imageKey(tag).Assuming(isGuess), built)
		}
	}
	return built
}

// build is a request for one platform.
type build struct {
	*request
	dockerfile *dockerfile
	platform   job.Value // unset for the host's own
	globals    *job.Store
	names      map[string]int
	stages     map[int]*image // nil while the stage is being followed
}

func (r *request) build(file *dockerfile, platform job.Value) *image {
	b := &build{
		request: r, dockerfile: file, platform: platform,
		globals: r.host.NewStore(), names: map[string]int{}, stages: map[int]*image{},
	}
	native := nativePlatform(r.host)
	b.setPlatform("BUILD", native)
	b.setPlatform("TARGET", cmp.Or(platform, native))
	for _, step := range file.globals {
		b.declare(b.globals, step)
	}
	for index, steps := range file.stages {
		if words := strings.Fields(strings.ToLower(steps[0].text)); len(words) == 3 && words[1] == "as" {
			b.names[words[2]] = index
		}
	}
	target, isNamed := b.names[strings.ToLower(r.target.Text)]
	if !isNamed && r.target.Text != "" && r.target.IsKnown() {
		r.host.Note(r.at.Within("could not find the target stage"))
		return nil
	}
	if !isNamed {
		target = len(file.stages) - 1
	}
	return b.stage(target)
}

func (b *build) setPlatform(prefix string, platform job.Value) {
	b.globals.Set(prefix+"PLATFORM", platform)
	b.globals.Set(prefix+"OS", job.Text("linux", b.at))
	b.globals.Set(prefix+"ARCH", archOf(platform))
	if strings.Count(platform.Text, "/") > 1 {
		b.globals.Set(prefix+"VARIANT", platform.With(path.Base(platform.Text)).Assuming(true))
	}
}

// File follows a Dockerfile of the repository with its default arguments, and makes its last stage the run's Main.
func File(p job.Process, file string, at *job.Link) {
	r := newRequest(p, at)
	r.source = checkout(p)
	r.file = job.Text(path.Join(checkoutDir, file), at)
	working, _ := p.InRepository(job.Text(".", at))
	r.context = job.Text(path.Join(checkoutDir, path.Dir(file)), at)
	if parsed, _ := r.read(); parsed != nil &&
		parsed.sourcesIn(p.Repository, working) >= parsed.sourcesIn(p.Repository, path.Dir(file)) {
		r.context = job.Text(path.Join(checkoutDir, working), at)
	}
	if built := r.follow(); built != nil {
		p.Main = built.Process
	}
}

const checkoutDir = "/context"

// checkout returns a machine that holds only the repository, as it is committed.
func checkout(host job.Process) job.Process {
	p := host.NewProcess(job.Linux)
	p.Mounts.Set(checkoutDir, job.Text(".", nil))
	p.Env.Set("PWD", job.Text(checkoutDir, nil))
	return p
}

// sourcesIn counts the sources of COPY and ADD that a folder of the repository has.
func (f *dockerfile) sourcesIn(repository *job.Repository, dir string) (count int) {
	for _, steps := range f.stages {
		for _, step := range steps {
			words := step.paths(f.escape)
			if step.name != "COPY" && step.name != "ADD" || len(words) == 0 || step.flag("from") != "" {
				continue
			}
			for _, source := range words[:len(words)-1] {
				count += min(1, len(repository.Glob(path.Join(dir, source))))
			}
		}
	}
	return count
}
