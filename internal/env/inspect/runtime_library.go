package inspect

import (
	"context"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var runtimeLibraryProbe = probe{
	keys:  []toolchains.Key{toolchains.RunLibstdcxx},
	depth: Everything,
	files: []file{markedFile(libstdcxxMark), shells, loaderCache},
	find:  (*inspector).runtimeLibrary,
}

var libstdcxxMark = &mark{
	names: []string{"libstdc++.so.6*"}, before: "GLIBCXX_3.4.", version: `^(\d+)\x00`, highest: true,
}

// runtimeLibrary finds the newest symbol version of the libstdc++ that the loader would take.
func (in *inspector) runtimeLibrary(context.Context) facts {
	if in.OS != "linux" {
		return nil
	}
	file := in.library("libstdc++.so.6")
	if file == "" {
		return facts{toolchains.RunLibstdcxx: snapshot.Missing("no libstdc++.so.6 on the loader's path")}
	}
	newest := in.versionIn(file, libstdcxxMark)
	if newest == "" {
		return facts{toolchains.RunLibstdcxx: snapshot.Unseen(file + " holds no symbol versions")}
	}
	return facts{toolchains.RunLibstdcxx: snapshot.Found("GLIBCXX_3.4."+newest, file)}
}
