package inspect

import (
	"context"
	"maps"
	"slices"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var toolchainProbe = probe{
	keys: slices.Concat(compilerKeys, hostKeys, []toolchains.Key{
		toolchains.CUDA, toolchains.CUDACompiler, toolchains.CUDAHome, toolchains.CUDAOnPath,
		toolchains.AllowUnsupported,
	}),
	essential: []toolchains.Key{toolchains.Compiler, toolchains.CUDA},
	depth:     Toolchains,
	files: []file{
		programs, condaRecords, dpkgDatabase, apkDatabase, virtualEnv,
		markedFile(gccMark), textFile("/bits/c++config.h"), textFile("/include/features.h"),
		listedFile(endsIn("/stddef.h")), // It keeps the folder lib/clang/VERSION in an image's index.
		markedFile(nvccMark), {matches: isToolkitVersionFile, part: wholeText},
		textFile("/crt/host_config.h"), textFile("/crt/math_functions.h"),
	},
	find: (*inspector).toolchains,
}

// The facts that come from the C++ compiler, and those that come from nvcc's host.
var (
	compilerKeys = []toolchains.Key{
		toolchains.Compiler, toolchains.Libstdcxx, toolchains.Glibc, toolchains.CXX11ABI, snapshot.Target,
	}
	hostKeys = []toolchains.Key{toolchains.CUDAHost, toolchains.CUDALibstdcxx, toolchains.CUDAGlibc}
)

// toolchains probes every compiler and toolkit, and says which a build would pick.
func (in *inspector) toolchains(ctx context.Context) facts {
	dirs := in.searchDirs()
	cxx, nvcc := in.pickedCXX(), in.pickedNVCC()
	var picked snapshot.Compiler
	var jobs []func()
	if cxx.path != "" {
		jobs = append(jobs, func() { picked = in.withStandards(ctx, cxx, in.compiler(ctx, cxx)) })
	}
	others := in.otherCompilers(dirs, cxx)
	spare := make([]snapshot.Compiler, len(others))
	for i, other := range others {
		jobs = append(jobs, func() { spare[i] = in.spareCompiler(ctx, other) })
	}
	nvccs := in.everyNVCC(dirs, nvcc)
	toolkits := make([]toolkit, len(nvccs))
	for i, p := range nvccs {
		jobs = append(jobs, func() { toolkits[i] = in.toolkit(ctx, p) })
	}
	parallel(jobs...)

	found := facts{}
	var all []snapshot.Compiler
	if cxx.path == "" {
		setEach(found, snapshot.Missing(cxx.from), compilerKeys...)
	} else {
		picked.Picked = []toolchains.Key{toolchains.Compiler}
		all = append(all, picked)
		maps.Copy(found, picked.Facts(toolchains.Compiler, cxx.from+in.method(" -dM -E")))
	}
	if nvcc.path == "" {
		setEach(found, snapshot.Missing(nvcc.from), toolchains.CUDA, toolchains.CUDACompiler)
		setEach(found, snapshot.Missing(nvcc.from), hostKeys...)
	} else {
		maps.Copy(found, in.pickToolkit(ctx, &toolkits[0], nvcc.from))
	}
	maps.Copy(found, in.rivalToolkits(toolkits))
	in.addCompilers(in.withToolkits(append(all, spare...), toolkits))
	return found
}

// pickToolkit marks a toolkit and its host as those that a build would use, and returns their facts.
func (in *inspector) pickToolkit(ctx context.Context, t *toolkit, from string) facts {
	t.nvcc.Picked = []toolchains.Key{toolchains.CUDA}
	found := t.nvcc.Facts(toolchains.CUDA, from+in.method(" --version"))
	found[toolchains.CUDACompiler] = snapshot.Found("nvcc", from)
	if clang, _ := in.fromVariable("CUDACXX"); isClang(clang) {
		found[toolchains.CUDACompiler] = snapshot.Found("clang", clang.from)
		t.host, t.hostFrom = in.compiler(ctx, clang), clang.from
	}
	if t.bypassGuard {
		found[toolchains.AllowUnsupported] = snapshot.Found("true", "nvcc's flags")
	}
	switch {
	case t.host.Path != "":
		t.host.Picked = []toolchains.Key{toolchains.CUDAHost}
		maps.Copy(found, t.host.Facts(toolchains.CUDAHost, t.hostFrom))
	case t.hostProblem == "":
		setEach(found, snapshot.Missing("nvcc finds no host compiler"), hostKeys...)
	default:
		setEach(found, snapshot.Unseen(t.hostProblem), hostKeys...)
	}
	return found
}

// rivalToolkits reports the toolkits in CUDA_HOME and on PATH, since build systems differ in which they take.
func (in *inspector) rivalToolkits(toolkits []toolkit) facts {
	inHome := in.cudaHomeNVCC()
	if inHome.path == "" && in.Env["CUDACXX"] == "" {
		return nil // Every build system takes the one on PATH.
	}
	rivals := map[toolchains.Key]program{toolchains.CUDAHome: inHome, toolchains.CUDAOnPath: in.nvccOnPath()}
	found := facts{}
	for _, t := range toolkits {
		for key, rival := range rivals {
			if rival.path != "" && t.nvcc.Version != "" && in.resolved(rival.path) == in.resolved(t.nvcc.Path) {
				found[key] = snapshot.Found(t.nvcc.Version, rival.from)
			}
		}
	}
	return found
}

// withToolkits appends each nvcc to the compilers, and its host too unless that is among them already.
func (in *inspector) withToolkits(all []snapshot.Compiler, toolkits []toolkit) []snapshot.Compiler {
	for _, t := range toolkits {
		all = append(all, t.nvcc)
		host := slices.IndexFunc(all, func(c snapshot.Compiler) bool {
			return in.isSameInstallation(c.Path, t.host.Path) && c.Library == t.host.Library && c.Glibc == t.host.Glibc
		})
		if host >= 0 {
			all[host].Picked = append(all[host].Picked, t.host.Picked...)
			all[len(all)-1].Host = all[host].Path
		} else if t.host.Path != "" {
			all = append(all, t.host)
		}
	}
	return all
}

// method ends a fact's origin with the command that was run, if one was.
func (in *inspector) method(command string) string {
	if in.Run == nil {
		return "'s files"
	}
	return command
}
