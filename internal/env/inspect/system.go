package inspect

import (
	"cmp"
	"context"
	"encoding/binary"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var systemProbe = probe{
	keys:          []toolchains.Key{toolchains.CPU, toolchains.OS, toolchains.RunGlibc},
	essential:     []toolchains.Key{toolchains.RunGlibc},
	depth:         Toolchains,
	runsOnWindows: true,
	files: []file{
		textFile("/os-release"), markedFile(glibcMark), listedFile(nameStartsWith("ld-musl-")),
		shells, loaderCache, dpkgDatabase, apkDatabase,
	},
	find: (*inspector).system,
}

var glibcMark = &mark{names: []string{"libc.so.6", "libc-2.*.so"}, before: " release version ", version: `^(\d+\.\d+)`}

func (in *inspector) system(ctx context.Context) facts {
	if in.OS != "linux" {
		name := strings.Replace(in.OS, "darwin", "macos", 1)
		return facts{toolchains.CPU: in.cpu(), toolchains.OS: snapshot.Found(name, "the envprobe binary")}
	}
	return facts{toolchains.CPU: in.cpu(), toolchains.OS: in.distribution(), toolchains.RunGlibc: in.libc(ctx)}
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
	header, _ := in.Read("/bin/sh", headerSize)
	return header
}

func (in *inspector) cpu() snapshot.Fact {
	known, err := toolchains.Builtin().Read(toolchains.CPU, strings.Replace(in.CPU, "386", "i386", 1))
	if err == nil && known.Text != "" {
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
			output, _ := in.ask(ctx, "", loader) // It prints its version and exits with 1.
			version = capture(`Version ([\d.]+)`, output.Stderr)
		}
		return snapshot.Found(strings.TrimSpace("musl "+version), loader)
	}
	file := in.library("libc.so.6")
	if file == "" {
		return snapshot.Missing("no libc.so.6 on the loader's path")
	}
	packaged := capture(`^(\d+\.\d+)`, upstream(in.packages()["libc6"]))
	if version := cmp.Or(in.versionIn(file, glibcMark), packaged); version != "" {
		return snapshot.Found(version, file)
	}
	return snapshot.Unseen(file + " holds no version")
}
