// Package github reads the jobs of a GitHub Actions workflow, and follows their steps.
package github

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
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
	triggers := root.Get("on")
	shared := &files{reader: r, templates: templates{}, github: eventContext(triggers)}
	w := shared.newWorkflow(root, defaultInputs(triggers).context(optional()))
	var jobs []declared.Job
	for _, field := range root.Get("jobs").Fields {
		found, err := w.declare(field)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found)
	}
	return jobs, nil
}

// files is what a workflow shares with those that it calls.
type files struct {
	reader    *declared.Reader
	templates templates
	github    table // what is known of the github context before a job starts
}

// workflow is one start of a workflow: the file that is checked, or one call of a reusable one.
type workflow struct {
	*files
	root   *doc.Node
	inputs value
	caller *workflow
	at     *job.Link // the call

	// These are by the job's id in lower case.
	jobs    map[string]doc.Field
	starts  map[string]start
	outputs map[string]value
}

func (f *files) newWorkflow(root *doc.Node, inputs value) *workflow {
	w := &workflow{
		files: f, root: root, inputs: inputs,
		jobs: map[string]doc.Field{}, starts: map[string]start{}, outputs: map[string]value{},
	}
	for _, field := range root.Get("jobs").Entries() {
		w.jobs[strings.ToLower(field.Key)] = field
	}
	return w
}

// declare returns a job's cells, and how to follow one.
func (w *workflow) declare(field doc.Field) (declared.Job, error) {
	if field.Value.Kind != doc.Map {
		return declared.Job{}, field.Pos.Errorf("the job %q must be a table, not %s", field.Key, field.Value.Kind)
	}
	matrix, err := w.readStrategy(field)
	if err != nil {
		return declared.Job{}, err
	}
	found, uses := matrix.job, field.Value.Get("uses")
	callee, err := w.loadWorkflow(uses)
	if err != nil {
		text := "the called workflow was not read: " + err.Error()
		found.Notices = append(found.Notices, declared.Notice{Pos: uses.Pos, Text: text})
	}
	if w.startOf(field).truth == job.No {
		found.Runs = func([]doc.Field) bool { return false }
	} else if callee != nil {
		found.Runs = func(row []doc.Field) bool { return w.callStartsAJob(field, callee, matrix.context(row)) }
	}
	found.Follow = func(row []doc.Field, run *job.Run) {
		run.Branch(matrix.exists(), func() { run.Main = w.follow(run, field, matrix.context(row)).main }, nil)
	}
	return found, nil
}

// jobScope returns what every expression of a job can see.
func (w *workflow) jobScope(field doc.Field) scope {
	return scope{templates: w.templates, contexts: table{
		"github": w.github.context(unknown()),
		"inputs": w.inputs,
		"needs":  w.needsContext(field),
		"vars":   optional(),
	}}
}

// result is what following a job leaves.
type result struct {
	main        job.Process // It has no machine if no job of a called workflow runs.
	isContainer bool
	outputs     value
}

// follow follows one cell of a job.
func (w *workflow) follow(run *job.Run, field doc.Field, matrix value) result {
	s := w.jobScope(field).with("matrix", matrix)
	var done result
	run.Tolerating(s.expand(field.Value.Get("continue-on-error")).truth != job.No, func() {
		if field.Value.Get("uses") != nil {
			done = w.followCall(run, field, s)
		} else {
			done = w.followSteps(run, field, s)
		}
	})
	return done
}

// localPath returns the path in a `uses` that names something of this repository.
func localPath(uses string) (file string, isLocal bool) {
	if strings.HasPrefix(uses, "./") || strings.HasPrefix(uses, "$/") {
		return uses[len("./"):], true
	}
	return "", false
}
