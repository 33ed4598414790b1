// Package github reads the jobs of a GitHub Actions workflow.
package github

import (
	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

// IsWorkflow reports whether a YAML file is a GitHub workflow.
func IsWorkflow(root *doc.Node) bool {
	jobs := root.Get("jobs")
	hasJobs := jobs != nil && jobs.Get("script") == nil // In GitLab, "jobs" may be the name of one job.
	return hasJobs || root.Get("on") != nil && root.Get("stages") == nil
}

// Read reads every job of a workflow.
func Read(r *declared.Reader, root *doc.Node) ([]declared.Job, error) {
	if len(root.Get("jobs").Entries()) == 0 {
		return nil, root.Pos.Errorf("the workflow has no jobs")
	}
	w := workflow{reader: r, root: root, parsed: map[string]actionlint.ExprNode{}}
	var jobs []declared.Job
	for _, field := range root.Get("jobs").Fields {
		job, err := w.job(field)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// workflow is what the jobs of one file share.
type workflow struct {
	reader *declared.Reader
	root   *doc.Node
	parsed map[string]actionlint.ExprNode
}

func (w workflow) job(field doc.Field) (declared.Job, error) {
	job := declared.Job{Name: field.Key, Pos: field.Pos}
	if field.Value.Kind != doc.Map {
		return job, field.Pos.Errorf("the job %q must be a table, not %s", field.Key, field.Value.Kind)
	}
	matrix := strategy{job: &job, scope: &scope{parsed: w.parsed}}
	if err := matrix.read(field.Value.Get("strategy")); err != nil {
		return job, err
	}
	uses := field.Value.Get("uses")
	callee, err := calledWorkflow(w.reader, field.Value)
	if err != nil {
		text := "the called workflow was not read: " + err.Error()
		job.Notices = append(job.Notices, declared.Notice{Pos: uses.Pos, Text: text})
	}
	settings := w.reader.SettingsFor(job.Name)
	job.Facts = func(row []doc.Field) (toolchains.Facts, bool) {
		s := &scope{parsed: w.parsed, contexts: map[string]*doc.Node{"matrix": {Kind: doc.Map, Fields: row}}}
		if runs, _ := s.holds(field.Value.Get("if")); !runs && len(row) > 0 {
			return nil, false
		}
		found := w.reader.NewCollector()
		found.ReadAxes(row, settings, declared.HandWritten)
		if uses == nil {
			s.readJob(found, w.root, field)
		} else {
			found = s.readCall(found, field.Value, callee, 0)
		}
		if found == nil {
			return nil, false
		}
		if matrix.mayBeExcluded {
			found.Doubt()
		}
		found.ApplySettings(settings)
		return found.Facts(), true
	}
	return job, nil
}
