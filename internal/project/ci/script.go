package ci

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// script is the text of a job's commands. It is only searched, so whatever it gives is a guess.
type script struct {
	text        string
	starts      []int
	positions   []doc.Pos
	usesActions bool // local ones, which may do anything
}

func (s *script) add(text string, pos doc.Pos) {
	s.starts, s.positions = append(s.starts, len(s.text)), append(s.positions, pos)
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			s.text += line
		}
	}
	s.text += "\n"
}

func (s *script) at(offset int) doc.Pos {
	i, _ := slices.BinarySearch(s.starts, offset+1)
	return s.positions[i-1]
}

func (s *script) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s.text, word) })
}

// readNamed takes a variable or an input whose name and value make it a fact.
func (g *gathered) readNamed(field doc.Field, prefix string, source rank, basis toolchains.Basis) {
	role := g.roleOf(field.Key)
	role.isExact = false
	key, meant, ok := g.interpret(role, field.Value.Joined())
	if !ok {
		return
	}
	if role.isGuess || key == toolchains.OS {
		basis = toolchains.Assumed
	}
	fact := newFact(key, meant, prefix+field.Key, field.Value.Pos, basis)
	fact.Objection = lostZero(field)
	g.offer(fact, source)
}

func (g *gathered) readVariables(variables []doc.Field, scripts *script, basis toolchains.Basis) {
	for _, variable := range variables {
		if isExpression(variable.Value) {
			continue
		}
		certainty := basis
		// A variable such as GCC_VERSION may be there for another job, or a script may set it anew.
		isStandard := slices.Contains([]string{"CXX", "CUDAHOSTCXX", "CUDACXX", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST", "NVCC_CCBIN"}, variable.Key)
		isUsed := isStandard || scripts.mentions(variable.Key) || g.roleOf(variable.Key).isExact
		if !isUsed || scripts.reassigns(variable.Key) {
			certainty = toolchains.Assumed
		}
		g.readNamed(variable, "env.", fromVariable, certainty)
		if strings.Contains(variable.Key, "MODULE") {
			scripts.add("module load "+variable.Value.Scalar(), variable.Value.Pos)
		} else if strings.Contains(variable.Key, "FLAGS") || strings.Contains(variable.Key, "ARGS") || strings.Contains(variable.Key, "OPTIONS") {
			scripts.add(variable.Value.Scalar(), variable.Value.Pos)
		}
	}
}

func (s *script) reassigns(name string) bool {
	for rest := s.text; ; {
		before, after, found := strings.Cut(rest, name+"=")
		if !found {
			return false
		}
		if before == "" || strings.ContainsAny(before[len(before)-1:], " \n\t\"':;") {
			return true
		}
		rest = after
	}
}

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:-D ?(CMAKE_(?:CXX_COMPILER|CUDA_HOST_COMPILER|CUDA_COMPILER|CUDA_ARCHITECTURES|CXX_STANDARD|CUDA_STANDARD))(?::\w+)?=|` +
		`\b(CXX|CUDAHOSTCXX|CUDACXX|CUDAARCHS|TORCH_CUDA_ARCH_LIST|NVCC_CCBIN)=|-(ccbin)[= ])("[^"\n]*"|'[^'\n]*'|\$\([^)\n]*\)|[^\s"']+)`)
})

// readScript looks for what would make a declared fact wrong, and for facts that nothing else gives.
func (g *gathered) readScript(s *script, job string) {
	seen := map[toolchains.Key]bool{}
	for _, match := range assignment().FindAllStringSubmatchIndex(s.text, -1) {
		start := max(match[2], match[4], match[6])
		name, value := s.text[start:max(match[3], match[5], match[7])], s.text[match[8]:match[9]]
		value = strings.TrimPrefix(strings.Trim(value, `"'$()`), "which ")
		key, meant, ok := g.interpret(g.roleOf(name), value)
		if key == toolchains.Std || key == toolchains.Arch || key == toolchains.Compiler {
			// The script has the last word, so a declared value that it doesn't pass on is in doubt.
			if declared := g.facts.Get(key); ok && declared != nil && !g.same(declared, meant) {
				g.doubt(key)
			}
		}
		if compiler := g.facts.Get(toolchains.Compiler); key == toolchains.CUDAHost && compiler != nil {
			if ok && g.same(compiler, meant) || strings.Trim(value, "{}") == "CXX" {
				continue
			}
			if !ok {
				meant, ok = compiler.Value, true
			}
		}
		if ok && !seen[key] {
			seen[key] = true
			g.offer(newFact(key, meant, "a script's "+name, s.at(match[0]), toolchains.Assumed), fromScript)
		}
	}
	g.readModules(s)
	if i := strings.Index(s.text, BypassFlag); i >= 0 {
		g.offer(newFact(toolchains.AllowUnsupported, "true", "a script", s.at(i), toolchains.Assumed), fromScript)
	} else if g.BypassIn != "" && (g.facts.Get(toolchains.CUDA) != nil || g.facts.Get(toolchains.Image) != nil) {
		g.offer(newFact(toolchains.AllowUnsupported, "true", g.BypassIn, doc.Pos{}, toolchains.Assumed), fromScript)
	}
	if s.mentions("host_config.h", "math_functions.h") { // it patches the toolkit
		g.doubt(toolchains.CUDA, toolchains.Image)
	}
	if g.ranks[toolchains.Python]%certainBonus < int(fromAxis) && s.mentions("cibuildwheel", "docker run", "conda create", "uv venv") {
		g.doubt(toolchains.Python)
	}
	if s.mentions("cuda-compat", "/compat") {
		g.doubt(toolchains.Driver)
	}
	if system, _ := g.read(toolchains.OS, g.valueOf(toolchains.OS)); s.mentions("docker run", "docker build", "cibuildwheel") && system.Detail("kind") == "linux" {
		g.forgetRunner()
	}
	if image := g.facts.Get(toolchains.Image); image != nil && s.mentions("conda", "mamba ", "pixi", "sysroot") {
		beside := *image
		beside.Details = map[string]string{"conda": "true"}
		g.facts = g.facts.With(&beside)
	}
	// A job that only tests runs what another one built, perhaps with other tools.
	words := nameWords(job)
	isTest := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "test") }) && !slices.Contains(words, "build")
	if isTest && !s.usesActions && s.mentions("download-artifact", ".whl") && !s.mentions("cmake", "make", "nvcc", "ninja", "setup.py") {
		g.doubt(toolchains.CUDA, toolchains.Compiler, toolchains.CUDAHost, toolchains.Image, toolchains.Std)
	}
}

// readModules takes the versions of a cluster's "module load cuda/12.4 gcc/13".
func (g *gathered) readModules(s *script) {
	offset := 0
	for line := range strings.Lines(s.text) {
		_, modules, _ := strings.Cut(line, "module load ")
		for module := range strings.FieldsSeq(modules) {
			name, version, _ := strings.Cut(module, "/")
			role := g.roleOf(name)
			role.isExact = false
			if key, meant, ok := g.interpret(role, version); ok {
				g.offer(newFact(key, meant, "module load", s.at(offset), toolchains.Assumed), fromScript)
			}
		}
		offset += len(line)
	}
}

func (g *gathered) same(fact *toolchains.Fact, text string) bool {
	a, _ := g.read(fact.Key, fact.Value)
	b, _ := g.read(fact.Key, text)
	return a.Text == b.Text || fact.Key == toolchains.Compiler && a.Admits(b)
}

func (g *gathered) valueOf(key toolchains.Key) string {
	if fact := g.facts.Get(key); fact != nil {
		return fact.Value
	}
	return ""
}
