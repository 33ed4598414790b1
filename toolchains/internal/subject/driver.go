package subject

import (
	"fmt"
	"strings"

	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains/internal/table"
)

func (k *Catalog) readDriver(text string) (*Subject, error) {
	if IsNone(text) {
		return nil, nil
	}
	if text == "stub" || text == "unversioned" {
		return single(table.Scalar(text), nil), nil
	}
	v, parts, ok := readVersion(text, "r", "driver", "nvidia", "nvidia-driver")
	if !ok || parts[0] < 100 {
		return nil, malformed(text, "a driver version", "535.104.05 or 535")
	}
	branches := k.Table("driver")
	branch := branches.Latest("", v.Span.First)
	if branch != nil && branch.Columns["platform"].Text != "" && !branch.Span.Contains(v.Span) {
		branch = branches.Latest("", branch.Span.First-1)
	}
	// Windows numbers run a few past their branch.
	const overrun = 4
	if newest := branches[len(branches)-1]; branch == nil || parts[0] > newest.Span.Major()+overrun {
		s := single(v, nil)
		s.DataGap = fmt.Sprintf("the data covers drivers %s to %s, not %s", branches[0].ID, newest.ID, v.Text)
		if branch != nil {
			s.Readings[0].Columns = table.Columns{"oldest_gpu": branch.Columns["oldest_gpu"]}
		}
		return s, nil
	}
	return single(v, branch.Columns), nil
}

// readCompat takes the CUDA version of a cuda-compat package, or just true.
func (k *Catalog) readCompat(text string) (*Subject, error) {
	if s, err := k.readSwitch(text); err == nil || IsNone(text) {
		return s, nil
	}
	toolkit, err := k.readCUDA(strings.TrimPrefix(strings.ReplaceAll(text, "-", "."), "cuda.compat."))
	if err != nil || toolkit == nil {
		return nil, malformed(text, "a cuda-compat version", "12.8 or true")
	}
	return single(toolkit.Readings[len(toolkit.Readings)-1].Columns["release"], nil), nil
}

// deriveCompat counts on the cuda-compat package of NVIDIA's images, except on a GPU that cannot use it.
func deriveCompat(c *Cell) *Subject {
	image := c.Get(fact.Image)
	if image.First().Columns["compat"].Name != "true" || c.Get(fact.GPU).First().Columns["class"].Name == "geforce" {
		return nil
	}
	release := image.part(fact.CUDA).First().Columns["release"]
	if !release.Span.IsSet() {
		return nil
	}
	return single(release, nil).from(image).assuming("that the image's cuda-compat works on this GPU")
}

// deriveDriverCUDA is the newest CUDA that the loaded libcuda understands.
func deriveDriverCUDA(c *Cell) *Subject {
	driver, compat := c.Get(fact.Driver), c.Get(fact.CUDACompat)
	level := driver.First().Columns["cuda"]
	switch {
	case driver == nil:
		return nil
	case compat != nil && compat.First().Span.First > level.Span.First:
		return c.knowledge.driverLevel(compat.First().Value).from(driver, compat)
	case compat.First().Name == "true" || !level.Span.IsSet():
		return nil
	}
	return c.knowledge.driverLevel(level).from(driver)
}

// driverLevel adds the newest PTX that a driver for that CUDA compiles.
func (k *Catalog) driverLevel(cuda table.Value) *Subject {
	if toolkit := k.Table("cuda").Latest("", cuda.Span.First); toolkit != nil && toolkit.Columns["ptx"].Span.IsSet() {
		return single(cuda, table.Columns{"ptx": toolkit.Columns["ptx"]})
	}
	return single(cuda, nil)
}

// driverLadder names a branch by a toolkit's exact floor where it has one.
func (k *Catalog) driverLadder() []string {
	var steps []string
	for _, branch := range k.Table("driver") {
		floor := table.Value{Text: branch.ID}
		for _, toolkit := range k.Table("cuda") {
			if v := toolkit.Columns["driver_min"]; branch.Span.Contains(v.Span) && v.Span.First > floor.Span.First {
				floor = v
			}
		}
		if branch.Columns["platform"].Text == "" {
			steps = append(steps, floor.Text)
		}
	}
	return steps
}
