package declared

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains"
)

// Script is the text of a job's commands. It is only searched, so whatever it gives is a guess.
type Script struct {
	text        string
	starts      []int
	positions   []doc.Pos
	UsesActions bool // The job uses local actions, which may do anything.
}

// Add appends commands that are written at pos.
func (s *Script) Add(text string, pos doc.Pos) {
	s.starts, s.positions = append(s.starts, len(s.text)), append(s.positions, pos)
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			s.text += line
		}
	}
	s.text += "\n"
}

func (s *Script) at(offset int) doc.Pos {
	i, _ := slices.BinarySearch(s.starts, offset+1)
	return s.positions[i-1]
}

func (s *Script) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s.text, word) })
}

func (s *Script) reassigns(name string) bool {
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
	return regexp.MustCompile(`(?:-D ?(CMAKE_(?:CXX_COMPILER|CUDA_HOST_COMPILER|CUDA_COMPILER|` +
		`CUDA_ARCHITECTURES|CXX_STANDARD|CUDA_STANDARD))(?::\w+)?=|` +
		`\b(CXX|CUDAHOSTCXX|CUDACXX|CUDAARCHS|TORCH_CUDA_ARCH_LIST|NVCC_CCBIN)=|-(ccbin)[= ])` +
		`("[^"\n]*"|'[^'\n]*'|\$\([^)\n]*\)|[^\s"']+)`)
})

// ReadScript looks for what would make a declared fact wrong, and for facts that nothing else gives.
func (c *Collector) ReadScript(s *Script, job string) {
	c.readAssignments(s)
	c.readModules(s)
	if i := strings.Index(s.text, BypassFlag); i >= 0 {
		c.Offer(NewFact(toolchains.AllowUnsupported, "true", "a script", s.at(i), toolchains.Assumed), FromScript)
	} else if c.BypassIn() != "" && (c.facts.Get(toolchains.CUDA) != nil || c.facts.Get(toolchains.Image) != nil) {
		c.Offer(NewFact(toolchains.AllowUnsupported, "true", c.BypassIn(), doc.Pos{}, toolchains.Assumed), FromScript)
	}
	if s.mentions("host_config.h", "math_functions.h") { // The job patches the toolkit.
		c.Doubt(toolchains.CUDA, toolchains.Image)
	}
	if c.standings[toolchains.Python].source < FromAxis &&
		s.mentions("cibuildwheel", "docker run", "conda create", "uv venv") {
		c.Doubt(toolchains.Python)
	}
	if s.mentions("cuda-compat", "/compat") {
		c.Doubt(toolchains.Driver)
	}
	system, _ := c.read(toolchains.OS, c.valueOf(toolchains.OS))
	if s.mentions("docker run", "docker build", "cibuildwheel") && system.Detail("kind") == "linux" {
		c.forgetRunner()
	}
	if image := c.facts.Get(toolchains.Image); image != nil && s.mentions("conda", "mamba ", "pixi", "sysroot") {
		beside := *image
		beside.Details = fact.BesideConda.AddedTo(nil)
		c.facts = c.facts.With(&beside)
	}
	// A job that only tests runs what another one built, perhaps with other tools.
	words := nameWords(job)
	isTest := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "test") }) &&
		!slices.Contains(words, "build")
	if isTest && !s.UsesActions && s.mentions("download-artifact", ".whl") &&
		!s.mentions("cmake", "make", "nvcc", "ninja", "setup.py") {
		c.Doubt(toolchains.CUDA, toolchains.Compiler, toolchains.CUDAHost, toolchains.Image, toolchains.Std)
	}
}

// readModules takes the versions of a cluster's "module load cuda/12.4 gcc/13".
func (c *Collector) readModules(s *Script) {
	offset := 0
	for line := range strings.Lines(s.text) {
		_, modules, _ := strings.Cut(line, "module load ")
		for module := range strings.FieldsSeq(modules) {
			name, version, _ := strings.Cut(module, "/")
			role := c.roleOf(name)
			role.isExact = false
			if key, meant, ok := c.interpret(role, version); ok {
				c.Offer(NewFact(key, meant, "module load", s.at(offset), toolchains.Assumed), FromScript)
			}
		}
		offset += len(line)
	}
}

func (c *Collector) same(f *toolchains.Fact, text string) bool {
	a, _ := c.read(f.Key, f.Value)
	b, _ := c.read(f.Key, text)
	return a.Text == b.Text || f.Key == toolchains.Compiler && a.Admits(b)
}

func (c *Collector) valueOf(key toolchains.Key) string {
	if f := c.facts.Get(key); f != nil {
		return f.Value
	}
	return ""
}

// readAssignments takes the compilers, standards and targets that the commands set.
func (c *Collector) readAssignments(s *Script) {
	seen := map[toolchains.Key]bool{}
	for _, match := range assignment().FindAllStringSubmatchIndex(s.text, -1) {
		start := max(match[2], match[4], match[6])
		name, value := s.text[start:max(match[3], match[5], match[7])], s.text[match[8]:match[9]]
		value = strings.TrimPrefix(strings.Trim(value, `"'$()`), "which ")
		key, meant, ok := c.interpret(c.roleOf(name), value)
		if ok {
			c.doubtIfOverridden(key, meant)
		}
		if compiler := c.facts.Get(toolchains.Compiler); key == toolchains.CUDAHost && compiler != nil {
			if ok && c.same(compiler, meant) || strings.Trim(value, "{}") == "CXX" {
				continue
			}
			if !ok {
				meant, ok = compiler.Value, true
			}
		}
		if ok && !seen[key] {
			seen[key] = true
			c.Offer(NewFact(key, meant, "a script's "+name, s.at(match[0]), toolchains.Assumed), FromScript)
		}
	}
}

// doubtIfOverridden doubts a declared value that the script, which has the last word, does not pass on.
func (c *Collector) doubtIfOverridden(key toolchains.Key, assigned string) {
	if key != toolchains.Std && key != toolchains.Arch && key != toolchains.Compiler {
		return
	}
	if f := c.facts.Get(key); f != nil && !c.same(f, assigned) {
		c.Doubt(key)
	}
}
