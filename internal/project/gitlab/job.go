package gitlab

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

func (p *pipeline) job(field doc.Field) (declared.Job, error) {
	node, err := p.withParents(field.Key)
	if err != nil {
		return declared.Job{}, err
	}
	job := declared.Job{Name: field.Key, Pos: field.Pos}
	job.Grids, err = parallelGrids(node.Get("parallel"))
	if err != nil {
		return job, err
	}
	settings := p.SettingsFor(job.Name)
	variables := overlay(p.root.Get("variables"), node.Get("variables"))
	image := cmp.Or(node.Get("image"), p.root.Get("default").Get("image"), p.root.Get("image"))
	job.Facts = func(row []doc.Field) (toolchains.Facts, bool) {
		all := overlay(variables, &doc.Node{Kind: doc.Map, Fields: row})
		found := p.NewCollector()
		found.ReadAxes(row, settings, declared.HandWritten)
		name := expandVariables(cmp.Or(image.Get("name"), image), all, 0)
		if name != nil && !strings.Contains(name.Text, "$") {
			found.ReadImage(name, image, "image")
		}
		scripts := p.scriptsOf(node, all)
		found.ReadVariables(besideAxes(variables, row, all), scripts, toolchains.Declared)
		found.ReadScript(scripts, job.Name)
		found.ApplySettings(settings)
		return found.Facts(), true
	}
	return job, nil
}

// scriptsOf returns a job's commands, both with their variables filled in and as written.
func (p *pipeline) scriptsOf(job, variables *doc.Node) *declared.Script {
	var scripts declared.Script
	for _, section := range []string{"before_script", "script"} {
		for _, line := range cmp.Or(job.Get(section), p.root.Get("default").Get(section)).Each() {
			scripts.Add(expandVariables(line, variables, 0).Joined(), line.Pos)
			scripts.Add(line.Joined(), line.Pos)
		}
	}
	return &scripts
}

// besideAxes returns the variables that no axis of the row replaces, filled in from all.
func besideAxes(variables *doc.Node, row []doc.Field, all *doc.Node) []doc.Field {
	var kept []doc.Field
	for _, variable := range variables.Entries() {
		if !slices.ContainsFunc(row, func(axis doc.Field) bool { return axis.Key == variable.Key }) {
			variable.Value = expandVariables(variable.Value, all, 0)
			kept = append(kept, variable)
		}
	}
	return kept
}

// parallelGrids reads parallel:matrix, a union of products, or a plain count.
func parallelGrids(parallel *doc.Node) ([]*grid.Grid, error) {
	const most = 200 // This is GitLab's own limit.
	products := parallel.Get("matrix").Each()
	if count, err := strconv.Atoi(parallel.Scalar()); err == nil && count > 0 && count <= most {
		indexes := &doc.Node{Kind: doc.List}
		for i := range count {
			indexes.Items = append(indexes.Items, &doc.Node{Kind: doc.String, Text: strconv.Itoa(i + 1), Pos: parallel.Pos})
		}
		axis := doc.Field{Key: "CI_NODE_INDEX", Pos: parallel.Pos, Value: indexes}
		products = []*doc.Node{{Kind: doc.Map, Pos: parallel.Pos, Fields: []doc.Field{axis}}}
	} else if len(products) == 0 || !products[0].Is(doc.Map) { // There is no matrix, or it is a !reference.
		return []*grid.Grid{grid.Single()}, nil
	}
	var grids []*grid.Grid
	for _, product := range products {
		var axes []grid.Axis
		for _, field := range product.Fields {
			axes = append(axes, grid.Axis{Key: field.Key, Pos: field.Pos, Values: field.Value.Each()})
		}
		g, err := grid.New(product.Pos, axes, nil, nil, grid.LooselyEqual)
		if err != nil {
			return nil, err
		}
		grids = append(grids, g)
	}
	return grids, nil
}

// expandVariables fills in $NAME and ${NAME}, and leaves those that the file doesn't set.
func expandVariables(n, variables *doc.Node, depth int) *doc.Node {
	const deepest, longest = 4, 1 << 16
	n = cmp.Or(n.Get("value"), n)
	if !n.Is(doc.String) || !strings.Contains(n.Text, "$") || depth == deepest {
		return n
	}
	expanded := &doc.Node{Kind: doc.String, Pos: n.Pos}
	size := 0
	expanded.Text = os.Expand(n.Text, func(name string) string {
		if size > longest || variables.Get(name) == nil {
			return "$" + name
		}
		value := expandVariables(variables.Get(name), variables, depth+1)
		size += len(value.Text) + 64
		if expanded.Pos == n.Pos {
			expanded.Pos = value.Pos
		}
		return value.Coerced()
	})
	return expanded
}
