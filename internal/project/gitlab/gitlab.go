// Package gitlab reads the jobs of a GitLab CI file, and follows their scripts.
package gitlab

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

// keywords are the top-level keys that are not jobs.
var keywords = []string{
	"default", "include", "stages", "variables", "workflow", "image", "services", "cache",
	"before_script", "after_script", "spec",
}

// IsPipeline reports whether a YAML file is a GitLab CI file.
func IsPipeline(root *doc.Node) bool {
	return root.Get("stages") != nil || slices.ContainsFunc(root.Entries(), func(field doc.Field) bool {
		isJob := hasAnyKey(field.Value, "script", "extends", "parallel", "trigger")
		return isJob || field.Key == "include" && includesFiles(field.Value)
	})
}

// includesFiles tells GitLab's include from that of a matrix, which lists cells.
func includesFiles(include *doc.Node) bool {
	entries := include.Each()
	if len(entries) == 0 {
		return false
	}
	return entries[0].Is(doc.String) || hasAnyKey(entries[0], "local", "project", "template", "remote", "component")
}

func hasAnyKey(node *doc.Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return node.Get(key) != nil })
}

// Read reads every job of a CI file, of the local files that it includes, and of its local child pipelines.
func Read(r *declared.Reader, root *doc.Node) ([]declared.Job, error) {
	p := newPipeline(r.Repository)
	jobs, err := p.read(p.withDefaultInputs(root))
	switch {
	case err != nil:
		return nil, err
	case len(jobs) == 0 && p.includeError != nil:
		return nil, p.includeError
	case len(jobs) == 0:
		return nil, root.Pos.Errorf("the file has no jobs")
	}
	jobs[0].Notices = append(p.notices, jobs[0].Notices...)
	return jobs, nil
}

// pipeline is a CI file together with the files that it includes.
type pipeline struct {
	repository *job.Repository
	top        map[string]*doc.Node // the top-level keys of all the files
	included   map[string]bool
	extended   map[string]*doc.Node // A job's entry is nil while its parents are being read.
	resolved   map[*doc.Node]*doc.Node
	// unreadParents holds, for a job, a parent that no file which was read defines.
	unreadParents map[string]*job.Link
	// unreadInclude is the first include that was not read.
	unreadInclude *job.Link
	includeError  error
	notices       []declared.Notice
	// guesses are the values that rest on the default of a pipeline's input.
	guesses map[*doc.Node]bool
	// conditionalFiles are included under rules that only a run can decide.
	conditionalFiles map[string]bool
	// reported holds the names that a job may hand to later ones in a dotenv report.
	reported map[string]bool

	// These are for a child pipeline.
	prefix   string
	depth    int
	at       *job.Link
	upstream []doc.Field // the variables that the trigger hands on
}

func newPipeline(repository *job.Repository) *pipeline {
	return &pipeline{
		repository: repository, top: map[string]*doc.Node{}, included: map[string]bool{},
		extended: map[string]*doc.Node{}, resolved: map[*doc.Node]*doc.Node{}, unreadParents: map[string]*job.Link{},
		guesses: map[*doc.Node]bool{}, conditionalFiles: map[string]bool{}, reported: map[string]bool{},
	}
}

func (p *pipeline) read(file *doc.Node) ([]declared.Job, error) {
	fields := overlay(p.withIncludes(file, false)...).Entries()
	for _, field := range fields {
		p.top[field.Key] = field.Value
	}
	var jobs []declared.Job
	for _, field := range fields {
		if strings.HasPrefix(field.Key, ".") || slices.Contains(keywords, field.Key) || field.Value.Kind != doc.Map {
			continue
		}
		d, err := p.define(field)
		if err != nil {
			return nil, err
		}
		found := declared.Job{Name: d.name, Pos: field.Pos, Runs: d.runs, Follow: d.follow}
		found.Grids, err = parallelGrids(d.node.Get("parallel"))
		if err != nil {
			return nil, err
		}
		jobs = append(append(jobs, found), d.children()...)
	}
	return jobs, nil
}

// global returns a top-level key that is no job.
func (p *pipeline) global(key string) *doc.Node { return p.withReferences(p.top[key]) }

func (p *pipeline) notice(pos doc.Pos, text string) {
	p.notices = append(p.notices, declared.Notice{Pos: pos, Text: text})
}
