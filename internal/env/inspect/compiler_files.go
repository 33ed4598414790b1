package inspect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/probe/snapshot"
)

var gccMark = &mark{names: []string{"crtbegin.o"}, before: "GCC: (", version: `^[^\x00]*?\) (\d+\.\d+\.\d+)`}

// gccInstallation is one lib/gcc/TARGET/VERSION folder.
type gccInstallation struct{ dir, prefix, target, version string }

// compilerFromFiles describes a compiler that may not be run.
func (in *inspector) compilerFromFiles(p program) snapshot.Compiler {
	c := snapshot.Compiler{Path: p.path, Defines: map[string]string{}, Problem: "only running it could tell"}
	file := in.resolved(p.path)
	prefix, name := path.Dir(path.Dir(file)), path.Base(file)
	installations := in.gccInstallations(prefix)
	if strings.Contains(name, "clang") {
		c.Family, c.Version = "clang", in.clangVersion(prefix, name)
		if len(installations) == 0 {
			installations = in.gccInstallations("/usr")
		}
	} else {
		target, major := capture(`^(.+)-(?:g\+\+|c\+\+|gcc)`, name), capture(`[-+c](\d+)(?:\.\d+)*$`, name)
		installations = slices.DeleteFunc(installations, func(g gccInstallation) bool {
			return target != "" && g.target != target || major != "" && !strings.HasPrefix(g.version+".", major+".")
		})
		if len(installations) == 0 {
			return c
		}
		c.Family = "gcc"
	}
	if len(installations) == 0 {
		return c
	}
	newest := installations[len(installations)-1]
	c.Target = newest.target
	if c.Family == "gcc" {
		c.Version = newest.version
	}
	in.readHeaders(&c, newest, p.flags)
	return c
}

// gccInstallations lists those under a prefix, oldest first.
func (in *inspector) gccInstallations(prefix string) []gccInstallation {
	var found []gccInstallation
	for _, start := range in.Glob(prefix, "lib*/gcc*/*/*/crtbegin.o") {
		dir := path.Dir(start)
		g := gccInstallation{dir: dir, prefix: prefix, target: path.Base(path.Dir(dir)), version: path.Base(dir)}
		g.version = cmp.Or(in.versionIn(start, gccMark), upstream(in.packages()["gcc-"+g.version]), g.version)
		found = append(found, g)
	}
	slices.SortStableFunc(
		found,
		func(a, b gccInstallation) int { return cmp.Compare(leadingNumber(a.version), leadingNumber(b.version)) },
	)
	return found
}

func leadingNumber(version string) int {
	n, _ := strconv.Atoi(capture(`^(\d+)`, version))
	return n
}

func (in *inspector) clangVersion(prefix, name string) string {
	version := capture(`clang(?:\+\+)?-(\d+)`, name)
	for _, resources := range in.Glob(prefix, "lib*/clang/[0-9]*") {
		if candidate := path.Base(resources); strings.HasPrefix(candidate, version) {
			version = candidate
		}
	}
	return cmp.Or(
		in.condaPackage(prefix, "clang-"+version),
		upstream(in.packages()["clang-"+version]),
		upstream(in.packages()["clang"+version]),
		version,
	)
}

func (in *inspector) readHeaders(c *snapshot.Compiler, g gccInstallation, flags []string) {
	folder := path.Base(g.dir)
	headers := macros.Set{}
	for _, config := range slices.Concat(
		in.Glob(g.dir, "include/c++/*/bits/c++config.h"),
		in.Glob(g.prefix, "include/c++/"+folder+"/*/bits/c++config.h"),
		in.Glob(g.prefix, "include/*/c++/"+folder+"/bits/c++config.h"),
		in.Glob(g.prefix, "*/include/c++/"+folder+"/*/bits/c++config.h"),
	) {
		if len(headers) == 0 {
			headers = macros.Parse(in.Text(config))
		}
	}
	if len(headers) == 0 && c.Family == "clang" {
		c.Details = map[string]string{"headers": "missing", "gcc_installation": folder}
	}
	allFlags := strings.Join(flags, " ")
	sysroot := cmp.Or(capture(`--sysroot[= ](\S+)`, allFlags), path.Join(g.prefix, g.target, "sysroot"))
	if !in.Exists(sysroot) {
		sysroot = "/"
	} else if strings.Contains(g.target, "conda") {
		c.Details = fact.OwnRuntime.AddedTo(nil)
	}
	maps.Copy(headers, macros.Parse(in.Text(path.Join(sysroot, "usr/include/features.h"))))
	if abi := capture(`-D ?_GLIBCXX_USE_CXX11_ABI=(\d)`, allFlags); abi != "" {
		headers["_GLIBCXX_USE_CXX11_ABI"] = abi
	}
	headers.DescribeLibraries(c)
	if c.Glibc == "" && strings.Contains(g.target, "musl") {
		c.Glibc = "musl"
	}
}
