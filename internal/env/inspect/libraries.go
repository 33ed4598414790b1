package inspect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

func (in *inspector) cmake(ctx context.Context) {
	file := in.onPath("cmake")
	fact := snapshot.Missing("no cmake on PATH")
	if file != "" && in.Run == nil {
		prefix := path.Dir(path.Dir(in.resolved(file)))
		version := in.condaPackage(prefix, "cmake")
		if prefix == "/usr" {
			version = upstream(in.packages()["cmake"])
		}
		version = cmp.Or(version, capture(`cmake-([\d.]+\d)$`, strings.Join(in.Glob(prefix, "share/cmake-[0-9]*"), " ")))
		fact = versionFact(version, file, nil)
	} else if file != "" {
		output, err := in.ask(ctx, "", file, "--version")
		fact = versionFact(capture(`version (\d[\d.]*\d)`, output.Stdout), "cmake --version", err)
	}
	in.record(facts{toolchains.CMake: fact})
}

func versionFact(version, from string, err error) snapshot.Fact {
	if err != nil {
		return snapshot.Unseen(err.Error())
	}
	if version == "" {
		return snapshot.Unseen(from + " shows no version")
	}
	return snapshot.Found(version, from)
}

func (in *inspector) pythonPath() string {
	for _, dir := range in.Dirs(in.Env["PATH"]) {
		if file := cmp.Or(in.Find("python3", dir), in.Find("python", dir)); file != "" {
			return file
		}
	}
	return ""
}

// siteDirs finds an interpreter's packages by the usual layouts, without running it.
func (in *inspector) siteDirs(python string) []string {
	dirs := in.Dirs(in.Env["PYTHONPATH"])
	if python == "" {
		return dirs
	}
	version := cmp.Or(capture(`python(3\.\d+t?)$`, in.resolved(python)), "3.*")
	if venv := path.Dir(path.Dir(python)); in.Exists(path.Join(venv, "pyvenv.cfg")) {
		return append(dirs, in.Glob(venv, "lib/python"+version+"/site-packages")...)
	}
	prefix := path.Dir(path.Dir(in.resolved(python)))
	return slices.Concat(dirs, in.Glob(prefix, "local/lib*/python"+version+"/*-packages"),
		in.Glob(prefix, "lib*/python"+version+"/*-packages"), in.Glob(prefix, "lib/python3/dist-packages"))
}

// pythonProbe imports nothing, so it takes milliseconds and runs none of the project's code.
const pythonProbe = `import sys
print("Python %d.%d.%d" % sys.version_info[:3] + "t" * ("t" in getattr(sys, "abiflags", "")))
print("\n".join(p for p in sys.path if p))`

func (in *inspector) python(ctx context.Context) (fact snapshot.Fact, sites []string) {
	file := in.pythonPath()
	switch {
	case file == "":
		fact = snapshot.Missing("no python3 or python on PATH")
	case in.Run == nil:
		short := capture(`python(\d\.\d+t?)$`, in.resolved(file))
		header := in.Text(path.Join(path.Dir(in.resolved(file)), "../include/python"+short+"/patchlevel.h"))
		fact = versionFact(cmp.Or(capture(`PY_VERSION\s+"([\d.]+)`, header), upstream(in.packages()["python"+short]), short), file, nil)
		if strings.HasSuffix(short, "t") && !strings.HasSuffix(fact.Value, "t") {
			fact.Value += "t"
		}
	default:
		output, err := in.ask(ctx, "", file, "-c", pythonProbe)
		fact = versionFact(capture(`^Python (\d[\d.]*t?)`, output.Stdout), path.Base(file), err)
		sites = slices.DeleteFunc(strings.Split(output.Stdout, "\n"), func(line string) bool { return !path.IsAbs(line) })
	}
	if len(sites) == 0 {
		sites = in.siteDirs(file)
	}
	return fact, sites
}

func (in *inspector) libraries(ctx context.Context) {
	python, sites := in.python(ctx)
	var includes []string
	for _, prefix := range []string{in.Env["CUDNN_ROOT"], in.Env["NCCL_ROOT"], in.Env["CONDA_PREFIX"], path.Dir(path.Dir(in.resolved(cmp.Or(in.pickedNVCC().path, "/usr/bin/nvcc"))))} {
		if prefix != "" && prefix != "/usr" {
			includes = append(includes, path.Join(prefix, "include"))
		}
	}
	for _, site := range sites {
		includes = append(includes, in.Glob(site, "nvidia/*/include")...)
	}
	includes = append(includes, "/usr/local/include", "/usr/include", "/usr/include/"+in.cpu().Value+"-linux-gnu")
	found := facts{
		toolchains.Python: python, toolchains.Torch: in.torch(sites),
		toolchains.CuDNN: in.headerVersion(includes, []string{"cudnn_version.h", "cudnn.h"}, "CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"),
		toolchains.NCCL:  in.headerVersion(includes, []string{"nccl.h"}, "NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"),
	}
	if python.State == snapshot.CouldNotLook && found[toolchains.Torch].State == snapshot.Absent {
		found[toolchains.Torch] = python
	}
	in.record(found)
}

func (in *inspector) headerVersion(dirs, headers []string, names ...string) snapshot.Fact {
	for _, dir := range dirs {
		for _, header := range headers {
			if version := macros.Parse(in.Text(path.Join(dir, header))).Version(names...); version != "" {
				return snapshot.Found(version, path.Join(dir, header))
			}
		}
	}
	return snapshot.Missing("no " + headers[0] + " in the usual places")
}

// torch reads the package's files, because importing it takes seconds.
func (in *inspector) torch(sites []string) snapshot.Fact {
	for _, site := range sites {
		file := path.Join(site, "torch/version.py")
		text := in.Text(file)
		version := capture(`__version__\s*=\s*['"]([^'"]+)`, text)
		if version == "" {
			continue
		}
		fact := snapshot.Found(version, file)
		fact.Details = map[string]string{}
		if cuda := capture(`(?m)^cuda\b[^=\n]*=\s*['"](\d+\.\d+)`, text); cuda != "" {
			fact.Details["cuda"], fact.Details["cuda_major"] = cuda, capture(`^(\d+)`, cuda)
		}
		if abi := capture(`_GLIBCXX_USE_CXX11_ABI=(\d)`, in.Text(path.Join(site, "torch/share/cmake/Torch/TorchConfig.cmake"))); abi != "" {
			fact.Details["abi"] = abi
		}
		return fact
	}
	return snapshot.Missing("no torch among Python's packages")
}
