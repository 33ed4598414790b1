package ci

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// setupInput is an input of a set-up action that installs something.
type setupInput struct {
	action, input string // the action without its owner
	name          string // what the input would be called as an axis
	isGuess       bool
}

var setupInputs = []setupInput{
	{"cuda-toolkit", "cuda", "cuda", false},
	{"setup-cuda", "version", "cuda", false},
	{"setup-cuda", "cuda-version", "cuda", false},
	{"setup-python", "python-version", "python", false},
	{"setup-uv", "python-version", "python", false},
	{"setup-miniconda", "python-version", "python", false},
	{"setup-gcc", "version", "gcc", false},
	{"setup-clang", "version", "clang", false},
	{"install-llvm-action", "version", "clang", true}, // it may be there for clang-tidy alone
	{"setup-cpp", "compiler", "cxx", false},
	{"setup-cpp", "cmake", "cmake", false},
	{"msvc-dev-cmd", "toolset", "msvc", true}, // a Visual Studio generator picks its own, and projects often bypass its guard
	{"msvc-dev-cmd", "vsversion", "msvc", true},
	{"get-cmake", "cmakeVersion", "cmake", false},
	{"actions-setup-cmake", "cmake-version", "cmake", false},
}

// readJob takes the facts of a job's runner, container, variables and steps.
func (g *gathered) readJob(s *scope, workflow *doc.Node, job doc.Field) {
	s.contexts["env"] = &doc.Node{Kind: doc.Map}
	container := job.Value.Get("container")
	variables := s.setVariables(workflow.Get("env"), job.Value.Get("env"), container.Get("env"))
	g.readRunner(s, job.Value.Get("runs-on"))
	g.readImage(s.expand(cmp.Or(container.Get("image"), container)), container, "container")

	var scripts script
	var steps []*doc.Node
	for _, step := range job.Value.Get("steps").Each() {
		if runs, _ := s.holds(step.Get("if")); runs {
			steps, scripts.usesActions = append(steps, step), scripts.usesActions || strings.HasPrefix(step.Get("uses").Scalar(), "./")
			if run := step.Get("run"); run.IsScalar() {
				expanded, _ := s.substitute(run)
				scripts.add(expanded.Text, run.Pos)
			}
			scripts.add(strings.ToLower(step.Get("uses").Scalar()), step.Pos)
		}
	}
	g.readVariables(variables, &scripts, toolchains.Declared)
	for _, step := range steps {
		g.readStep(s, step, &scripts)
	}
	g.readScript(&scripts, job.Key)
}

// setVariables evaluates env tables into the env context, where a later one wins.
func (s *scope) setVariables(tables ...*doc.Node) []doc.Field {
	env := s.contexts["env"]
	for _, table := range tables {
		for _, variable := range table.Entries() {
			variable.Value = cmp.Or(s.expand(variable.Value), variable.Value)
			env.Fields = slices.Insert(slices.DeleteFunc(slices.Clone(env.Fields), func(f doc.Field) bool { return f.Key == variable.Key }), 0, variable)
		}
	}
	return env.Fields
}

func (g *gathered) readRunner(s *scope, runsOn *doc.Node) {
	for _, written := range cmp.Or(runsOn.Get("labels"), runsOn).Each() {
		for _, label := range s.expand(written).Each() {
			if system, ok := g.read(toolchains.OS, label.Scalar()); ok && system.Known {
				g.offer(newFact(toolchains.OS, label.Text, "runs-on", label.Pos, toolchains.Assumed), fromLabel)
				name := map[string]string{"linux": "Linux", "windows": "Windows", "macos": "macOS"}[system.Detail("kind")]
				runner := &doc.Node{Kind: doc.Map, Fields: []doc.Field{{Key: "os", Value: text(name, doc.Pos{})}}}
				s.contexts["runner"] = runner
				if isRunnerLabel(label.Text) && name != "macOS" {
					cpu := map[bool]string{true: "ARM64", false: "X64"}[strings.Contains(label.Text, "-arm")]
					runner.Fields = append(runner.Fields, doc.Field{Key: "arch", Value: text(cpu, doc.Pos{})})
				}
			}
		}
	}
}

// readImage lets a container replace the runner's system, even where its name is not known.
func (g *gathered) readImage(image, written *doc.Node, from string) {
	if written == nil || image != nil && image.Scalar() == "" {
		return
	}
	g.forgetRunner()
	if image != nil {
		g.offer(newFact(toolchains.Image, image.Text, from, image.Pos, toolchains.Declared), fromAction)
	}
}

func (g *gathered) forgetRunner() {
	g.facts = slices.DeleteFunc(g.facts, func(f *toolchains.Fact) bool {
		isRunner := f.Key == toolchains.OS && f.Basis == toolchains.Assumed && (f.From == "runs-on" || isRunnerLabel(f.Value))
		if isRunner {
			delete(g.ranks, f.Key)
		}
		return isRunner
	})
}

func (g *gathered) readStep(s *scope, step *doc.Node, scripts *script) {
	basis := toolchains.Declared
	if _, certain := s.holds(step.Get("if")); !certain {
		basis = toolchains.Assumed
	}
	outer := s.contexts["env"].Fields
	defer func() { s.contexts["env"].Fields = outer }()
	variables := s.setVariables(step.Get("env"))
	g.readVariables(variables[:len(step.Get("env").Entries())], scripts, basis)

	uses, _, _ := strings.Cut(strings.ToLower(step.Get("uses").Scalar()), "@")
	for _, input := range step.Get("with").Entries() {
		input.Value = s.expand(input.Value)
		if input.Value == nil {
			continue
		}
		if strings.HasPrefix(uses, "./") {
			g.readNamed(input, "with.", fromVariable, toolchains.Assumed)
		}
		for _, setup := range setupInputs {
			if strings.HasSuffix(uses, "/"+setup.action) && strings.EqualFold(input.Key, setup.input) {
				certainty := basis
				if setup.isGuess {
					certainty = toolchains.Assumed
				}
				if key, meant, ok := g.interpret(g.roleOf(setup.name), input.Value.Joined()); ok {
					fact := newFact(key, meant, uses, input.Value.Pos, certainty)
					fact.Objection = lostZero(input)
					if key == toolchains.Python { // it may be there only for tools, so an axis comes first
						g.offer(fact, fromVariable)
					} else {
						g.offer(fact, fromAction)
					}
				}
			}
		}
	}
}
