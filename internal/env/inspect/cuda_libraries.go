package inspect

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var cudaLibrariesProbe = probe{
	keys:  []toolchains.Key{toolchains.CuDNN, toolchains.NCCL},
	depth: Everything,
	files: slices.Concat(pythonFiles, []file{
		textFile("/cudnn_version.h"), textFile("/cudnn.h"), textFile("/nccl.h"),
		// Distributions make cudnn_version.h a link to one of these.
		textFile("/cudnn_version_v8.h"), textFile("/cudnn_version_v9.h"),
		shells,
	}),
	find: (*inspector).cudaLibraries,
}

func (in *inspector) cudaLibraries(ctx context.Context) facts {
	dirs := in.includeDirs(ctx)
	cudnnHeaders := []string{"cudnn_version.h", "cudnn.h"}
	return facts{
		toolchains.CuDNN: in.headerVersion(dirs, cudnnHeaders, "CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"),
		toolchains.NCCL:  in.headerVersion(dirs, []string{"nccl.h"}, "NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"),
	}
}

// includeDirs lists where NVIDIA's headers may be, with the system's own folders last.
func (in *inspector) includeDirs(ctx context.Context) []string {
	nvcc := in.resolved(cmp.Or(in.pickedNVCC().path, "/usr/bin/nvcc"))
	prefixes := []string{in.Env["CUDNN_ROOT"], in.Env["NCCL_ROOT"], in.Env["CONDA_PREFIX"], path.Dir(path.Dir(nvcc))}
	var dirs []string
	for _, prefix := range prefixes {
		if prefix != "" && prefix != "/usr" {
			dirs = append(dirs, path.Join(prefix, "include"))
		}
	}
	_, sites := in.python(ctx)
	for _, site := range sites {
		dirs = append(dirs, in.Glob(site, "nvidia/*/include")...)
	}
	return append(dirs, "/usr/local/include", "/usr/include", "/usr/include/"+in.cpu().Value+"-linux-gnu")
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
