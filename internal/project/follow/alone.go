package follow

import (
	"path"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/conda"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/docker"
	"github.com/envprobe/envprobe/internal/project/job"
)

// Dockerfile returns the job that builds a Dockerfile of the repository with its default arguments.
func Dockerfile(file, shownAs string) declared.Job {
	return alone(file, shownAs, func(p job.Process, file string, at *job.Link) {
		docker.File(p, file, at)
		// No stage was built, so we cannot say that it compiles nothing.
		if p.Main.Machine == p.Machine && len(p.Unread) > 0 {
			p.Effects.Compile(p, &job.Compilation{At: p.Unread[0], CXX: job.Unknown(p.Unread[0])})
		}
	})
}

// Environment returns the job that installs a conda environment, and builds with the tools in it.
func Environment(file, shownAs string) declared.Job {
	return alone(file, shownAs, func(p job.Process, file string, at *job.Link) {
		conda.File(p, file, at)
		// Here the environment's gcc is certainly the one that is meant.
		if gcc := p.Tools.Get(toolGCC); gcc.IsSet && p.Tools.Doubted() == nil {
			p.Tools.Set(toolGCC, job.Text(gcc.Text, gcc.At))
		}
		hasNVCC := p.Tools.Get(withNVCC).IsSet
		if hasNVCC || p.Tools.Get(toolGCC).IsSet {
			p.Effects.Compile(p, &job.Compilation{At: at, IsBuilt: true, CUDA: job.Is(hasNVCC)})
		}
	})
}

func alone(file, shownAs string, follow func(p job.Process, file string, at *job.Link)) declared.Job {
	pos := doc.Pos{File: shownAs, Line: 1}
	return declared.Job{
		Name: path.Base(file), Pos: pos, Grids: []*grid.Grid{grid.Single()},
		Follow: func(_ []doc.Field, run *job.Run) {
			p := run.NewProcess(job.Linux)
			p.CPU = job.Text("x86_64", nil).Assuming(true)
			p.Env.Set("PATH", job.Text(systemPath, nil))
			p.Env.Set("PWD", job.Text("/repository", nil))
			p.Mounts.Set("/repository", job.Text(".", nil))
			run.Main = p
			follow(p, file, &job.Link{What: "the file"})
		},
	}
}
