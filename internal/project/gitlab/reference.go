package gitlab

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// maxItems bounds a list with its nested ones, since references that each repeat the one before double its length.
const maxItems = 20_000

func unknownAt(pos doc.Pos) *doc.Node { return &doc.Node{Kind: doc.String, Text: job.Hole, Pos: pos} }

func isUnknown(n *doc.Node) bool { return strings.Contains(n.Scalar(), job.Hole) }

// withReferences returns a tree in which each !reference is replaced by what it names, or else by a hole.
func (p *pipeline) withReferences(n *doc.Node) *doc.Node {
	if n == nil || n.Kind != doc.List && n.Kind != doc.Map {
		return n
	}
	if done, ok := p.resolved[n]; ok {
		return done
	}
	p.resolved[n] = unknownAt(n.Pos) // This ends a cycle.
	if n.Form == doc.Reference {
		p.resolved[n] = p.referent(n)
		return p.resolved[n]
	}
	filled := &doc.Node{Kind: n.Kind, Pos: n.Pos}
	for _, item := range n.Items {
		filled.Items = append(filled.Items, p.withReferences(item))
	}
	for _, field := range n.Fields {
		field.Value = p.withReferences(field.Value)
		filled.Fields = append(filled.Fields, field)
	}
	p.resolved[n], p.guesses[filled] = filled, p.guesses[n]
	return filled
}

func (p *pipeline) referent(reference *doc.Node) *doc.Node {
	keys := reference.Strings()
	if len(keys) == 0 || p.top[keys[0]] == nil {
		return unknownAt(reference.Pos)
	}
	target, err := p.withParents(keys[0])
	for _, key := range keys[1:] {
		if target.Is(doc.List) {
			target = p.withReferences(target)
		}
		target = target.Get(key)
	}
	if err != nil || target == nil {
		return unknownAt(reference.Pos)
	}
	return p.withReferences(target)
}

// flatten returns the items of a list and of the lists in it. A hole stands for those past the limit.
func flatten(list *doc.Node) []*doc.Node {
	var items []*doc.Node
	pending := slices.Clone(list.Each())
	slices.Reverse(pending)
	for visited := 0; len(pending) > 0; visited++ {
		item := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if visited == maxItems {
			return append(items, unknownAt(item.Pos))
		}
		if item.Kind != doc.List {
			items = append(items, item)
		}
		for _, nested := range slices.Backward(item.Items) {
			pending = append(pending, nested)
		}
	}
	return items
}

// GitLab reads YAML 1.1, which has more words for a boolean.
func isFalse(n *doc.Node) bool {
	return slices.Contains([]string{"false", "no", "off"}, strings.ToLower(n.Scalar()))
}

// scalarText returns a value as a job gets it: an unquoted 3.10 is "3.1", but 12.0 stays "12.0".
func scalarText(n *doc.Node) string {
	if n.Kind == doc.List || n.Kind == doc.Map {
		return job.Hole
	}
	if n.Kind != doc.Number || !strings.Contains(n.Text, ".") {
		return n.Text
	}
	if number := n.Coerced(); strings.Contains(number, ".") {
		return number
	}
	return n.Coerced() + ".0"
}
