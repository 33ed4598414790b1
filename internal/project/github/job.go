package github

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

// readJob takes the facts of a job's runner, container, variables and steps.
func (s *scope) readJob(c *declared.Collector, workflow *doc.Node, job doc.Field) {
	s.contexts["env"] = &doc.Node{Kind: doc.Map}
	container := job.Value.Get("container")
	variables := s.setVariables(workflow.Get("env"), job.Value.Get("env"), container.Get("env"))
	s.readRunner(c, job.Value.Get("runs-on"))
	c.ReadImage(s.expand(cmp.Or(container.Get("image"), container)), container, "container")

	var scripts declared.Script
	var steps []*doc.Node
	for _, step := range job.Value.Get("steps").Each() {
		if runs, _ := s.holds(step.Get("if")); runs {
			steps = append(steps, step)
			scripts.UsesActions = scripts.UsesActions || strings.HasPrefix(step.Get("uses").Scalar(), "./")
			if run := step.Get("run"); run.IsScalar() {
				expanded, _ := s.substitute(run)
				scripts.Add(expanded.Text, run.Pos)
			}
			scripts.Add(strings.ToLower(step.Get("uses").Scalar()), step.Pos)
		}
	}
	c.ReadVariables(variables, &scripts, toolchains.Declared)
	for _, step := range steps {
		s.readStep(c, step, &scripts)
	}
	c.ReadScript(&scripts, job.Key)
}

// setVariables evaluates env tables into the env context, where a later one wins.
func (s *scope) setVariables(tables ...*doc.Node) []doc.Field {
	env := s.contexts["env"]
	for _, table := range tables {
		for _, variable := range table.Entries() {
			variable.Value = cmp.Or(s.expand(variable.Value), variable.Value)
			isReplaced := func(old doc.Field) bool { return old.Key == variable.Key }
			others := slices.DeleteFunc(slices.Clone(env.Fields), isReplaced)
			env.Fields = slices.Insert(others, 0, variable)
		}
	}
	return env.Fields
}

// runnerSystems gives runner.os for each kind of system.
var runnerSystems = map[string]string{"linux": "Linux", "windows": "Windows", "macos": "macOS"}

// readRunner takes the system from a job's labels, and sets the runner context.
func (s *scope) readRunner(c *declared.Collector, runsOn *doc.Node) {
	for _, written := range cmp.Or(runsOn.Get("labels"), runsOn).Each() {
		for _, label := range s.expand(written).Each() {
			system, err := c.Knowledge.Read(toolchains.OS, label.Scalar())
			if err != nil || !system.Known {
				continue
			}
			c.Offer(declared.NewFact(toolchains.OS, label.Text, "runs-on", label.Pos, toolchains.Assumed), declared.FromLabel)
			s.contexts["runner"] = runnerContext(label.Text, runnerSystems[system.Detail("kind")])
		}
	}
}

func runnerContext(label, system string) *doc.Node {
	runner := &doc.Node{Kind: doc.Map, Fields: []doc.Field{{Key: "os", Value: text(system, doc.Pos{})}}}
	if declared.IsRunnerLabel(label) && system != "macOS" {
		cpu := "X64"
		if strings.Contains(label, "-arm") {
			cpu = "ARM64"
		}
		runner.Fields = append(runner.Fields, doc.Field{Key: "arch", Value: text(cpu, doc.Pos{})})
	}
	return runner
}

func (s *scope) readStep(c *declared.Collector, step *doc.Node, scripts *declared.Script) {
	basis := toolchains.Declared
	if _, certain := s.holds(step.Get("if")); !certain {
		basis = toolchains.Assumed
	}
	outer := s.contexts["env"].Fields
	defer func() { s.contexts["env"].Fields = outer }()
	variables := s.setVariables(step.Get("env"))
	// The step's own variables stand first.
	c.ReadVariables(variables[:len(step.Get("env").Entries())], scripts, basis)

	uses, _, _ := strings.Cut(strings.ToLower(step.Get("uses").Scalar()), "@")
	for _, input := range step.Get("with").Entries() {
		input.Value = s.expand(input.Value)
		if input.Value == nil {
			continue
		}
		if strings.HasPrefix(uses, "./") {
			c.ReadNamed(input, "with.", declared.FromVariable, toolchains.Assumed)
		}
		readSetupInput(c, uses, input, basis)
	}
}
