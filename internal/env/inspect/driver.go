package inspect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

var driverProbe = probe{
	keys: []toolchains.Key{
		toolchains.Driver, toolchains.GPU, toolchains.KernelModule, toolchains.Libcuda, toolchains.CUDACompat,
		snapshot.DriverCUDA, snapshot.Platform, requiredDriverCUDA,
	},
	essential: []toolchains.Key{toolchains.Driver, toolchains.GPU},
	depth:     Hardware,
	// It also reads /proc, /sys and /dev, but only on a running machine.
	files: []file{listedFile(nameStartsWith("libcuda.so")), textFile("/nv_tegra_release"), shells, loaderCache},
	find:  (*inspector).driver,
}

// requiredDriverCUDA is the CUDA level that an image demands of the driver which runs it.
const requiredDriverCUDA toolchains.Key = "requires_driver_cuda"

func (in *inspector) driver(ctx context.Context) facts {
	if in.OS != "linux" {
		return nil
	}
	if in.Run == nil {
		return in.driverOfImage()
	}
	libcuda, isCompat := in.libcuda()
	platform, module := in.platform(), in.kernelModule()
	smi := in.askSMI(ctx)
	found := facts{toolchains.KernelModule: module, toolchains.Libcuda: libcuda}
	found[toolchains.GPU] = in.gpu(ctx, smi, module)
	driver := driverVersion(smi, module, platform.Value)
	level := driverLevel(driver.Value)
	if isCompat && driverLevel(libcuda.Value) != "" {
		found[toolchains.CUDACompat] = snapshot.Found(driverLevel(libcuda.Value), libcuda.From)
	} else if smi.cuda != "" {
		level = smi.cuda
	}
	if driver.State == snapshot.Present {
		driver.Details = map[string]string{}
		if level != "" {
			driver.Details["cuda"] = level
			found[snapshot.DriverCUDA] = snapshot.Found(level, driver.From)
		}
		if platform.Value != "" {
			driver.Details["platform"] = strings.Replace(platform.Value, "wsl", "windows", 1)
		}
	}
	found[toolchains.Driver] = driver
	if platform.Value != "" {
		found[snapshot.Platform] = platform
	}
	return found
}

func (in *inspector) driverOfImage() facts {
	unseen := snapshot.Unseen("it belongs to the machine that runs the image")
	found := facts{toolchains.Driver: unseen, toolchains.GPU: unseen}
	if libcuda, _ := in.libcuda(); libcuda.Value == "stub" {
		found[toolchains.Libcuda] = libcuda
	}
	if required := capture(`cuda>=([\d.]+)`, in.Env["NVIDIA_REQUIRE_CUDA"]); required != "" {
		found[requiredDriverCUDA] = snapshot.Found(required, "NVIDIA_REQUIRE_CUDA")
	}
	return found
}

// driverVersion prefers nvidia-smi's answer to the kernel module's.
func driverVersion(smi smiReport, module snapshot.Fact, platform string) snapshot.Fact {
	switch {
	case smi.driver != "":
		return snapshot.Found(smi.driver, "nvidia-smi")
	case module.State != snapshot.Absent:
		return module
	case smi.problem != "":
		return snapshot.Unseen(smi.problem)
	case platform != "" && smi.answer == "":
		return snapshot.Unseen("on " + platform + " only nvidia-smi can tell")
	}
	return snapshot.Missing(cmp.Or(smi.answer, "no nvidia kernel module is loaded"))
}

func driverLevel(version string) string {
	driver, _ := toolchains.Builtin().Read(toolchains.Driver, version)
	return driver.Detail("cuda")
}

func (in *inspector) platform() snapshot.Fact {
	if in.Exists("/dev/dxg") || in.Exists("/usr/lib/wsl/lib/libcuda.so.1") {
		return snapshot.Found("wsl", "/dev/dxg")
	}
	if release := in.Text("/etc/nv_tegra_release"); release != "" {
		jetson := snapshot.Found("jetson", "/etc/nv_tegra_release")
		jetson.Details = map[string]string{
			"release": capture(`R(\d+)`, release) + "." + capture(`REVISION: ([\d.]+)`, release),
		}
		return jetson
	}
	return snapshot.Fact{}
}

func (in *inspector) kernelModule() snapshot.Fact {
	answer := snapshot.Missing("no nvidia kernel module is loaded")
	for _, file := range []string{"/sys/module/nvidia/version", "/proc/driver/nvidia/version"} {
		text, err := in.Read(file, 4096)
		if version := capture(`(?:^|  )(\d{3,}\.\d+(?:\.\d+)?)\s`, text+" "); version != "" {
			return snapshot.Found(version, file)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			answer = snapshot.Unseen(file + " could not be read")
		}
	}
	return answer
}

// libcuda describes the copy that the loader would take.
func (in *inspector) libcuda() (answer snapshot.Fact, isCompat bool) {
	file := in.library("libcuda.so.1")
	if file == "" {
		if linkOnly := in.library("libcuda.so"); linkOnly != "" && in.isStub(linkOnly) {
			in.note("%s is the libcuda stub: a program links against it, but it is no driver", linkOnly)
		}
		return snapshot.Missing("no libcuda.so.1 on the loader's path"), false
	}
	if in.isStub(file) {
		return snapshot.Found("stub", file), false
	}
	resolved := in.resolved(file)
	version := cmp.Or(capture(`libcuda\.so\.(\d{3,}\.[\d.]+)$`, resolved), "unversioned")
	return snapshot.Found(version, file), strings.Contains(path.Dir(resolved), "compat")
}

// isStub knows a copied stub by its size: a driver has tens of megabytes, but WSL's is only a small forwarder.
func (in *inspector) isStub(file string) bool {
	resolved := in.resolved(file)
	info, err := in.Stat(resolved)
	isUnversioned := strings.HasSuffix(resolved, ".so") || strings.HasSuffix(resolved, ".so.1")
	return path.Base(path.Dir(resolved)) == "stubs" ||
		err == nil && isUnversioned && info.Size() > 0 && info.Size() < 1<<20 && !strings.Contains(resolved, "/wsl/")
}
