package inspect

import (
	"cmp"
	"context"
	"encoding/binary"
	"path"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

func (in *inspector) system(ctx context.Context) {
	in.record(facts{toolchains.CPU: in.cpu()})
	if in.OS != "linux" {
		in.record(facts{toolchains.OS: snapshot.Found(strings.Replace(in.OS, "darwin", "macos", 1), "the envprobe binary")})
		return
	}
	in.record(facts{toolchains.OS: in.distribution(), toolchains.RunGlibc: in.libc(ctx)})
	if in.depth != Everything {
		return
	}
	library := snapshot.Missing("no libstdc++.so.6 on the loader's path")
	if file := in.library("libstdc++.so.6"); file != "" {
		library = snapshot.Unseen(file + " holds no symbol versions")
		if newest := in.digest(file); newest != "" {
			library = snapshot.Found("GLIBCXX_3.4."+newest, file)
		}
	}
	in.record(facts{toolchains.RunLibstdcxx: library})
}

func (in *inspector) distribution() snapshot.Fact {
	for _, file := range []string{"/etc/os-release", "/usr/lib/os-release"} {
		release := in.Text(file)
		if id := capture(`(?m)^ID=["']?([\w.-]+)`, release); id != "" {
			return snapshot.Found(strings.TrimSpace(id+" "+capture(`(?m)^VERSION_ID=["']?([\w.]+)`, release)), file)
		}
	}
	return snapshot.Found("linux", "no os-release")
}

// shellHeader returns the start of a system binary, which holds its CPU and its loader.
func (in *inspector) shellHeader() string {
	header, _ := in.Read("/bin/sh", 4096)
	return header
}

func (in *inspector) cpu() snapshot.Fact {
	if known, err := toolchains.Builtin().Read(toolchains.CPU, strings.Replace(in.CPU, "386", "i386", 1)); err == nil && known.Text != "" {
		return snapshot.Found(known.Text, "the platform")
	}
	machines := map[uint16]string{3: "i686", 21: "ppc64le", 40: "armv7", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
	if header := in.shellHeader(); len(header) > 20 && strings.HasPrefix(header, "\x7fELF") {
		if name := machines[binary.LittleEndian.Uint16([]byte(header[18:20]))]; name != "" {
			return snapshot.Found(name, "/bin/sh")
		}
	}
	return snapshot.Unseen("no system binary shows it")
}

// libc decides by the shell's loader, since glibc and musl can be installed together.
func (in *inspector) libc(ctx context.Context) snapshot.Fact {
	if loader := capture(`(/lib/ld-musl-[\w.]+)`, in.shellHeader()); loader != "" {
		version := upstream(in.packages()["musl"])
		if version == "" && in.Run != nil {
			output, _ := in.ask(ctx, "", loader) // it prints its version and exits 1
			version = capture(`Version ([\d.]+)`, output.Stderr)
		}
		return snapshot.Found(strings.TrimSpace("musl "+version), loader)
	}
	file := in.library("libc.so.6")
	if file == "" {
		return snapshot.Missing("no libc.so.6 on the loader's path")
	}
	if version := cmp.Or(in.digest(file), capture(`^(\d+\.\d+)`, upstream(in.packages()["libc6"]))); version != "" {
		return snapshot.Found(version, file)
	}
	return snapshot.Unseen(file + " holds no version")
}

// library returns the file that the loader would take for a name, or "".
func (in *inspector) library(name string) string {
	cpu := in.cpu().Value
	var candidates []string
	for _, dir := range in.Dirs(in.Env["LD_LIBRARY_PATH"]) {
		candidates = append(candidates, path.Join(dir, name))
	}
	candidates = append(candidates, cachedLibraries(in.ldCache(), name, cpu)...)
	for _, dir := range []string{"/lib/" + cpu + "-linux-gnu", "/usr/lib/" + cpu + "-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"} {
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
	const headerSize, entrySize = 48, 24
	start := strings.Index(cache, "glibc-ld.so.cache1.1")
	if start < 0 || len(cache)-start < headerSize {
		return nil
	}
	cache = cache[start:]
	word := func(offset int) int { return int(binary.LittleEndian.Uint32([]byte(cache[offset : offset+4]))) }
	text := func(offset int) string {
		value, _, _ := strings.Cut(cache[min(max(offset, 0), len(cache)):], "\x00")
		return value
	}
	wanted, cpuIsKnown := map[string]int{"x86_64": 0x0300, "aarch64": 0x0a00, "ppc64le": 0x0500}[cpu]
	var files []string
	for i := range min(word(20), (len(cache)-headerSize)/entrySize) {
		entry := headerSize + i*entrySize
		if (!cpuIsKnown || word(entry)&0xff00 == wanted) && text(word(entry+4)) == name {
			files = append(files, text(word(entry+8)))
		}
	}
	return files
}
