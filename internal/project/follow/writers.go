package follow

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// toolDownload is the address of the latest download, which an archiver may read from a pipe.
const toolDownload = "downloaded"

var (
	editors   = names{"sed", "patch", "perl"}
	archivers = names{"tar", "unzip", "7z", "expand-archive"}
)

// writeFiles follows a program that copies, links, unpacks or edits files.
func writeFiles(c job.Command, name string) job.Outcome {
	if editors.has(name) {
		edit(c, name)
	} else {
		place(c, name)
	}
	return job.Outcome{Succeeds: job.Likely, Stdout: job.Unknown(c.At)}
}

// place follows a program that copies, links or unpacks files.
func place(c job.Command, name string) {
	sources, target := sourcesAndTarget(c, name)
	to := c.Abs(target).Text
	switch {
	case isToolkitHeader(to) && isHeaderFile(to):
		notePatch(c)
	case strings.HasPrefix(to, "/etc/profile.d") && len(sources) > 0 && !c.Files.Get(to).IsSet:
		c.WriteFile(target.With(path.Join("/etc/profile.d", baseName(sources[0].Text))), job.Unknown(c.At), false)
	case name == "ln" && len(sources) == 1 && strings.HasSuffix(to, "/cuda"):
		addToolkit(c.Process, job.FirstSet(versionInPath(sources[0]), job.Unknown(c.At)).Assuming(true), true)
	case len(sources) == 1 && sources[0].Text == "/usr/local/cuda/bin/nvcc" && c.Tools.Get(withNVCC).IsSet:
		// It is another name for the toolkit that is there.
	case len(sources) == 1 && baseName(to) == "nvcc":
		addToolkit(c.Process, job.FirstSet(versionInPath(sources[0]), job.Unknown(c.At)).Assuming(true), true)
	case len(sources) == 1 && programs().Compilers.has(baseName(to)):
		addLink(c, target, sources[0], name == "ln")
	case isToolchainFolder(path.Dir(to)) && textmatch.ContainsAny(baseName(to), "-gcc", "-g++"): // It is where gcc leads.
		doubt(c.Process, toolGCC)
	case isToolchainFolder(to) && mayHoldToolchain(sources):
		c.CannotRead(doing(c.At, "puts files where a toolchain may be"))
	case isToolchainFolder(to) && (archivers.has(name) || strings.Contains(to, "cuda")):
		doubt(c.Process, toolBare)
	}
}

// targetFlags lists the flags with which a program takes the folder that it writes to.
var targetFlags = map[string][]string{
	"tar": {"-C", "--directory"}, "unzip": {"-d"}, "expand-archive": {"-DestinationPath"},
	"cp": {"-t", "--target-directory"}, "mv": {"-t", "--target-directory"}, "ln": {"-t", "--target-directory"},
	"install": {"-t", "--target-directory"},
}

// sourcesAndTarget splits a command's operands into what it reads and where it writes.
func sourcesAndTarget(c job.Command, name string) (sources []job.Value, target job.Value) {
	for i := 1; i < len(c.Args); i++ {
		flag, value, hasValue := strings.Cut(c.Args[i].Text, "=")
		isTarget := slices.Contains(targetFlags[name], flag)
		switch {
		case isTarget && hasValue:
			target = c.Args[i].With(value)
		case isTarget && i+1 < len(c.Args):
			i++
			target = c.Args[i]
		case !strings.HasPrefix(flag, "-"):
			sources = append(sources, c.Args[i])
		}
	}
	if archivers.has(name) && c.Stdin.IsSet {
		sources = append(sources, job.FirstSet(c.Tools.Get(toolDownload), job.Unknown(c.At)))
	}
	switch {
	case target.IsSet:
		return sources, target
	case archivers.has(name) || len(sources) == 0:
		return sources, job.Text(".", c.At)
	case len(sources) == 1 && name == "ln":
		return sources, sources[0].With(path.Base(sources[0].Text))
	}
	return sources[:len(sources)-1], sources[len(sources)-1]
}

