package inspect

import (
	"encoding/binary"
	"path"
	"strings"
)

// library returns the file that the loader would take for a name, or "".
func (in *inspector) library(name string) string {
	cpu := in.cpu().Value
	var candidates []string
	for _, dir := range in.Dirs(in.Env["LD_LIBRARY_PATH"]) {
		candidates = append(candidates, path.Join(dir, name))
	}
	candidates = append(candidates, cachedLibraries(in.ldCache(), name, cpu)...)
	triplet := cpu + "-linux-gnu"
	for _, dir := range []string{"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"} {
		candidates = append(candidates, path.Join(dir, name))
	}
	for _, candidate := range candidates {
		if in.Exists(candidate) {
			return candidate
		}
	}
	return ""
}

// cachedLibraries reads the new format of ld.so.cache, which may follow a block in the old one.
func cachedLibraries(cache, name, cpu string) []string {
	const cacheHeaderSize, entrySize = 48, 24
	start := strings.Index(cache, "glibc-ld.so.cache1.1")
	if start < 0 || len(cache)-start < cacheHeaderSize {
		return nil
	}
	cache = cache[start:]
	word := func(offset int) int { return int(binary.LittleEndian.Uint32([]byte(cache[offset : offset+4]))) }
	text := func(offset int) string {
		value, _, _ := strings.Cut(cache[min(max(offset, 0), len(cache)):], "\x00")
		return value
	}
	wanted, cpuIsKnown := cacheFlags[cpu]
	var files []string
	for i := range min(word(20), (len(cache)-cacheHeaderSize)/entrySize) {
		entry := cacheHeaderSize + i*entrySize
		if (!cpuIsKnown || word(entry)&0xff00 == wanted) && text(word(entry+4)) == name {
			files = append(files, text(word(entry+8)))
		}
	}
	return files
}

// cacheFlags holds the flag by which ld.so.cache marks each CPU's libraries.
var cacheFlags = map[string]int{"x86_64": 0x0300, "aarch64": 0x0a00, "ppc64le": 0x0500}
