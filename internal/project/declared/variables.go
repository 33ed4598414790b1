package declared

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// standardVariables are read by build tools, so they count even where no script names them.
var standardVariables = []string{"CXX", "CUDAHOSTCXX", "CUDACXX", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST", "NVCC_CCBIN"}

// ReadNamed takes a variable or an input whose name and value make it a f.
func (c *Collector) ReadNamed(field doc.Field, prefix string, source Source, basis toolchains.Basis) {
	role := c.roleOf(field.Key)
	role.isExact = false
	key, meant, ok := c.interpret(role, field.Value.Joined())
	if !ok {
		return
	}
	if role.isGuess || key == toolchains.OS {
		basis = toolchains.Assumed
	}
	f := NewFact(key, meant, prefix+field.Key, field.Value.Pos, basis)
	f.Objection = LostZero(field)
	c.Offer(f, source)
}

// ReadVariables takes the variables that are facts, and adds those that hold flags or modules to the scripts.
func (c *Collector) ReadVariables(variables []doc.Field, scripts *Script, basis toolchains.Basis) {
	for _, variable := range variables {
		if IsExpression(variable.Value) {
			continue
		}
		certainty := basis
		// A variable such as GCC_VERSION may be there for another job, or a script may set it anew.
		isStandard := slices.Contains(standardVariables, variable.Key)
		isUsed := isStandard || scripts.mentions(variable.Key) || c.roleOf(variable.Key).isExact
		if !isUsed || scripts.reassigns(variable.Key) {
			certainty = toolchains.Assumed
		}
		c.ReadNamed(variable, "env.", FromVariable, certainty)
		if strings.Contains(variable.Key, "MODULE") {
			scripts.Add("module load "+variable.Value.Scalar(), variable.Value.Pos)
		} else if holdsFlags(variable.Key) {
			scripts.Add(variable.Value.Scalar(), variable.Value.Pos)
		}
	}
}

func holdsFlags(name string) bool {
	return strings.Contains(name, "FLAGS") || strings.Contains(name, "ARGS") || strings.Contains(name, "OPTIONS")
}