func isHeaderFile(file string) bool {
	return strings.HasSuffix(file, ".h") && !strings.Contains(file, "cudnn")
}

func isToolchainFolder(folder string) bool {
	return slices.Contains([]string{"/", "/usr", "/usr/bin", "/usr/local", "/usr/local/bin"}, folder) ||
		strings.HasPrefix(folder, "/usr/local/cuda") && !textmatch.ContainsAny(folder, "/include", "/lib")
}

// mayHoldToolchain reports whether what is copied or unpacked may be a compiler or a toolkit.
func mayHoldToolchain(sources []job.Value) bool {
	all := strings.ToLower(job.Join(" ", sources...).Text)
	return textmatch.ContainsAny(all, "cuda", "nvcc", "gcc", "g++", "clang", "llvm", "toolchain", job.Hole, "*")
}

func notePatch(c job.Command) {
	c.Tools.Set(toolPatched, job.Text("true", doing(c.At, "changes a file of the toolkit")))
}

// edit follows a program that changes files in a way that we do not compute.
func edit(c job.Command, name string) {
	here := job.Text(".", c.At)
	mentionsHeader := slices.ContainsFunc(c.Args, func(arg job.Value) bool { return isToolkitHeader(arg.Text) })
	isPatch := name == "patch" || name == "git"
	if mentionsHeader || isPatch && strings.Contains(job.Join(" ", c.Args...).Text+c.Abs(here).Text, "cuda") {
		notePatch(c)
	}
	if isPatch {
		doubtBuildFiles(c)
	}
	isInPlace := slices.ContainsFunc(c.Args, func(arg job.Value) bool {
		return strings.HasPrefix(arg.Text, "-") && strings.Contains(arg.Text, "i")
	})
	if name == "patch" || name == "perl" && isInPlace {
		for _, arg := range c.Args[1:] {
			doubtFile(c, arg)
		}
	}
}

// doubtBuildFiles makes a guess of the build files in the folder where a command works.
func doubtBuildFiles(c job.Command) {
	folder := job.Text(".", c.At)
	i := slices.IndexFunc(c.Args, func(arg job.Value) bool { return arg.Text == "-C" || arg.Text == "-d" })
	if i > 0 && i+1 < len(c.Args) {
		folder = c.Args[i+1]
	}
	for _, name := range programs().BuildFiles {
		doubtFile(c, folder.With(folder.Text+"/"+name))
	}
}

// doubtFile keeps a file's text as the best guess of what it now holds.
func doubtFile(c job.Command, name job.Value) {
	if text, _ := c.ReadFile(name); text.IsKnown() {
		c.WriteFile(name, text.Assuming(true), false)
	}
}

// runGit follows the commands of git that change the checked-out files.
func runGit(c job.Command) job.Outcome {
	switch {
	case hasWord(c, "apply", "am"):
		edit(c, "git")
	case hasWord(c, "checkout", "switch", "cherry-pick", "revert", "merge") && !hasWord(c, "-b", "-c", "--", "."):
		doubtBuildFiles(c)
	}
	return job.Outcome{Succeeds: job.Maybe, Stdout: job.Unknown(c.At)}
}

// runFind follows find, whose own command or the next one may edit what it finds.
func runFind(c job.Command) job.Outcome {
	if slices.ContainsFunc(c.Args, func(arg job.Value) bool { return isToolkitHeader(baseName(arg.Text)) }) {
		notePatch(c)
	}
	if hasWord(c, "-exec", "-execdir") && hasWord(c, editors...) {
		edit(c, "find")
		doubtBuildFiles(c)
	}
	return job.Outcome{Succeeds: job.Maybe, Stdout: job.Unknown(c.At)}
}

func hasWord(c job.Command, words ...string) bool {
	return slices.ContainsFunc(c.Args, func(arg job.Value) bool { return slices.Contains(words, arg.Text) })
}
