package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// origin says who wrote a matrix.
type origin uint8

const (
	handWritten origin = iota // YAML, whose numbers lose their zeros
	generated
)

// readAxes finds the facts among a cell's values. The others become own axes, which a project's rules can read.
func (g *gathered) readAxes(row []doc.Field, settings *Settings, from origin) {
	object := &doc.Node{Kind: doc.Map, Fields: row}
	leaves := object.Leaves()
	isROCm := slices.ContainsFunc(leaves, func(leaf doc.Field) bool {
		return strings.EqualFold(leaf.Value.Text, "rocm") || strings.EqualFold(leaf.Value.Text, "hip")
	})
	for _, leaf := range leaves {
		role := g.roleOf(leaf.Key)
		mapped, isMapped := settings.axes[strings.ToLower(leaf.Key)]
		if isMapped {
			role.candidates, role.isExact, role.isGuess = []toolchains.Key{mapped}, true, false
		}
		text := leaf.Value.Joined()
		if family := g.familyBeside(leaves, leaf); family != "" && (len(role.candidates) == 0 || role.candidates[0] == toolchains.Compiler || role.candidates[0] == toolchains.CUDAHost) {
			role.family, role.candidates = family, []toolchains.Key{cmp.Or(append(role.candidates, toolchains.Compiler)...)}
		}
		if len(role.candidates) > 0 {
			text = settings.unalias(role.candidates[0], text)
		}
		key, meant, ok := g.interpret(role, text)
		if !ok || mapped == ignored || key == toolchains.CUDA && isROCm && !role.isExact || leaf.Value.Kind == doc.List && key != toolchains.Arch {
			if _, isFact := toolchains.ParseKey(leaf.Key); !isFact && leaf.Value.IsScalar() {
				g.facts = append(g.facts, newFact(toolchains.Key(leaf.Key), leaf.Value.Text, "matrix."+leaf.Key, leaf.Value.Pos, toolchains.Declared))
			}
			continue
		}
		fact := newFact(key, meant, "matrix."+leaf.Key, leaf.Value.Pos, toolchains.Declared)
		isLabel := key == toolchains.OS && (from == handWritten || isRunnerLabel(meant))
		if !isMapped && (isLabel || role.isGuess && (from == handWritten || key != toolchains.Image)) {
			fact.Basis = toolchains.Assumed
		}
		if from == handWritten {
			fact.Objection = lostZero(leaf)
		}
		source := fromAxis
		if isMapped {
			source = fromSettings
		} else if role.isBuild {
			source = fromBuildAxis
		}
		g.offer(fact, source)
	}
}

// familyBeside finds the compiler's name for a bare version: {name: gcc, version: 13}, or compiler and compiler_version.
func (g *gathered) familyBeside(leaves []doc.Field, version doc.Field) string {
	words := nameWords(version.Key)
	if len(words) == 0 || !slices.Contains([]string{"version", "ver", "v", "major"}, words[len(words)-1]) {
		return ""
	}
	stem := strings.Join(words[:len(words)-1], " ")
	for _, leaf := range leaves {
		name := nameWords(leaf.Key)
		if n := len(name); n > 0 && slices.Contains([]string{"name", "family", "type", "id", "compiler", "vendor"}, name[n-1]) && strings.Join(name[:n-1], " ") == stem ||
			stem != "" && strings.Join(name, " ") == stem {
			if value, ok := g.read(toolchains.Compiler, leaf.Value.Scalar()); ok && value.Version == "" && value.Name != "" {
				return value.Name
			}
		}
	}
	return ""
}

func isRunnerLabel(text string) bool {
	system, _, _ := strings.Cut(strings.ToLower(text), "-")
	return system != text && slices.Contains([]string{"ubuntu", "windows", "macos"}, system)
}

func lostZero(leaf doc.Field) *toolchains.Objection {
	if n := leaf.Value; n.Kind == doc.Number && strings.Contains(n.Text, ".") && n.Coerced() != n.Text {
		return &toolchains.Objection{
			Rule: "yaml-number", Severity: toolchains.Warn,
			Message: fmt.Sprintf("%s: %s is not in quotes, so the job gets %s", leaf.Key, n.Text, n.Coerced()),
		}
	}
	return nil
}
