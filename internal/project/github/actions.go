package github

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

//go:embed actions.toml
var actionsTOML []byte

// setupInput is a row of actions.toml.
type setupInput struct {
	action, input, axis string
	isGuess             bool
}

var setupInputs = sync.OnceValue(func() (inputs []setupInput) {
	root, err := doc.IndexTOML("actions.toml", actionsTOML)
	if err != nil {
		panic(err) // The file is embedded, and a test reads it.
	}
	for _, row := range root.Get("setup").Each() {
		inputs = append(inputs, setupInput{
			action:  row.Get("action").Scalar(),
			input:   row.Get("input").Scalar(),
			axis:    row.Get("axis").Scalar(),
			isGuess: row.Get("guess").Scalar() == "true",
		})
	}
	return inputs
})

// readSetupInput takes the fact that an input of a set-up action installs, if it does.
func readSetupInput(c *declared.Collector, uses string, input doc.Field, basis toolchains.Basis) {
	i := slices.IndexFunc(setupInputs(), func(setup setupInput) bool {
		return strings.EqualFold(input.Key, setup.input) && strings.HasSuffix(uses, "/"+setup.action)
	})
	if i < 0 {
		return
	}
	setup := setupInputs()[i]
	key, meant, ok := c.Interpret(setup.axis, input.Value.Joined())
	if !ok {
		return
	}
	if setup.isGuess {
		basis = toolchains.Assumed
	}
	source := declared.FromAction
	if key == toolchains.Python { // It may be there only for tools, so an axis comes first.
		source = declared.FromVariable
	}
	f := declared.NewFact(key, meant, uses, input.Value.Pos, basis)
	f.Objection = declared.LostZero(input)
	c.Offer(f, source)
}
