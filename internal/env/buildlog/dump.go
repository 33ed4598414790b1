package buildlog

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/secret"
	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// dump is a run of #define lines, as -dM prints them.
type dump struct {
	macros macros.Set
	start  position
	end    int64
}

func (r *reader) readDefine(at *place) {
	const lead, longest, widestGap, most = len("#define "), 2 << 10, 64, 20_000
	line := at.rest(longest)
	if next := bytes.Index(line[1:], []byte("#define ")); next >= 0 {
		line = line[:next+1]
	}
	name, value := macros.Split(string(line[min(lead, len(line)):]))
	_, repeated := r.dump.macros[name]
	if repeated || at.offset()-r.dump.end > widestGap || len(r.dump.macros) == most {
		r.endDump()
	}
	if len(r.dump.macros) == 0 {
		r.dump.start = at.position()
	}
	r.dump.macros[name], r.dump.end = value, at.offset()+int64(len(line))
}

func (r *reader) endDump() {
	const what, rank = "a -dM dump", 7
	set, where := r.dump.macros, r.dump.start
	defer clear(set)
	family, version := set.Identify()
	if version == "" {
		return
	}
	if family == "nvcc" {
		r.sight(toolchains.CUDA, version, rank, what, where)
		r.keepDefines(r.compiler(family, version), set)
		delete(set, "__CUDACC_VER_MAJOR__")
		family, version = set.Identify()
		if version != "" {
			r.sight(toolchains.CUDAHost, family+" "+version, rank, what, where)
			r.sight(toolchains.Compiler, family+" "+version, 1, what, where)
		}
	} else {
		r.sight(toolchains.Compiler, family+" "+version, rank, what, where)
		r.keepDefines(r.compiler(family, version), set)
	}
	c := r.compiler(family, version)
	if set["__GLIBC__"] != "" || set["__GLIBCXX__"] != "" || set["_LIBCPP_VERSION"] != "" {
		set.DescribeLibraries(c)
		r.headersAt[c.Name()] = where
	}
}

var secretWords = []string{"TOKEN", "SECRET", "PASSWORD", "API_KEY"}

// keepDefines prefers a C++ dump to a C one, and hides what may be a user's -D.
func (r *reader) keepDefines(c *snapshot.Compiler, set macros.Set) {
	if len(c.Defines) > 0 && (c.Defines["__cplusplus"] != "" || set["__cplusplus"] == "") {
		return
	}
	c.Defines, c.DefaultStd = maps.Clone(set), set.Std()
	for name, value := range c.Defines {
		if slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) }) {
			c.Defines[name] = secret.Hash(value)
		}
	}
}
