package gitlab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
)

// withIncludes returns a file laid over the local files that it includes.
func (p *pipeline) withIncludes(file *doc.Node) (*doc.Node, error) {
	var merged *doc.Node
	for _, include := range file.Get("include").Each() {
		for _, path := range p.localPaths(include) {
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

// localPaths returns the files that an include names. One that is not local gets a notice.
func (p *pipeline) localPaths(include *doc.Node) []string {
	local := cmp.Or(include.Get("local"), include).Scalar()
	if local == "" || strings.Contains(local, "://") || strings.Contains(local, "$") {
		text := "this include is not a local file, so it was not read"
		p.notices = append(p.notices, declared.Notice{Pos: include.Pos, Text: text})
		return nil
	}
	local = strings.TrimPrefix(local, "/")
	if strings.Contains(local, "*") {
		return p.Glob(local)
	}
	return []string{local}
}

// withParents returns a job laid over those that it extends.
func (p *pipeline) withParents(name string) (*doc.Node, error) {
	own := p.root.Get(name)
	if done, ok := p.resolved[name]; ok {
		if done == nil {
			return nil, own.Pos.Errorf("%s extends itself", name)
		}
		return done, nil
	}
	p.resolved[name] = nil
	var merged *doc.Node
	for _, parent := range own.Get("extends").Each() {
		if p.root.Get(parent.Text) == nil {
			if len(p.notices) == 0 {
				return nil, parent.Pos.Errorf("%s extends %q, which is not defined", name, parent.Text)
			}
			continue // It may be in a file that was not read.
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
