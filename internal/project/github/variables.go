package github

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// setJobVariables sets the container's variables, then the workflow's and then the job's.
func (r *runner) setJobVariables(node *doc.Node, s scope) {
	workflowEnv, isWorkflowKnown := s.bind(r.root.Get("env"), r.at)
	s = s.with("env", tableOf(workflowEnv).context(unknown()))
	jobEnv, isJobKnown := s.bind(node.Get("env"), r.at)
	s = s.with("env", tableOf(slices.Concat(workflowEnv, jobEnv)).context(unknown()))
	containerEnv, _ := s.bind(s.expand(node.Get("container")).node.Get("env"), r.at)
	if !r.isContainer {
		containerEnv = nil
	}
	for _, variable := range containerEnv {
		r.Env.Set(variable.name, variable.jobValue())
	}
	r.Later = r.Env.Clone()
	r.setTable(r.root.Get("env"), workflowEnv, isWorkflowKnown)
	r.setTable(node.Get("env"), jobEnv, isJobKnown)

	isReplaced := func(variable binding) bool { return r.Later.Get(variable.name).At != variable.at }
	settings := slices.DeleteFunc(slices.Concat(containerEnv, workflowEnv, jobEnv), isReplaced)
	for i := range settings {
		settings[i].value = fromJob(r.Later.Get(settings[i].name))
	}
	record(r.Run, settings)
}

func (r *runner) setTable(node *doc.Node, variables []binding, isComplete bool) {
	if !isComplete {
		r.Later.Doubt(r.at.Then(node.Pos, "sets variables that only a run knows"))
	}
	for _, variable := range variables {
		r.setLater(variable.name, variable.jobValue())
	}
}

func (r *runner) setLater(name string, v job.Value) {
	r.spellings[strings.ToLower(name)] = name
	r.Later.Set(name, v)
}

// stepVariables are those of a step, laid over those of the steps whose composite actions it is in.
type stepVariables struct {
	outer    *stepVariables
	bindings []binding
	byName   map[string]value
	unknown  *job.Link // It is set if only a run knows the names.
}

func (own *stepVariables) with(bindings []binding) *stepVariables {
	inner := &stepVariables{outer: own, bindings: bindings, byName: map[string]value{}}
	for _, b := range bindings {
		inner.byName[b.name] = b.value
	}
	return inner
}

func (own *stepVariables) applyTo(env *job.Store) {
	if own == nil {
		return
	}
	own.outer.applyTo(env)
	if own.unknown != nil {
		env.Doubt(own.unknown)
	}
	for _, b := range own.bindings {
		env.Set(b.name, b.jobValue())
	}
}

// processWith returns the process of a step. It starts in the workspace.
func (r *runner) processWith(own *stepVariables) job.Process {
	p := job.Process{Machine: r.Machine, Env: r.Later.Clone()}
	own.applyTo(p.Env)
	for _, variable := range r.fixed {
		p.Env.Set(variable.Name, variable.Value)
	}
	if r.pathCount == 0 {
		return p
	}
	var dirs []job.Value
	isGuess := false
	for i := r.pathCount; i > 0; i-- {
		dir := r.paths.Get(strconv.Itoa(i))
		if dir.IsSet {
			dirs = append(dirs, dir)
		}
		isGuess = isGuess || dir.Assumed
	}
	p.Env.Set("PATH", job.Join(":", append(dirs, p.Env.Get("PATH"))...).Assuming(isGuess))
	return p
}

// variable returns env.NAME. That context holds what the workflow and its steps set, and not what the machine has.
func (r *runner) variable(name string, own *stepVariables) value {
	isGuess := false
	for ; own != nil; own = own.outer {
		if v, ok := own.byName[name]; ok {
			return v.assuming(isGuess)
		}
		isGuess = isGuess || own.unknown != nil
	}
	v, initial := r.Later.Get(name), r.Env.Get(name)
	if v.IsSet && (!initial.IsSet || v.Text != initial.Text || v.At != initial.At) {
		return fromJob(v).assuming(isGuess)
	}
	if other, ok := r.spellings[strings.ToLower(name)]; ok && other != name {
		return fromJob(r.Later.Get(other)).assuming(true) // Not every runner ignores the case.
	}
	if isGuess || r.hasRunAction || r.Later.Doubted() != r.Env.Doubted() {
		return optional()
	}
	return text("").assuming(v.Assumed && !initial.Assumed)
}
