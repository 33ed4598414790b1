package gitlab

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// declaredInputs returns spec:inputs, from the header that stands before a file's "---".
func (p *pipeline) declaredInputs(name string) *doc.Node {
	header, err := job.Parsed(p.repository, "gitlab header", name, func(shown string, source []byte) (*doc.Node, error) {
		content := string(source)
		start := max(strings.Index(content, "spec:"), 0)
		length := max(strings.Index(content[start:], "\n---"), 0)
		return doc.ParseLaxYAML(shown, source[:start+length])
	})
	if err != nil {
		return nil
	}
	return header.Get("spec").Get("inputs")
}

// withDefaultInputs fills in the inputs of the file that is checked. Whoever starts it may give others.
func (p *pipeline) withDefaultInputs(root *doc.Node) *doc.Node {
	var declarations *doc.Node
	if name, err := filepath.Rel(p.repository.Name("."), root.Pos.File); err == nil {
		declarations = p.declaredInputs(filepath.ToSlash(name))
	}
	for _, input := range declarations.Entries() {
		if fallback := input.Value.Get("default"); fallback != nil {
			p.markAsGuess(fallback)
		}
	}
	return p.withInputs(root, declarations, nil)
}

func (p *pipeline) markAsGuess(n *doc.Node) {
	p.guesses[n] = true
	for _, item := range n.Items {
		p.markAsGuess(item)
	}
	for _, field := range n.Fields {
		p.markAsGuess(field.Value)
	}
}

// withInputs returns a file with each $[[ inputs.NAME ]] filled in.
func (p *pipeline) withInputs(file, declarations, given *doc.Node) *doc.Node {
	if declarations == nil && given.Entries() == nil && !holdsInterpolation(file) {
		return file
	}
	i := interpolator{pipeline: p, declarations: declarations, given: given, done: map[*doc.Node]*doc.Node{}}
	return i.tree(file)
}

func holdsInterpolation(n *doc.Node) bool {
	found := strings.Contains(n.Text, "$[[")
	for _, item := range n.Items {
		found = found || holdsInterpolation(item)
	}
	for _, field := range n.Fields {
		found = found || holdsInterpolation(field.Value)
	}
	return found
}

type interpolator struct {
	*pipeline
	declarations, given *doc.Node
	done                map[*doc.Node]*doc.Node // An alias is filled in once.
}

func (i interpolator) tree(n *doc.Node) *doc.Node {
	if n.Kind == doc.String {
		return i.text(n)
	}
	if filled, ok := i.done[n]; ok {
		return filled
	}
	filled := &doc.Node{Kind: n.Kind, Form: n.Form, Text: n.Text, Pos: n.Pos}
	for _, item := range n.Items {
		filled.Items = append(filled.Items, i.tree(item))
	}
	for _, field := range n.Fields {
		if key := i.text(&doc.Node{Kind: doc.String, Text: field.Key}).Text; !strings.Contains(key, job.Hole) {
			field.Key = key
		}
		field.Value = i.tree(field.Value)
		filled.Fields = append(filled.Fields, field)
	}
	i.done[n] = filled
	return filled
}

// text fills in a string. One that is a single block takes the input's type.
func (i interpolator) text(n *doc.Node) *doc.Node {
	if !strings.Contains(n.Text, "$[[") {
		return n
	}
	filled := &doc.Node{Kind: doc.String, Form: n.Form, Pos: n.Pos}
	var content strings.Builder
	for rest := n.Text; rest != ""; {
		before, after, _ := strings.Cut(rest, "$[[")
		block, after, isClosed := strings.Cut(after, "]]")
		if !isClosed {
			content.WriteString(rest)
			break
		}
		input := i.input(block)
		if input != nil && before+after == "" && rest == n.Text {
			return input
		}
		i.guesses[filled] = i.guesses[filled] || i.guesses[input]
		content.WriteString(before)
		if input.IsScalar() && content.Len()+len(input.Text) <= len(n.Text)+maxGrowth {
			content.WriteString(scalarText(input))
		} else {
			content.WriteString(job.Hole)
		}
		rest = after
	}
	filled.Text = content.String()
	return filled
}

// input returns the value of a block, or nil if it is not known. A variable in it is expanded later anyway.
func (i interpolator) input(block string) *doc.Node {
	access, function, _ := strings.Cut(block, "|")
	name, isInput := strings.CutPrefix(strings.TrimSpace(access), "inputs.")
	if function = strings.TrimSpace(function); !isInput || function != "" && function != "expand_vars" {
		return nil
	}
	return cmp.Or(i.given.Get(name), i.declarations.Get(name).Get("default"))
}
