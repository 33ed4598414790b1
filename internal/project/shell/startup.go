package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// profiles lists the names of the files that a login shell or an interactive one reads first.
var profiles = []string{"profile", "bashrc", "bash.bashrc", ".profile", ".bash_profile", ".bash_login", ".bashrc"}

func isProfile(file string) bool {
	isPath := strings.HasPrefix(file, "/") || strings.HasPrefix(file, job.Hole)
	return isPath && (slices.Contains(profiles, path.Base(file)) || strings.HasPrefix(file, "/etc/profile.d"))
}

// startUp follows what a new shell reads before its script.
func (sh *shell) startUp(readsProfiles bool, at *job.Link) {
	// Which of the profiles count depends on the system's own, which we do not have.
	if readsProfiles && slices.ContainsFunc(slices.Concat(sh.Files.Names(), sh.Mounts.Names()), isProfile) {
		why := reworded(at, "starts a shell that reads a profile which the job changed")
		sh.CannotRead(why)
		sh.doubt(why)
	}
	file := sh.Env.Get("BASH_ENV")
	if file.Text == "" || sh.isStartingUp {
		return
	}
	sh.isStartingUp = true
	sh.probably(true, func() result { // Only bash reads it, and this may be another shell.
		return sh.sourceBuiltin(
			call{args: listOf([]job.Value{job.Text("source", at), file}), at: reworded(at, "reads BASH_ENV")},
		)
	})
	sh.isStartingUp = false
}

// alias gives up on a definition, since an alias is not expanded here and may stand for a compiler.
func (sh *shell) alias(c call) result {
	if slices.ContainsFunc(c.args.values(), func(v job.Value) bool { return strings.Contains(v.Text, "=") }) {
		sh.CannotRead(reworded(c.at, "defines an alias, which is not followed"))
	}
	return success
}

// trap gives up on a handler that ends the script with success, since no failure then stops the job.
func (sh *shell) trap(c call) result {
	if slices.ContainsFunc(c.args.values(), func(v job.Value) bool { return strings.Contains(v.Text, "exit 0") }) {
		sh.CannotRead(reworded(c.at, "sets a trap that may hide a failure"))
	}
	return success
}
