package github

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// use follows a step that uses an action.
func (s step) use(uses string) {
	if _, isLocal := localPath(uses); isLocal {
		s.useLocal(uses)
		return
	}
	r := s.runner
	bindings, isComplete := s.scope.bind(s.node.Get("with"), s.at)
	inputs := map[string]job.Value{}
	for _, b := range bindings {
		inputs[strings.ToLower(b.name)] = b.jobValue()
	}
	if name, _, _ := strings.Cut(uses, "@"); strings.EqualFold(name, "actions/checkout") {
		r.checkOut(s.node.Get("with"), tableOf(bindings), s.at)
	} else {
		r.hasRunAction = true
	}
	r.Effects.Action(r.processWith(s.variables), uses, inputs, s.at)
	if !isComplete {
		r.CannotRead(s.at.Then(s.node.Get("with").Pos, "could not read the inputs of "+uses))
	}
}

// useLocal follows an action of the repository.
func (s step) useLocal(uses string) {
	r, pos := s.runner, s.node.Get("uses").Pos
	dir := r.actionFolder(uses)
	action, err := r.loadAction(dir)
	bindings := s.scope.bindInputs(s.node.Get("with"), action.Get("inputs"), s.at)
	record(r.Run, bindings)
	if err == nil && !strings.EqualFold(action.Get("runs").Get("using").Scalar(), "composite") {
		err = errors.New("it is not a composite action")
	}
	if err == nil && slices.Contains(s.actions, action) {
		err = errors.New("it uses itself")
	}
	if err == nil && !r.Nest(func() { s.followComposite(action, dir, bindings, s.at.Then(pos, "uses "+uses)) }) {
		err = errors.New("actions are nested too deeply")
	}
	if err != nil {
		r.CannotRead(s.at.Then(pos, "could not read "+uses+": "+err.Error()))
	}
}

// actionFolder returns where a local action is on the machine. "./" starts from the workspace,
// and "$/" from the repository, whatever has been checked out.
func (r *runner) actionFolder(uses string) string {
	root := r.workspace()
	if strings.HasPrefix(uses, "$/") {
		root = r.workRoot + "/_actions/repository"
		r.Mounts.Set(root, job.Text(".", nil))
	}
	dir, _ := localPath(uses)
	return path.Join(root, dir)
}

func (r *runner) loadAction(dir string) (*doc.Node, error) {
	if folder, ok := r.InRepository(job.Text(dir, nil)); ok {
		for _, name := range []string{"action.yml", "action.yaml"} {
			if file := path.Join(folder, name); r.Repository.IsFile(file) {
				return r.loadYAML(file)
			}
		}
	}
	return nil, errors.New("the repository has no such action")
}

func (s step) followComposite(action *doc.Node, dir string, inputs []binding, at *job.Link) {
	github := maps.Clone(s.github)
	github["action_path"] = text(dir)
	inner := s.frame.scope.with("github", github.context(unknown())).with("inputs", tableOf(inputs).context(text("")))
	f := s.runner.newFrame(inner, github, at)
	f.outer = s.variables.with([]binding{{name: "GITHUB_ACTION_PATH", value: text(dir), at: at}})
	f.actions = append(slices.Clip(s.actions), action)
	f.followAll(action.Get("runs").Get("steps"))
	for name, output := range f.scopeWith(f.outer).declaredOutputs(action.Get("outputs")) {
		s.sink().set(name, output.at(at))
	}
	s.sink().set(otherOutputs, job.Text("", at))
}
