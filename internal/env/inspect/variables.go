package inspect

import (
	"context"
	"path"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var variablesProbe = probe{
	keys: []toolchains.Key{
		toolchains.Arch, "variable.CC", "variable.CXX", "variable.CUDACXX", "variable.CUDAHOSTCXX",
		"variable.CUDAARCHS", "variable.NVCC_CCBIN", "variable.CUDA_HOME", "variable.CUDA_PATH",
	},
	depth: Toolchains,
	find:  (*inspector).variables,
}

// variables finds the build's variables that name nothing, and the GPU targets that they ask for.
func (in *inspector) variables(context.Context) facts {
	found := facts{}
	if targets := in.Env["CUDAARCHS"]; areTargets(targets) {
		found[toolchains.Arch] = snapshot.Found(targets, "$CUDAARCHS")
	} else if targets := in.Env["TORCH_CUDA_ARCH_LIST"]; areTargets(targets) {
		arch := snapshot.Found(targets, "$TORCH_CUDA_ARCH_LIST")
		arch.Details = map[string]string{"only_for": "PyTorch"}
		found[toolchains.Arch] = arch
	}
	if in.Run == nil {
		return found // An image's index leaves out most files, so a missing one proves nothing.
	}
	for variable, named := range in.brokenVariables() {
		found[toolchains.Key("variable."+variable)] = snapshot.Missing(variable + " names " + named)
	}
	return found
}

// brokenVariables says, for each variable that a build could not use, what it names.
func (in *inspector) brokenVariables() map[string]string {
	broken := map[string]string{}
	for _, variable := range []string{"CC", "CXX", "CUDACXX", "CUDAHOSTCXX"} {
		if name := in.missingProgram(variable); name != "" {
			broken[variable] = name + ", which is no program here"
		}
	}
	if targets := in.Env["CUDAARCHS"]; targets != "" && !compiled(cmakeTargets).MatchString(targets) {
		broken["CUDAARCHS"] = targets + `, which CMake does not take; write it like "75;90"`
	}
	// NVCC_CCBIN may also be the folder that holds the compiler.
	if name := in.Env["NVCC_CCBIN"]; name != "" && !in.Exists(name) && in.onPath(name) == "" {
		broken["NVCC_CCBIN"] = name + ", which is no program here"
	}
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH"} {
		switch home := in.Env[variable]; {
		case home == "":
		case !in.Exists(home):
			broken[variable] = home + ", which does not exist"
		case !in.IsProgram(path.Join(in.Abs(home), "bin/nvcc")) && in.pickedNVCC().path != "":
			broken[variable] = home + ", which has no bin/nvcc"
		}
	}
	return broken
}

// cmakeTargets is what CMAKE_CUDA_ARCHITECTURES may hold.
const cmakeTargets = `^(?:(?i:off|false|no)|native|all|all-major|(?:\d+[af]?(?:-real|-virtual)?(?:;|$))+)$`

func areTargets(text string) bool {
	value, err := toolchains.Builtin().Read(toolchains.Arch, text)
	return err == nil && value.Text != ""
}

// missingProgram returns the launcher or the compiler in a variable that is not installed, or "".
func (in *inspector) missingProgram(variable string) string {
	if in.IsProgram(in.Env[variable]) { // It is a path with a space.
		return ""
	}
	for _, word := range words(in.Env[variable]) {
		switch {
		case isLauncherArgument(word):
		case strings.ContainsAny(word, "$`~"):
			return "" // Only the shell that make starts can tell what this is.
		case strings.Contains(variable, "HOST") && len(in.List(word)) > 0:
			return "" // nvcc also takes the folder that holds its host compiler.
		case in.onPath(word) == "":
			return word
		case !isLauncherName(word):
			return ""
		}
	}
	return ""
}
