package inspect

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var cmakeProbe = probe{
	keys:  []toolchains.Key{toolchains.CMake},
	depth: Everything,
	// CMake.cmake keeps the folder share/cmake-VERSION in an image's index.
	files: []file{programs, condaRecords, dpkgDatabase, apkDatabase, listedFile(endsIn("/CMake.cmake"))},
	find:  (*inspector).cmake,
}

func (in *inspector) cmake(ctx context.Context) facts {
	file := in.onPath("cmake")
	if file == "" {
		return facts{toolchains.CMake: snapshot.Missing("no cmake on PATH")}
	}
	if in.Run == nil {
		return facts{toolchains.CMake: versionFact(in.cmakeFromFiles(file), file, nil)}
	}
	output, err := in.ask(ctx, "", file, "--version")
	version := capture(`version (\d[\d.]*\d)`, output.Stdout)
	return facts{toolchains.CMake: versionFact(version, "cmake --version", err)}
}

func (in *inspector) cmakeFromFiles(file string) (version string) {
	prefix := path.Dir(path.Dir(in.resolved(file)))
	packaged := in.condaPackage(prefix, "cmake")
	if prefix == "/usr" {
		packaged = upstream(in.packages()["cmake"])
	}
	folders := strings.Join(in.Glob(prefix, "share/cmake-[0-9]*"), " ")
	return cmp.Or(packaged, capture(`cmake-([\d.]+\d)$`, folders))
}
