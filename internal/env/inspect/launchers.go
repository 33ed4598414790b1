package inspect

import (
	"path"
	"slices"
)

var launchers = []string{"ccache", "sccache", "distcc", "icecc", "buildcache", "env"}

func isLauncherName(word string) bool { return slices.Contains(launchers, path.Base(word)) }

// isLauncherArgument recognises what stands between env and the compiler, such as NAME=value.
func isLauncherArgument(word string) bool { return compiled(`^(-|\w+=)`).MatchString(word) }

// behindLauncher follows a link to ccache to the compiler of the same name that ccache would call.
func (in *inspector) behindLauncher(found string) string {
	if found == "" || !in.isLauncher(found) {
		return found
	}
	for _, dir := range in.Dirs(in.Env["CCACHE_PATH"] + ":" + in.Env["PATH"]) {
		if next := path.Join(dir, path.Base(found)); in.IsProgram(next) && !in.isLauncher(next) {
			return next
		}
	}
	return ""
}

func (in *inspector) isLauncher(file string) bool { return isLauncherName(in.resolved(file)) }
