package docker

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// Action follows a GitHub action that builds or runs an image, and reports whether it is one.
func Action(p job.Process, uses string, inputs map[string]job.Value, at *job.Link) (handled bool) {
	if name, ok := strings.CutPrefix(uses, "docker://"); ok {
		imageStep(p, job.Text(name, at), inputs, at)
		return true
	}
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	switch name {
	case "docker/build-push-action":
		buildPush(p, inputs, at)
	case "redhat-actions/buildah-build":
		buildahBuild(p, inputs, at)
	case "addnab/docker-run-action":
		runAction(p, inputs, at)
	default:
		return false
	}
	return true
}

func actionRequest(p job.Process, inputs map[string]job.Value, at *job.Link) *request {
	r := newRequest(p, at)
	if context := inputs["context"]; context.Text != "" {
		r.context = context
	}
	if platforms := split(inputs["platforms"], ",\n"); len(platforms) > 0 {
		r.platforms = platforms
	}
	for _, setting := range split(inputs["build-args"], "\n") {
		if unquoted, ok := strings.CutPrefix(setting.Text, `"`); ok { // Each line is a field of CSV.
			setting = setting.With(strings.TrimSuffix(unquoted, `"`))
		}
		assign(r.args, p, setting, at)
	}
	if inputs["build-args"].Assumed {
		r.args.Doubt(at.Within("has build arguments that are a guess"))
	}
	return r
}

func buildPush(p job.Process, inputs map[string]job.Value, at *job.Link) {
	r := actionRequest(p, inputs, at)
	r.file, r.target, r.tags = inputs["file"], inputs["target"], split(inputs["tags"], ",\n")
	for _, setting := range split(inputs["build-contexts"], "\n") {
		r.addContext(setting)
	}
	// Without a context the builder fetches the repository itself, and needs no checkout.
	dir, isDefault := strings.CutPrefix(inputs["context"].Text, "{{defaultContext}}")
	if isDefault || dir == "" {
		r.source = checkout(p)
		r.context = r.context.With(path.Join(checkoutDir, strings.TrimPrefix(dir, ":")))
		r.source.Env.Set("PWD", r.context)
	}
	if call := inputs["call"].Text; call == "" || call == "build" {
		r.follow()
	}
}

func buildahBuild(p job.Process, inputs map[string]job.Value, at *job.Link) {
	r := actionRequest(p, inputs, at)
	files := split(cmp.Or(inputs["containerfiles"], inputs["dockerfiles"]), "\n")
	if len(files) == 0 { // It only adds files to a base image.
		return
	}
	r.file, r.isGuess = files[0], len(files) > 1
	if platforms := split(cmp.Or(inputs["platform"], inputs["archs"], inputs["arch"]), ","); len(platforms) > 0 {
		r.platforms = platforms
	}
	extra := buildSyntax.parse(shellWords(inputs["extra-args"]))
	r.target, r.isGuess = extra.last("target"), r.isGuess || extra.isGuess || len(extra.operands) > 0
	for _, setting := range extra.all("build-arg") {
		assign(r.args, p, setting, at)
	}
	for _, tag := range split(cmp.Or(inputs["tags"], job.Text("latest", at)), " \n") {
		if !strings.Contains(tag.Text, ":") {
			tag = job.Join(":", inputs["image"], tag)
		}
		r.tags = append(r.tags, tag)
	}
	r.follow()
}

// shellWords splits a line and removes its quotes. Variables stay as they are.
func shellWords(line job.Value) (words []job.Value) {
	for _, word := range splitWords(line.Text, '\\') {
		var text strings.Builder
		quotes := quoting{escape: '\\'}
		for i := range len(word) {
			before := quotes
			quotes.isBare(word[i])
			if quotes.quote == before.quote && !quotes.isEscaped {
				text.WriteByte(word[i])
			}
		}
		words = append(words, line.With(text.String()))
	}
	return words
}

// runAction follows an action that joins the lines of its script with semicolons, and gives them to a shell.
func runAction(p job.Process, inputs map[string]job.Value, at *job.Link) {
	o := runSyntax.parse(append(shellWords(inputs["options"]), job.Text("--", at), inputs["image"]))
	o.isGuess = o.isGuess || len(o.operands) != 1 || strings.Contains(inputs["options"].Text, "$")
	// Some releases of the action turn line breaks into semicolons. A script that works there works with the breaks too.
	script := inputs["run"]
	o.given = append(o.given, job.Setting{Name: "entrypoint", Value: cmp.Or(inputs["shell"], job.Text("sh", at))})
	o.operands = []job.Value{inputs["image"], job.Text("-c", at), script}
	runCommand(job.Command{Process: p, At: at}, o)
}

// imageStep follows "uses: docker://image". The runner mounts the workspace and hands on the job's variables.
func imageStep(p job.Process, name job.Value, inputs map[string]job.Value, at *job.Link) {
	workspace := job.Text("/github/workspace", at)
	container := pull(p, name, job.Value{}, at)
	container.bind(p, p.Abs(p.Env.Get("GITHUB_WORKSPACE")), workspace, at)
	for _, variable := range p.Env.Names() {
		if variable != "PATH" && variable != "HOME" { // The runner's own variables stay outside, and look the same.
			container.Env.Set(variable, p.Env.Get(variable).Assuming(true))
		}
	}
	for _, input := range slices.Sorted(maps.Keys(inputs)) {
		container.Env.Set("INPUT_"+strings.ToUpper(input), inputs[input])
	}
	container.Env.Set("GITHUB_WORKSPACE", workspace)
	container.Env.Set("PWD", workspace)
	o := options{operands: append([]job.Value{name}, shellWords(inputs["args"])...)}
	o.given = []job.Setting{{Name: "entrypoint", Value: inputs["entrypoint"]}}
	start(job.Command{Process: p, At: at}, container, o, at)
}
