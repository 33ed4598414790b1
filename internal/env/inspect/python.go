package inspect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var pythonProbe = probe{
	keys:      []toolchains.Key{toolchains.Python},
	essential: []toolchains.Key{toolchains.Python},
	depth:     Everything,
	files:     pythonFiles,
	find: func(in *inspector, ctx context.Context) facts {
		version, _ := in.python(ctx)
		return facts{toolchains.Python: version}
	},
}

// pythonFiles are read by every probe that looks among Python's packages.
var pythonFiles = []file{programs, virtualEnv, textFile("/patchlevel.h"), dpkgDatabase, apkDatabase}

// pythonScript imports nothing, so it takes milliseconds and runs none of the project's code.
const pythonScript = `import sys
print("Python %d.%d.%d" % sys.version_info[:3] + "t" * ("t" in getattr(sys, "abiflags", "")))
print("\n".join(p for p in sys.path if p))`

// python describes the interpreter on PATH, and lists the folders that hold its packages.
func (in *inspector) python(ctx context.Context) (found snapshot.Fact, sites []string) {
	file := in.pythonPath()
	switch {
	case file == "":
		found = snapshot.Missing("no python3 or python on PATH")
	case in.Run == nil:
		short := capture(`python(\d\.\d+t?)$`, in.resolved(file))
		header := in.Text(path.Join(path.Dir(in.resolved(file)), "../include/python"+short+"/patchlevel.h"))
		version := cmp.Or(capture(`PY_VERSION\s+"([\d.]+)`, header), upstream(in.packages()["python"+short]), short)
		found = versionFact(version, file, nil)
		if strings.HasSuffix(short, "t") && !strings.HasSuffix(found.Value, "t") {
			found.Value += "t"
		}
	default:
		output, err := in.ask(ctx, "", file, "-c", pythonScript)
		found = versionFact(capture(`^Python (\d[\d.]*t?)`, output.Stdout), path.Base(file), err)
		sites = slices.DeleteFunc(strings.Split(output.Stdout, "\n"), func(line string) bool { return !path.IsAbs(line) })
	}
	if len(sites) == 0 {
		sites = in.siteDirs(file)
	}
	return found, sites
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
