package docker

import (
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// contextFiles returns the context with what its .dockerignore leaves out made unknown.
func (r *request) contextFiles() place {
	context := placeOf(r.source, r.context)
	list := placeOf(r.source, job.Join("", r.dockerfilePath(), job.Text(".dockerignore", nil)))
	if !list.isFile() {
		list = context.join(".dockerignore")
	}
	dir, isOurs := context.inRepository()
	if !isOurs || !list.isFile() {
		return context
	}
	machine := *context.Machine
	machine.Mounts = context.Mounts.Clone()
	context.Machine = &machine
	text, _ := r.source.ReadFile(job.Text(list.path, nil))
	for _, line := range split(text, "\n") {
		pattern, isException := strings.CutPrefix(line.Text, "!")
		if isBlank(pattern) {
			continue
		}
		for _, file := range context.Repository.Glob(path.Join(dir, path.Clean("/"+pattern))) {
			mount := job.Unknown(r.at)
			if isException {
				mount = job.Text(file, nil)
			}
			if file != dir && context.Spend() {
				context.Mounts.Set(context.join(strings.TrimPrefix(file, dir+"/")).path, mount)
			}
		}
	}
	return context
}
