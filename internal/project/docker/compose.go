package docker

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// project is a compose file with the variables that fill it.
type project struct {
	job.Command
	dir       job.Value
	variables *job.Store
	isGuess   bool // Other files add to this one.
}

// compose follows "build", "run" and "up" for the services of one plain compose file.
func compose(c job.Command, words []job.Value) job.Outcome {
	o := composeSyntax.parse(words)
	if len(o.operands) == 0 || !slices.Contains([]string{"build", "run", "up", "exec"}, o.operands[0].Text) {
		return job.Done(c.At)
	}
	file := composeFile(c, o)
	name, _ := c.InRepository(file)
	root, err := job.Parsed(c.Repository, "yaml", name, doc.ParseYAML)
	if err != nil || o.operands[0].Text == "exec" {
		return unread(c, "could not follow this compose command")
	}
	p := project{Command: c, dir: file.With(path.Dir(file.Text)), variables: c.Env.Clone()}
	p.isGuess = o.isGuess || len(o.all("file")) > 1 || o.has("project-directory") || file.Assumed ||
		len(c.Repository.Glob(path.Join(path.Dir(name), "*compose.override.y*ml"))) > 0
	p.readDefaults(cmp.Or(o.last("env-file"), p.path(job.Text(".env", c.At))))
	if o.operands[0].Text == "run" {
		return p.run(root.Get("services"), runSyntax.parse(o.operands[1:]))
	}
	p.buildAll(root.Get("services"), o.operands[0].Text == "up", o.operands[1:])
	return job.Done(c.At)
}

func composeFile(c job.Command, o options) job.Value {
	if files := append(o.all("file"), split(c.Env.Get("COMPOSE_FILE"), "")...); len(files) > 0 {
		return c.Abs(files[0])
	}
	for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"} {
		if file := c.Abs(job.Text(name, c.At)); placeOf(c.Process, file).isFile() {
			return file
		}
	}
	return job.Unknown(c.At)
}

func (p project) readDefaults(file job.Value) {
	if !placeOf(p.Process, file).isFile() {
		return
	}
	text, _ := p.ReadFile(file)
	for _, line := range split(text, "\n") {
		name, value, _ := strings.Cut(line.Text, "=")
		value, _, _ = strings.Cut(value, " #")
		if !line.IsKnown() {
			p.variables.Doubt(p.At)
		}
		if outer := p.Env.Get(name); !isBlank(line.Text) && !outer.IsSet {
			expanded := expander{variables: p.variables, escape: '\\', at: p.At}.expand(value)
			p.variables.Set(name, expanded.Assuming(outer.Assumed || line.Assumed))
		}
	}
}

// value fills in the variables of a scalar. A missing one is unset.
func (p project) value(node *doc.Node) job.Value {
	if !node.IsScalar() {
		return job.Value{}
	}
	e := expander{variables: p.variables, keepsQuotes: true, at: p.At.Then(node.Pos, "describes a service")}
	var parts []job.Value
	for part := range strings.SplitSeq(node.Text, "$$") {
		parts = append(parts, e.expand(part))
	}
	return job.Join("$", parts...)
}

func (p project) path(name job.Value) job.Value {
	if strings.HasPrefix(name.Text, "/") || strings.HasPrefix(name.Text, job.Hole) {
		return name
	}
	return job.Join("/", p.dir, name)
}

// settings returns a table or a list of variables as NAME=VALUE, or as NAME where the value is the host's.
func (p project) settings(node *doc.Node) (list []job.Value) {
	for _, field := range node.Entries() {
		setting := job.Text(field.Key, nil)
		if field.Value.IsScalar() {
			setting = job.Join("=", setting, p.value(field.Value))
		}
		list = append(list, setting)
	}
	if node.Is(doc.List) {
		list = p.words(node)
	}
	return list
}

