package inspect

import (
	"bytes"
	"io"
	"path"
	"strconv"
	"strings"
)

// mark is a version that a binary holds as text, right after a fixed string.
type mark struct {
	files   string // a pattern for the file's name
	before  string
	version string // a pattern, anchored at the end of before
	highest bool   // of all occurrences; otherwise the first
}

var marks = []mark{
	{"libstdc++.so.6*", "GLIBCXX_3.4.", `^(\d+)\x00`, true},
	{"libc.so.6", " release version ", `^(\d+\.\d+)`, false},
	{"libc-2.*.so", " release version ", `^(\d+\.\d+)`, false},
	{"crtbegin.o", "GCC: (", `^[^\x00]*?\) (\d+\.\d+\.\d+)`, false},
	{"nvcc", "Cuda compilation tools, release ", `^[\d.]+, V(\d+\.\d+\.\d+)`, false},
}

func markFor(file string) *mark {
	for i := range marks {
		if ok, _ := path.Match(marks[i].files, path.Base(file)); ok {
			return &marks[i]
		}
	}
	return nil
}

// scan streams a binary, and returns the version with the text that it was read from.
func (m *mark) scan(r io.Reader) (version string, evidence []byte, err error) {
	const longest = 160
	buffer, kept := make([]byte, 256<<10), 0
	for {
		n, err := io.ReadFull(r, buffer[kept:])
		window := buffer[:kept+n]
		for rest := window; ; {
			_, after, found := bytes.Cut(rest, []byte(m.before))
			rest = after
			if !found || err == nil && len(after) < longest {
				break
			}
			if match := compiled(m.version).FindSubmatch(after[:min(longest, len(after))]); match != nil {
				candidate, _ := strconv.Atoi(string(match[1]))
				if best, _ := strconv.Atoi(version); version == "" || candidate > best {
					version, evidence = string(match[1]), append([]byte(m.before), match[0]...)
				}
				if !m.highest {
					return version, evidence, nil
				}
			}
		}
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return version, evidence, nil
		}
		if err != nil {
			return "", nil, err
		}
		kept = copy(buffer, window[len(window)-longest-len(m.before):])
	}
}

// digest returns the version that a binary holds, or "".
func (in *inspector) digest(file string) string {
	opened, err := in.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	version, _, _ := markFor(file).scan(opened)
	return version
}

// wholeFiles are the text files that a probe may read, by the end of their paths.
var wholeFiles = []string{
	"/os-release", "/redhat-release", "/nv_tegra_release", "/ld.so.cache", "/dpkg/status", "/apk/db/installed", "/include/features.h",
	"/bits/c++config.h", "/crt/host_config.h", "/crt/math_functions.h", "/torch/version.py", "/TorchConfig.cmake",
	"/cudnn_version.h", "/cudnn_version_v8.h", "/cudnn_version_v9.h", "/cudnn.h", "/nccl.h", "/patchlevel.h", "/pyvenv.cfg",
}

// Keep says what an image's index needs of a file, so that the rest can stream by.
// It returns all that a probe could learn from the content, and whether the file matters at all.
func Keep(file string, content io.Reader) (kept []byte, matters bool, err error) {
	const longestText, elfHeader = 8 << 20, 4096
	dir, name := path.Split(file)
	if m := markFor(name); m != nil {
		_, kept, err = m.scan(content)
		return kept, true, err
	}
	isToolkitVersion := (name == "version.json" || name == "version.txt") && strings.Contains(dir, "cuda")
	for _, suffix := range wholeFiles {
		if isToolkitVersion || strings.HasSuffix(file, suffix) {
			kept, err = io.ReadAll(io.LimitReader(content, longestText))
			return kept, true, err
		}
	}
	switch inBin := strings.HasSuffix(dir, "bin/"); {
	case inBin && (strings.HasSuffix(name, "sh") || name == "busybox"):
		kept, err = io.ReadAll(io.LimitReader(content, elfHeader))
		return kept, true, err
	case inBin, strings.HasPrefix(name, "libcuda.so"), strings.HasPrefix(name, "ld-musl-"), strings.HasSuffix(dir, "/conda-meta/"),
		name == "METADATA", name == "CMake.cmake", name == "stddef.h":
		return nil, true, nil
	}
	return nil, false, nil
}
