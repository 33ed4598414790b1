package inspect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/fact/gpulist"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// smiReport is what nvidia-smi said.
type smiReport struct {
	driver, cuda string
	gpus         []gpulist.GPU
	answer       string // a failure that is itself an answer, such as "no devices"
	problem      string // why it gave none
}

func (in *inspector) driver(ctx context.Context) {
	if in.OS != "linux" {
		return
	}
	libcuda, isCompat := in.libcuda()
	if in.Run == nil {
		unseen := snapshot.Unseen("it belongs to the machine that runs the image")
		in.record(facts{toolchains.Driver: unseen, toolchains.GPU: unseen})
		if libcuda.Value == "stub" {
			in.record(facts{toolchains.Libcuda: libcuda})
		}
		if required := capture(`cuda>=([\d.]+)`, in.Env["NVIDIA_REQUIRE_CUDA"]); required != "" {
			in.record(facts{"requires_driver_cuda": snapshot.Found(required, "NVIDIA_REQUIRE_CUDA")})
		}
		return
	}
	platform, module := in.platform(), in.kernelModule()
	smi := in.askSMI(ctx)
	found := facts{toolchains.KernelModule: module, toolchains.Libcuda: libcuda, toolchains.GPU: in.gpu(ctx, smi, module)}
	driver := snapshot.Missing(cmp.Or(smi.answer, "no nvidia kernel module is loaded"))
	switch {
	case smi.driver != "":
		driver = snapshot.Found(smi.driver, "nvidia-smi")
	case module.State != snapshot.Absent:
		driver = module
	case smi.problem != "":
		driver = snapshot.Unseen(smi.problem)
	case platform.Value != "" && smi.answer == "":
		driver = snapshot.Unseen("on " + platform.Value + " only nvidia-smi can tell")
	}
	level := driverLevel(driver.Value)
	if isCompat && driverLevel(libcuda.Value) != "" {
		found[toolchains.CUDACompat] = snapshot.Found(driverLevel(libcuda.Value), libcuda.From)
	} else if smi.cuda != "" {
		level = smi.cuda
	}
	if driver.State == snapshot.Present {
		driver.Details = map[string]string{}
		if level != "" {
			driver.Details["cuda"], found[snapshot.DriverCUDA] = level, snapshot.Found(level, driver.From)
		}
		if platform.Value != "" {
			driver.Details["platform"] = strings.Replace(platform.Value, "wsl", "windows", 1)
		}
	}
	found[toolchains.Driver] = driver
	if platform.Value != "" {
		found[snapshot.Platform] = platform
	}
	in.record(found)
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
		jetson.Details = map[string]string{"release": capture(`R(\d+)`, release) + "." + capture(`REVISION: ([\d.]+)`, release)}
		return jetson
	}
	return snapshot.Fact{}
}

func (in *inspector) kernelModule() snapshot.Fact {
	fact := snapshot.Missing("no nvidia kernel module is loaded")
	for _, file := range []string{"/sys/module/nvidia/version", "/proc/driver/nvidia/version"} {
		text, err := in.Read(file, 4096)
		if version := capture(`(?:^|  )(\d{3,}\.\d+(?:\.\d+)?)\s`, text+" "); version != "" {
			return snapshot.Found(version, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			fact = snapshot.Unseen(file + " could not be read")
		}
	}
	return fact
}

// libcuda describes the copy that the loader would take.
func (in *inspector) libcuda() (fact snapshot.Fact, isCompat bool) {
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
	return snapshot.Found(cmp.Or(capture(`libcuda\.so\.(\d{3,}\.[\d.]+)$`, resolved), "unversioned"), file), strings.Contains(path.Dir(resolved), "compat")
}

// isStub knows a copied stub by its size: a driver has tens of megabytes, but WSL's is only a small forwarder.
func (in *inspector) isStub(file string) bool {
	resolved := in.resolved(file)
	info, err := in.Stat(resolved)
	isUnversioned := strings.HasSuffix(resolved, ".so") || strings.HasSuffix(resolved, ".so.1")
	return path.Base(path.Dir(resolved)) == "stubs" ||
		err == nil && isUnversioned && info.Size() > 0 && info.Size() < 1<<20 && !strings.Contains(resolved, "/wsl/")
}

func (in *inspector) smiPath() string {
	return in.Find("nvidia-smi", in.Env["PATH"]+":/usr/lib/wsl/lib")
}

func (in *inspector) askSMI(ctx context.Context) (report smiReport) {
	smi := in.smiPath()
	if smi == "" {
		return report
	}
	var banner string
	parallel(func() {
		output, _ := in.ask(ctx, "", smi)
		banner = output.Stdout
	}, func() {
		output, err := in.ask(ctx, "", smi, "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader")
		if output.ExitCode == 2 { // an old driver has no compute_cap
			output, err = in.ask(ctx, "", smi, "--query-gpu=name,driver_version", "--format=csv,noheader")
		}
		report.read(output.Stdout, output.Stderr, err)
	})
	report.driver = cmp.Or(report.driver, capture(`(?:Driver|KMD) Version: (\d[\d.]+)`, banner))
	report.cuda = capture(`CUDA (?:UMD )?Version: (\d[\d.]+)`, banner)
	if strings.Contains(report.problem, "version mismatch") {
		in.note("nvidia-smi fails: the kernel module and the driver's libraries differ in version")
	}
	return report
}

func (r *smiReport) read(stdout, stderr string, err error) {
	switch said := stdout + stderr; {
	case err == nil:
		for line := range strings.Lines(stdout) {
			fields := strings.Split(strings.TrimSpace(line), ", ")
			if len(fields) >= 2 {
				r.gpus = append(r.gpus, gpulist.GPU{Name: fields[0], Capability: capture(`^(\d\d?\.\d)$`, fields[1])})
				r.driver = capture(`^(\d{3,}\.[\d.]+)$`, fields[len(fields)-1])
			}
		}
		if len(r.gpus) == 0 {
			r.problem = "nvidia-smi printed no GPU that could be read"
		}
	case strings.Contains(said, "couldn't communicate with the NVIDIA driver"):
		r.answer = "nvidia-smi is installed, but no nvidia kernel module is loaded"
	case strings.Contains(said, "No devices were found"):
		r.answer = "nvidia-smi finds no device"
	default:
		r.problem = err.Error()
		if known := capture(`(Driver/library version mismatch|GPU access blocked by the operating system|couldn't find libnvidia-ml\.so)`, said); known != "" {
			r.problem += ": " + known
		}
	}
}
