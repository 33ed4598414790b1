package gitlab

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

// maxChildDepth is GitLab's own limit on child pipelines that start others.
const maxChildDepth = 2

// startsLocalChild reports whether a job triggers a child pipeline that is read.
func (d *definition) startsLocalChild() bool {
	includes := flatten(d.node.Get("trigger").Get("include"))
	isLocal := func(include *doc.Node) bool { return localName(include) != "" }
	return d.depth < maxChildDepth && slices.ContainsFunc(includes, isLocal)
}

// children returns the jobs of the child pipeline that a job triggers, each named TRIGGER:JOB.
func (d *definition) children() []declared.Job {
	if !d.startsLocalChild() || !d.runs(nil) {
		return nil
	}
	include := d.node.Get("trigger").Get("include")
	child := newPipeline(d.repository)
	child.prefix, child.depth, child.guesses = d.name+":", d.depth+1, d.guesses
	child.at, child.upstream = d.at.Then(include.Pos, "starts a child pipeline"), d.forwarded()
	jobs, err := child.read(&doc.Node{Kind: doc.Map, Fields: []doc.Field{{Key: "include", Value: include}}})
	d.notices = append(d.notices, child.notices...)
	if err != nil {
		d.notice(include.Pos, "the child pipeline was not read: "+err.Error())
	}
	return jobs
}

// forwarded returns the variables that a trigger job hands to its child pipeline, where they outrank all others.
// Those that differ between the job's cells or rules are unknown.
func (d *definition) forwarded() []doc.Field {
	if isFalse(d.node.Get("trigger").Get("forward").Get("yaml_variables")) {
		return nil
	}
	v := d.variablesOf(nil)
	for _, product := range flatten(d.node.Get("parallel").Get("matrix")) {
		for _, axis := range product.Fields {
			v.written.Set(axis.Key, job.Unknown(d.at.Then(axis.Pos, "sets "+axis.Key)))
		}
	}
	var fields []doc.Field
	for _, name := range v.written.Names() {
		value := v.get(name)
		node := &doc.Node{Kind: doc.String, Text: strings.ReplaceAll(value.Text, "$", "$$"), Pos: value.At.Pos}
		d.guesses[node] = value.Assumed || d.isGuess || d.unreadParent != nil
		fields = append(fields, doc.Field{Key: name, Pos: node.Pos, Value: node})
	}
	return fields
}
