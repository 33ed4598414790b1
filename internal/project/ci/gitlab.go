package ci

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/toolchains"
)

var gitlabKeywords = []string{"default", "include", "stages", "variables", "workflow", "image", "services", "cache", "before_script", "after_script", "spec"}

// IsGitLab reports whether a YAML file is a GitLab CI file.
func IsGitLab(root *doc.Node) bool {
	return root.Get("stages") != nil || slices.ContainsFunc(root.Entries(), func(f doc.Field) bool {
		first := append(f.Value.Each(), nil)[0]
		return f.Value.Get("script") != nil || f.Value.Get("extends") != nil || f.Value.Get("parallel") != nil || f.Value.Get("trigger") != nil ||
			f.Key == "include" && (first.Is(doc.String) || cmp.Or(first.Get("local"), first.Get("project"), first.Get("template"), first.Get("remote"), first.Get("component")) != nil)
	})
}

// GitLab reads every job of a CI file and of the local files that it includes.
func (r *Reader) GitLab(root *doc.Node) ([]Job, error) {
	p := pipeline{Reader: r, resolved: map[string]*doc.Node{}}
	var err error
	p.root, err = p.withIncludes(root)
	if err != nil {
		return nil, err
	}
	var jobs []Job
	for _, field := range p.root.Fields {
		if strings.HasPrefix(field.Key, ".") || slices.Contains(gitlabKeywords, field.Key) || field.Value.Kind != doc.Map {
			continue
		}
		job, err := p.job(field)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	if len(jobs) == 0 {
		return nil, root.Pos.Errorf("the file has no jobs")
	}
	jobs[0].Notices = append(p.notices, jobs[0].Notices...)
	return jobs, nil
}

type pipeline struct {
	*Reader
	root     *doc.Node
	included []string
	resolved map[string]*doc.Node // nil while a job's parents are being read
	notices  []Notice
}

func (p *pipeline) withIncludes(file *doc.Node) (*doc.Node, error) {
	var merged *doc.Node
	for _, include := range file.Get("include").Each() {
		local := cmp.Or(include.Get("local"), include).Scalar()
		if local == "" || strings.Contains(local, "://") || strings.Contains(local, "$") {
			p.notices = append(p.notices, Notice{include.Pos, "this include is not a local file, so it was not read"})
			continue
		}
		paths := []string{strings.TrimPrefix(local, "/")}
		if strings.Contains(local, "*") {
			paths = p.Glob(paths[0])
		}
		for _, path := range paths {
			if slices.Contains(p.included, path) {
				continue
			}
			p.included = append(p.included, path)
			other, err := p.Load(path)
			if err == nil {
				other, err = p.withIncludes(other)
			}
			if err != nil {
				return nil, include.Pos.Errorf("%w", err)
			}
			merged = overlay(merged, other)
		}
	}
	return overlay(merged, file), nil
}

// overlay merges tables deeply, as GitLab does. Anything else is replaced.
func overlay(base, top *doc.Node) *doc.Node {
	if !base.Is(doc.Map) || !top.Is(doc.Map) {
		return cmp.Or(top, base)
	}
	merged := &doc.Node{Kind: doc.Map, Pos: top.Pos, Fields: slices.Clone(base.Fields)}
	for _, field := range top.Fields {
		if i := slices.IndexFunc(merged.Fields, func(f doc.Field) bool { return f.Key == field.Key }); i >= 0 {
			merged.Fields[i].Value = overlay(merged.Fields[i].Value, field.Value)
		} else {
			merged.Fields = append(merged.Fields, field)
		}
	}
	return merged
}

func (p *pipeline) withParents(name string) (*doc.Node, error) {
	own := p.root.Get(name)
	if done, ok := p.resolved[name]; ok && done == nil {
		return nil, own.Pos.Errorf("%s extends itself", name)
	} else if ok {
		return done, nil
	}
	p.resolved[name] = nil
	var merged *doc.Node
	for _, parent := range own.Get("extends").Each() {
		if p.root.Get(parent.Text) == nil {
			if len(p.notices) == 0 {
				return nil, parent.Pos.Errorf("%s extends %q, which is not defined", name, parent.Text)
			}
			continue // it may be in a file that was not read
		}
		inherited, err := p.withParents(parent.Text)
		if err != nil {
			return nil, err
		}
		merged = overlay(merged, inherited)
	}
	p.resolved[name] = overlay(merged, own)
	return p.resolved[name], nil
}

func (p *pipeline) job(field doc.Field) (Job, error) {
	node, err := p.withParents(field.Key)
	if err != nil {
		return Job{}, err
	}
	job := Job{Name: field.Key, Pos: field.Pos}
	job.Grids, err = parallelGrids(node.Get("parallel"))
	if err != nil {
		return job, err
	}
	settings := p.settingsFor(job.Name)
	variables := overlay(p.root.Get("variables"), node.Get("variables"))
	image := cmp.Or(node.Get("image"), p.root.Get("default").Get("image"), p.root.Get("image"))
	job.Facts = func(row []doc.Field) (toolchains.Facts, bool) {
		all := overlay(variables, &doc.Node{Kind: doc.Map, Fields: row})
		found := p.gather()
		found.readAxes(row, settings, handWritten)
		if name := expandVariables(cmp.Or(image.Get("name"), image), all, 0); name != nil && !strings.Contains(name.Text, "$") {
			found.readImage(name, image, "image")
		}
		var scripts script
		for _, section := range []string{"before_script", "script"} {
			for _, line := range cmp.Or(node.Get(section), p.root.Get("default").Get(section)).Each() {
				scripts.add(expandVariables(line, all, 0).Joined(), line.Pos)
				scripts.add(line.Joined(), line.Pos)
			}
		}
		var own []doc.Field
		for _, variable := range variables.Entries() {
			if !slices.ContainsFunc(row, func(axis doc.Field) bool { return axis.Key == variable.Key }) {
				own = append(own, doc.Field{Key: variable.Key, Pos: variable.Pos, Value: expandVariables(variable.Value, all, 0)})
			}
		}
		found.readVariables(own, &scripts, toolchains.Declared)
		found.readScript(&scripts, job.Name)
		found.applySettings(settings)
		return found.facts, true
	}
	return job, nil
}

// parallelGrids reads parallel:matrix, a union of products, or a plain count.
func parallelGrids(parallel *doc.Node) ([]*grid.Grid, error) {
	const most = 200 // GitLab's own limit
	products := parallel.Get("matrix").Each()
	if count, err := strconv.Atoi(parallel.Scalar()); err == nil && count > 0 && count <= most {
		indexes := &doc.Node{Kind: doc.List}
		for i := range count {
			indexes.Items = append(indexes.Items, text(strconv.Itoa(i+1), parallel.Pos))
		}
		products = []*doc.Node{{Kind: doc.Map, Pos: parallel.Pos, Fields: []doc.Field{{Key: "CI_NODE_INDEX", Pos: parallel.Pos, Value: indexes}}}}
	} else if len(products) == 0 || !products[0].Is(doc.Map) { // none, or a !reference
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
	expanded, size := text("", n.Pos), 0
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
