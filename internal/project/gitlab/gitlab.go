// Package gitlab reads the jobs of a GitLab CI file.
package gitlab

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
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

// Read reads every job of a CI file and of the local files that it includes.
func Read(r *declared.Reader, root *doc.Node) ([]declared.Job, error) {
	p := pipeline{Reader: r, resolved: map[string]*doc.Node{}}
	var err error
	p.root, err = p.withIncludes(root)
	if err != nil {
		return nil, err
	}
	var jobs []declared.Job
	for _, field := range p.root.Fields {
		if strings.HasPrefix(field.Key, ".") || slices.Contains(keywords, field.Key) || field.Value.Kind != doc.Map {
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

// pipeline is a CI file together with the files that it includes.
type pipeline struct {
	*declared.Reader
	root     *doc.Node
	included []string
	resolved map[string]*doc.Node // A job's entry is nil while its parents are being read.
	notices  []declared.Notice
}
