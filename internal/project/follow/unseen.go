package follow

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// isLaunch reports whether a command is ccache or its like in front of a compiler.
func isLaunch(c job.Command, name string) bool {
	return name != "env" && slices.Contains(launchers, name) && len(c.Args) > 1 &&
		programs().Compilers.has(baseName(c.Args[1].Text))
}

// noteUnseen casts doubt for the known programs that work on files whose names or contents we do not have.
func noteUnseen(c job.Command, name string) {
	has := func(matches func(word string) bool) bool {
		return slices.ContainsFunc(c.Args[1:], func(arg job.Value) bool { return matches(arg.Text) })
	}
	isPattern := func(word string) bool { return textmatch.ContainsAny(word, "*.deb", "*.rpm") }
	isUnknown := func(word string) bool { return word == job.Hole }
	isInPlace := func(word string) bool { return strings.HasPrefix(word, "-i") }
	switch {
	case name == "dpkg" || name == "rpm" || programs().PackageManagers.has(name):
		if has(isPattern) || has(isUnknown) {
			doubt(c.Process, toolBare)
		}
	case name == "sed" && has(isInPlace) && isUnknown(c.Args[len(c.Args)-1].Text):
		doubtBuildFiles(c)
	}
}
