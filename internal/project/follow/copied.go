package follow

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// hasBuildFiles reports whether the CI file comes with its project. Otherwise it may have been copied out of it.
func (f *follower) hasBuildFiles() bool {
	found, _ := job.Remember(f.Repository, "has build files", "", func() (bool, error) {
		files := programs().BuildFiles
		// Only a checkout is searched further down, since any other folder may hold unrelated projects.
		isCheckout := f.Repository.IsDir(".github") || f.Repository.IsDir(".git") || f.Repository.IsFile(".gitlab-ci.yml")
		return slices.ContainsFunc(files, f.Repository.IsFile) ||
			isCheckout && len(f.Repository.Glob("{*,*/*}/{"+strings.Join(files, ",")+"}")) > 0, nil
	})
	return found
}

// withoutProject follows a CI file that comes with no build file. The project's scripts are then missing too,
// and are taken to build with what the CI file sets.
type withoutProject struct {
	*follower
	hasDownloaded bool
	latest        []job.Value // the words of the latest program
}

// Program implements job.Effects.
func (w *withoutProject) Program(c job.Command) job.Outcome {
	program := c.Args[0]
	w.latest = c.Args
	name := baseName(program.Text)
	w.hasDownloaded = w.hasDownloaded || programs().Downloaders.has(name) || name == "git"
	isScript := strings.Contains(program.Text, "/") || slices.Contains([]string{".sh", ".ps1", ".bat"}, path.Ext(name))
	file, isInside := c.InRepository(program)
	if !isScript || !isInside || w.hasDownloaded || w.Repository.IsFile(file) || c.Files.Get(c.Abs(program).Text).IsSet {
		return w.follower.Program(c)
	}
	w.Note(doing(c.At, "runs "+file+", which is not there"))
	return job.Done(c.At)
}

// Compile implements job.Effects. A reader doubts what a build file that it lacks might override.
// Here the command and its variables are all there is to go by, so they are as certain as they were given.
func (w *withoutProject) Compile(p job.Process, c *job.Compilation) {
	isOpen := slices.ContainsFunc(w.latest, func(word job.Value) bool { return !word.IsCertain() })
	if !c.IsUnread || c.IsForeign || isOpen {
		w.follower.Compile(p, c)
		return
	}
	given := *c
	for variable, v := range map[string]*job.Value{
		"CXX": &given.CXX, "CXXFLAGS": &given.CXXFlags, "CUDACXX": &given.CUDACompiler, "CUDAHOSTCXX": &given.CUDAHost,
		"CUDAARCHS": &given.Arch, "CUDAFLAGS": &given.CUDAFlags,
	} {
		if fromEnv := p.Env.Get(variable); fromEnv.IsSet && (v.Text == "" || v.Text == fromEnv.Text) {
			*v = fromEnv
		} else {
			v.Assumed = false
		}
	}
	given.Std.Assumed, given.CUDAStd.Assumed = false, false
	w.follower.Compile(p, &given)
}
