package conda

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// wanted is what files and command lines ask an environment to hold.
type wanted struct {
	name            job.Value
	specs, channels []job.Value
	pip             []job.Value // the arguments of "pip install"
	pipDir          job.Value
	variables       []job.Setting
}

// IsEnvironment reports whether a YAML document is a conda environment file.
func IsEnvironment(root *doc.Node) bool {
	known := []string{"name", "channels", "dependencies", "variables", "prefix", "platforms", "category"}
	for _, field := range root.Entries() {
		if !slices.Contains(known, field.Key) {
			return false
		}
	}
	return root.Get("dependencies").Is(doc.List)
}

// File installs an environment file of the repository as the active environment.
func File(p job.Process, file string, at *job.Link) {
	var w wanted
	text, err := p.Repository.Text(file)
	if err != nil {
		text = job.Hole
	}
	w.readYAML(p, job.Text(text, at), p.Repository.Name(file), at)
	if root, ok := p.InRepository(job.Text(".", at)); ok && root == "." {
		w.pipDir = p.Abs(job.Text(path.Dir(file), at))
	}
	w.setUp(p, cmp.Or(w.name, job.Text(baseName, at)), at)
}

// read adds an environment file, or a list of specs. One that cannot be read may hold any package.
func (w *wanted) read(p job.Process, file job.Value, at *job.Link) {
	text, name := p.ReadFile(file)
	if extension := path.Ext(file.Text); extension == ".yml" || extension == ".yaml" || !text.IsKnown() {
		w.pipDir = file.With(path.Dir(p.Abs(file).Text))
		w.readYAML(p, text, name, at)
		return
	}
	for number, line := range strings.Split(text.Text, "\n") {
		spec, _, _ := strings.Cut(line, "#")
		if strings.TrimSpace(spec) != "" && !strings.HasPrefix(spec, "@") {
			listed := link(at, doc.Pos{File: name, Line: number + 1}, "lists a package")
			w.specs = append(w.specs, job.Text(spec, listed).Assuming(text.Assumed))
		}
	}
}

// link returns the link to a line. A file that the job wrote has no name, and stands where it is used.
func link(at *job.Link, pos doc.Pos, what string) *job.Link {
	if pos.File == "" {
		return at.Within(what)
	}
	return at.Then(pos, what)
}

func (w *wanted) readYAML(p job.Process, text job.Value, name string, at *job.Link) {
	root, err := job.Remember(p.Repository, "conda environment", name+"\n"+text.Text, func() (*doc.Node, error) {
		return doc.ParseYAML(name, []byte(text.Text))
	})
	if err != nil || !root.Is(doc.Map) {
		why := at.Within("could not read " + cmp.Or(name, "the environment file"))
		p.CannotRead(why)
		w.specs = append(w.specs, job.Unknown(why))
		return
	}
	value := func(node *doc.Node, what string) job.Value {
		return job.Text(node.Scalar(), link(at, node.Pos, what)).Assuming(text.Assumed)
	}
	if named := root.Get("name"); named.IsScalar() {
		w.name = value(named, "names the environment")
	}
	for _, channel := range root.Get("channels").Each() {
		w.channels = append(w.channels, value(channel, "lists a channel"))
	}
	for _, variable := range root.Get("variables").Entries() {
		w.variables = append(w.variables, job.Setting{Name: variable.Key, Value: value(variable.Value, "sets "+variable.Key)})
	}
	for _, item := range root.Get("dependencies").Each() {
		if item.IsScalar() {
			w.specs = append(w.specs, value(item, "lists a package"))
		} else if selected := item.Get("sel(" + systemName(p) + ")"); selected.IsScalar() {
			w.specs = append(w.specs, value(selected, "lists a package").Assuming(true))
		}
		for _, line := range item.Get("pip").Each() {
			w.pip = append(w.pip, pipWords(value(line, "lists a package for pip"))...)
		}
	}
}

// pipWords turns a line of a requirements file into arguments.
func pipWords(line job.Value) []job.Value {
	if strings.HasPrefix(line.Text, "-") {
		return words(line)
	}
	return []job.Value{line}
}

// words splits a list at blanks outside quotes.
func words(list job.Value) (found []job.Value) {
	var quote rune
	isSeparator := func(c rune) bool {
		if c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
		return quote == 0 && (c == ' ' || c == '\n' || c == '\t')
	}
	for word := range strings.FieldsFuncSeq(list.Text, isSeparator) {
		found = append(found, list.With(strings.NewReplacer(`"`, "", "'", "").Replace(word)))
	}
	return found
}

func (w *wanted) install(p job.Process, env job.Value, at *job.Link) {
	install(p, env, parseSpecs(w.specs, w.channels), at)
	for _, variable := range w.variables {
		p.Files.Set(variablePrefix(env.Text)+variable.Name, variable.Value)
	}
	if len(w.pip) == 0 {
		return
	}
	inEnvironment(p, env, func() {
		child := p.Child()
		child.Env.Set("PWD", p.Abs(w.pipDir))
		p.Effects.Exec(job.Command{Process: child, Args: append(words(job.Text("pip install", at)), w.pip...), At: at})
	})
}

// setUp creates an environment that is active from now on, in later steps too.
func (w *wanted) setUp(p job.Process, env job.Value, at *job.Link) {
	exported := append([]job.Setting{
		{Name: activeVariable, Value: env}, {Name: "CONDA_PREFIX", Value: job.Unknown(at)},
	}, w.variables...)
	for _, variable := range exported {
		p.Env.Set(variable.Name, variable.Value)
		if p.Later != nil {
			p.Later.Set(variable.Name, variable.Value)
		}
	}
	create(p, env)
	w.install(p, env, at)
}
