package conda

import (
	"cmp"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// Action follows a GitHub action that sets conda or pixi up, and reports whether it is one.
func Action(p job.Process, uses string, inputs map[string]job.Value, at *job.Link) (handled bool) {
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	file := inputs["environment-file"]
	var w wanted
	switch name {
	case "conda-incubator/setup-miniconda", "goanpeca/setup-miniconda":
		w.readInputs(p, file, inputs, at)
		w.setUp(p, firstGiven(inputs["activate-environment"], w.name, job.Text("test", at)), at)
	case "mamba-org/provision-with-micromamba", "mamba-org/setup-micromamba":
		if strings.HasSuffix(name, "provision-with-micromamba") {
			file = cmp.Or(file, job.Text("environment.yml", at))
		}
		w.readInputs(p, file, inputs, at)
		extra := parseOptions(words(inputs["create-args"]))
		w.specs, w.channels = append(w.specs, extra.operands...), append(w.channels, extra.given["channel"]...)
		for _, more := range extra.given["file"] {
			w.read(p, more, at)
		}
		w.setUp(p, firstGiven(inputs["environment-name"], extra.last("name"), w.name, job.Text(baseName, at)), at)
	case "s-weigand/setup-conda":
		w.readInputs(p, job.Value{}, inputs, at)
		w.setUp(p, job.Text(baseName, at), at)
	case "prefix-dev/setup-pixi":
		setupPixi(p, inputs, at)
	default:
		return false
	}
	return true
}

func firstGiven(candidates ...job.Value) job.Value {
	for _, candidate := range candidates {
		if candidate.Text != "" {
			return candidate
		}
	}
	return job.Value{}
}

func (w *wanted) readInputs(p job.Process, file job.Value, inputs map[string]job.Value, at *job.Link) {
	if file.Text != "" && file.Text != "false" {
		w.read(p, file, at)
	}
	if python := inputs["python-version"]; python.Text != "" && python.Text != "default" {
		w.specs = append(w.specs, python.With("python="+python.Text))
	}
	for line := range strings.Lines(inputs["extra-specs"].Text) {
		if strings.TrimSpace(line) != "" {
			w.specs = append(w.specs, inputs["extra-specs"].With(line))
		}
	}
	w.channels = append(w.channels, inputs["channels"], inputs["conda-channels"])
}