func (p project) words(node *doc.Node) (list []job.Value) {
	if node.IsScalar() {
		return shellWords(p.value(node))
	}
	for _, item := range node.Each() {
		list = append(list, p.value(item))
	}
	return list
}

func (p project) buildAll(services *doc.Node, starts bool, words []job.Value) {
	o := syntax{switches: buildSyntax.switches + " build detach wait abort-on-container-exit", letters: "dq"}.parse(words)
	p.isGuess = p.isGuess || o.isGuess || starts // "up" builds only what it cannot find.
	for _, service := range services.Entries() {
		isNamed := slices.ContainsFunc(o.operands, func(name job.Value) bool { return name.Text == service.Key })
		if isNamed || len(o.operands) == 0 && service.Value.Get("profiles") == nil {
			p.build(service.Value, o.all("build-arg"))
		}
	}
	if starts {
		p.Note(p.At.Within("could not follow what the services run"))
	}
}

func (p project) build(service *doc.Node, args []job.Value) *image {
	section := service.Get("build")
	if section == nil {
		return nil
	}
	r := newRequest(p.Process, p.At.Then(section.Pos, "builds a service"))
	r.context = p.path(cmp.Or(p.value(section), p.value(section.Get("context")), job.Text(".", nil)))
	if file := p.value(section.Get("dockerfile")); file.IsSet {
		r.file = project{dir: r.context}.path(file)
	}
	r.inline, r.target = p.value(section.Get("dockerfile_inline")), p.value(section.Get("target"))
	r.tags = split(p.value(service.Get("image")), "")
	r.platforms = append(split(p.value(service.Get("platform")), ""), r.platforms...)
	r.isGuess = p.isGuess || service.Get("extends") != nil || section.Get("additional_contexts") != nil
	for _, setting := range append(p.settings(section.Get("args")), args...) {
		assign(r.args, job.Process{Machine: p.Machine, Env: p.variables}, setting, p.At)
	}
	return r.follow()
}

func (p project) run(services *doc.Node, o options) job.Outcome {
	if len(o.operands) == 0 || services.Get(o.operands[0].Text) == nil {
		return unread(p.Command, "could not tell which service is run")
	}
	service := services.Get(o.operands[0].Text)
	at := p.At.Then(service.Pos, "runs a service")
	container := p.container(service, at)
	if words := p.words(service.Get("entrypoint")); len(words) > 0 {
		container.entrypoint, container.cmd = words, nil
	}
	if words := p.words(service.Get("command")); len(words) > 0 {
		container.cmd = words
	}
	for _, item := range service.Get("volumes").Each() {
		parts := append(split(p.value(item), ":"), p.value(item.Get("source")), p.value(item.Get("target")))
		if parts[0].IsSet && parts[1].IsSet {
			container.bind(p.Process, p.path(parts[0]), parts[1], at)
		}
	}
	given := []job.Setting{{Name: "workdir", Value: p.value(service.Get("working_dir"))}}
	for _, file := range p.words(service.Get("env_file")) {
		given = append(given, job.Setting{Name: "env-file", Value: p.path(file)})
	}
	for _, setting := range p.settings(service.Get("environment")) {
		given = append(given, job.Setting{Name: "env", Value: setting})
	}
	o.given = append(given, o.given...)
	o.isGuess = o.isGuess || p.isGuess || service.Get("extends") != nil || o.operands[0].Assumed
	c := p.Command
	c.Env = p.variables
	return start(c, container, o, at)
}

func (p project) container(service *doc.Node, at *job.Link) *image {
	name := cmp.Or(p.value(service.Get("image")), job.Unknown(at))
	if built, _ := find(p.Process, imageKey(name)); built == nil || !name.IsKnown() {
		p.isGuess = p.isGuess || service.Get("image") != nil // It may be pulled instead.
		if built = p.build(service, nil); built != nil {
			return built.fork()
		}
	}
	return pull(p.Process, name, p.value(service.Get("platform")), at)
}
