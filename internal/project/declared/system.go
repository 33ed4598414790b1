package declared

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// IsRunnerLabel reports whether a text looks like the label of a hosted runner, such as ubuntu-24.04.
func IsRunnerLabel(text string) bool {
	system, _, _ := strings.Cut(strings.ToLower(text), "-")
	return system != text && slices.Contains([]string{"ubuntu", "windows", "macos"}, system)
}

// ReadImage lets a container replace the runner's system, even where its name is not known.
func (c *Collector) ReadImage(image, written *doc.Node, from string) {
	if written == nil || image != nil && image.Scalar() == "" {
		return
	}
	c.forgetRunner()
	if image != nil {
		c.Offer(NewFact(toolchains.Image, image.Text, from, image.Pos, toolchains.Declared), FromAction)
	}
}

// forgetRunner drops the runner's system, for a job that builds in a container.
func (c *Collector) forgetRunner() {
	c.facts = slices.DeleteFunc(c.facts, func(f *toolchains.Fact) bool {
		isRunner := f.Key == toolchains.OS && f.Basis == toolchains.Assumed && (f.From == "runs-on" || IsRunnerLabel(f.Value))
		if isRunner {
			delete(c.standings, f.Key)
		}
		return isRunner
	})
}
