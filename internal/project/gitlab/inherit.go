package gitlab

import (
	"cmp"
	"slices"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// withParents returns a job laid over those that it extends.
func (p *pipeline) withParents(name string) (*doc.Node, error) {
	own := p.top[name]
	if done, ok := p.extended[name]; ok {
		if done == nil {
			return nil, own.Pos.Errorf("%s extends itself", name)
		}
		return done, nil
	}
	p.extended[name] = nil
	var layers []*doc.Node
	for _, parent := range flatten(own.Get("extends")) {
		if p.top[parent.Text] == nil {
			if p.unreadInclude == nil && !isUnknown(parent) {
				delete(p.extended, name)
				return nil, parent.Pos.Errorf("%s extends %q, which is not defined", name, parent.Text)
			}
			p.unreadParents[name] = &job.Link{Pos: parent.Pos, What: "could not read a job that this one extends"}
			continue
		}
		inherited, err := p.withParents(parent.Text)
		if err != nil {
			delete(p.extended, name)
			return nil, err
		}
		p.unreadParents[name] = cmp.Or(p.unreadParents[name], p.unreadParents[parent.Text])
		layers = append(layers, inherited)
	}
	p.extended[name] = overlay(append(layers, own)...)
	return p.extended[name], nil
}

// overlay merges tables deeply, as GitLab does, and a later one wins. Anything else is replaced.
func overlay(layers ...*doc.Node) *doc.Node {
	top := layers[len(layers)-1]
	first := len(layers) - 1
	for first > 0 && layers[first].Is(doc.Map) && layers[first-1].Is(doc.Map) {
		first--
	}
	if first == len(layers)-1 {
		return top
	}
	merged := &doc.Node{Kind: doc.Map, Pos: top.Pos}
	values := map[string][]*doc.Node{}
	for _, layer := range layers[first:] {
		for _, field := range layer.Fields {
			if values[field.Key] == nil {
				merged.Fields = append(merged.Fields, field)
			}
			values[field.Key] = append(values[field.Key], field.Value)
		}
	}
	for i, field := range merged.Fields {
		merged.Fields[i].Value = overlay(values[field.Key]...)
	}
	return merged
}

// inherits reports whether a job takes a global variable or a key of `default`. kind is the key under `inherit`.
func (d *definition) inherits(kind, name string) bool {
	choice := d.node.Get("inherit").Get(kind)
	if choice.Is(doc.List) {
		return slices.Contains(choice.Strings(), name)
	}
	return !isFalse(choice)
}

// setting returns a key of the job, or else the default that it inherits.
func (d *definition) setting(key string) *doc.Node {
	if own := d.node.Get(key); own != nil && own.Kind != doc.Null {
		return own
	}
	if !d.inherits("default", key) {
		return nil
	}
	if slices.Contains(keywords, key) {
		return cmp.Or(d.global("default").Get(key), d.global(key))
	}
	return d.global("default").Get(key)
}
