package github

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// value is the result of an expression, as far as the files tell it.
type value struct {
	// node is never nil. Its text may hold a job.Hole, and a string that is only one may be of any type.
	node    *doc.Node
	assumed bool
	// truth is what it counts as in a condition, which may be known where the value is not.
	truth job.Truth
	// members looks up the properties of a context.
	members func(name string) value
	// whenTrue is what an undecided "a && b" is if it holds, which is all that "a && b || c" needs of it.
	whenTrue *value
	// parsed is the part of a file that this text is the JSON of.
	parsed *doc.Node
	// isOptional marks an unknown value that is usually empty, so that a fallback after || is a good guess.
	isOptional bool
	// isFiltered marks the list that ".*" gives, whose properties are those of its items.
	isFiltered bool
}

func valueOf(node *doc.Node, assumed bool) value {
	v := value{node: node, assumed: assumed}
	switch {
	case strings.Trim(node.Text, job.Hole) == "" && node.Text != "":
		v.truth = job.Maybe
	case node.Kind == doc.String:
		v.truth = surely(node.Text != "", assumed)
	case node.Kind == doc.Number:
		v.truth = surely(node.Float() != 0, assumed)
	default:
		v.truth = surely(node.Kind == doc.Map || node.Kind == doc.List || node.Coerced() == "true", assumed)
	}
	return v
}

// surely returns the truth of a test whose operands are known, and may be assumed.
func surely(holds, assumed bool) job.Truth { return job.Is(holds, job.Value{Assumed: assumed}) }

func text(content string) value { return fromJob(job.Text(content, nil)) }

func fromJob(v job.Value) value { return valueOf(&doc.Node{Kind: doc.String, Text: v.Text}, v.Assumed) }

func unknown() value { return text(job.Hole) }

func optional() value {
	v := unknown()
	v.isOptional = true
	return v
}

func boolean(truth job.Truth) value {
	if truth == job.Maybe {
		return valueOf(&doc.Node{Kind: doc.Bool, Text: job.Hole}, false)
	}
	return valueOf(&doc.Node{Kind: doc.Bool, Text: strconv.FormatBool(truth > job.Maybe)}, !truth.IsCertain())
}

// object returns a context whose properties are looked up when they are asked for.
func object(members func(name string) value) value {
	v := unknown()
	v.truth, v.members = job.Yes, members
	return v
}

// table holds inputs or outputs by their lower-case names.
type table map[string]value

// context returns the table as an object, in which any other name has the given value.
func (t table) context(missing value) value {
	return object(func(name string) value {
		if v, ok := t[strings.ToLower(name)]; ok {
			return v
		}
		return missing
	})
}

func (v value) isKnown() bool { return !strings.Contains(v.node.Text, job.Hole) }

func holdsHole(n *doc.Node) bool {
	return strings.Contains(n.Text, job.Hole) || slices.ContainsFunc(n.Items, holdsHole) ||
		slices.ContainsFunc(n.Fields, func(f doc.Field) bool { return holdsHole(f.Value) })
}

func (v value) assuming(isGuess bool) value {
	if isGuess {
		v.assumed, v.truth = true, v.truth.And(job.Likely).Or(job.Unlikely)
	}
	return v
}

// String returns the text that a step gets. GitHub refuses to make text of a list or a table.
func (v value) String() string {
	if v.node.Kind == doc.List || v.node.Kind == doc.Map {
		return job.Hole
	}
	return v.node.Coerced()
}

// asText converts the value to a string.
func (v value) asText() value {
	if v.node.Kind == doc.String {
		return v
	}
	return text(v.String()).assuming(v.assumed)
}

// at returns the value as the other readers take it.
func (v value) at(link *job.Link) job.Value { return job.Text(v.String(), link).Assuming(v.assumed) }

// either returns the value that is yes where the condition holds, and no where it does not.
func either(condition job.Truth, yes, no value) value {
	switch {
	case condition == job.Yes:
		return yes
	case condition == job.No:
		return no
	case isSameText(yes.node, no.node):
		return yes.assuming(no.assumed)
	case condition == job.Likely:
		return yes.assuming(true)
	case condition == job.Unlikely:
		return no.assuming(true)
	case yes.node.Kind == doc.Bool && no.node.Kind == doc.Bool:
		return boolean(job.Maybe)
	}
	return unknown()
}

// isSameText is false for two wholly unknown values, which may be anything.
func isSameText(a, b *doc.Node) bool {
	return a.IsScalar() && a.Kind == b.Kind && a.Text == b.Text && a.Text != job.Hole
}

// placed returns a copy of a tree, in which each node that has no position stands at pos.
func placed(n *doc.Node, pos doc.Pos) *doc.Node {
	if n.Pos.File != "" {
		return n
	}
	moved := &doc.Node{Kind: n.Kind, Text: n.Text, Pos: pos}
	for _, item := range n.Items {
		moved.Items = append(moved.Items, placed(item, pos))
	}
	for _, field := range n.Fields {
		moved.Fields = append(moved.Fields, doc.Field{Key: field.Key, Pos: pos, Value: placed(field.Value, pos)})
	}
	return moved
}
