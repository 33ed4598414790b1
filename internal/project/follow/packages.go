package follow

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/toolchains"
)

// installVerbs are the words with which the system's package managers install.
var installVerbs = []string{
	"install", "reinstall", "localinstall", "groupinstall", "add", "in", "upgrade", "downgrade", "satisfy", "swap",
	"-S", "-Sy", "-Syu", "-i", "--install", "-ivh", "-U", "-Uvh",
}

// packageFile matches a package's file, whose name ends in a version and a CPU.
var packageFile = textmatch.Lazy(`^(?:.*/)?([^/_]+)(?:_[^/]*)?\.(?:deb|rpm)$`)

// installSystemPackages follows apt, dnf, apk, zypper, pacman, brew, choco and their like.
func (f *follower) installSystemPackages(c job.Command) job.Outcome {
	if hasWord(c, "build-dep", "builddep") {
		return c.Unread("installs what a source package needs, which is not read")
	}
	f.doubtMixedSystem(c)
	verb := slices.IndexFunc(c.Args, func(arg job.Value) bool { return slices.Contains(installVerbs, arg.Text) })
	if verb < 0 {
		return job.Done(c.At)
	}
	var packages []job.Package
	for i := verb + 1; i < len(c.Args); i++ {
		arg := c.Args[i]
		name, version, hasVersion := strings.Cut(strings.ToLower(arg.Text), "=")
		if file := packageFile().FindStringSubmatch(name); file != nil {
			name = file[1]
		}
		if name == "--version" && !hasVersion && i+1 < len(c.Args) {
			i++
			arg, version = c.Args[i], c.Args[i].Text
		}
		switch {
		case name == "--version" && len(packages) > 0:
			packages[len(packages)-1].Version = arg.With(version)
		case strings.HasPrefix(name, "-"):
		case hasVersion:
			packages = append(packages, job.Package{Name: arg.With(name), Version: arg.With(version)})
		default:
			packages = append(packages, job.Package{Name: arg.With(name)})
		}
	}
	f.Install(c.Process, job.System, packages, c.At)
	return job.Done(c.At)
}

// Install implements job.Effects.
func (f *follower) Install(p job.Process, manager job.Manager, packages []job.Package, at *job.Link) {
	for _, one := range packages {
		one.Version = one.Version.Assuming(one.Name.Assumed)
		where := doing(at, "installs "+strings.ReplaceAll(one.Name.Text, job.Hole, "*"))
		switch manager {
		case job.System:
			f.installFromSystem(p, one, where)
		case job.Conda:
			f.installFromConda(p, one, packages, where)
		case job.Pip:
			f.installFromPip(p, one, packages, where)
		}
	}
}

var (
	// NVIDIA's packages end in their release, and in dnf's also in a version: cuda-nvcc-12-4-12.4.131-1.
	nvidiaPackage = textmatch.Lazy(
		`^(cuda|cuda-[a-z-]+|libcu[a-z-]+|libnpp[a-z-]*|libnv[a-z-]+)-(\d{1,2})(?:[-.](\d))?(?:[-.].*)?$`)
	leadingVersion = textmatch.Lazy(`^\d+(?:\.\d+){0,2}`)
)

// holdsNVCC lists the packages of any manager that bring nvcc.
var holdsNVCC = names{
	"cuda", "cuda-toolkit", "cuda-compiler", "cuda-nvcc", "cuda-minimal-build", "cuda-nvcc_*", "cuda-nvcc-impl",
	"cuda-nvcc-tools", "cudatoolkit-dev",
}

// versionOf returns the numbers of the version that is asked for. It is unknown if there is none.
func versionOf(asked job.Value, at *job.Link) job.Value {
	number := leadingVersion().FindString(asked.Text)
	if number == "" || !asked.IsKnown() {
		return job.Unknown(at)
	}
	return from(at, asked.With(number))
}

func (f *follower) installFromSystem(p job.Process, one job.Package, at *job.Link) {
	name := one.Name.Text
	match := nvidiaPackage().FindStringSubmatch(name)
	if mayNeedNVCC.has(name) {
		doubt(p, toolBare)
	}
	switch {
	case strings.HasPrefix(name, "cuda-compat"):
		p.Tools.Set(toolCompat, job.Text("true", at))
	case textmatch.HasAnyPrefix(name, "cuda-drivers", "cuda-repo", "cuda-keyring", "libcudnn", "libnvidia", "libcutensor"):
	case match != nil:
		addToolkit(p, from(at, one.Name.With(dotted(match[2:]))), holdsNVCC.has(match[1]))
	case holdsNVCC.has(name):
		addToolkit(p, versionOf(one.Version, at), true)
	case name == "nvidia-cuda-toolkit" || name == "nvidia-cuda-dev":
		f.installDistributionToolkit(p, one.Name, at)
	case textmatch.HasAnyPrefix(name, "nvhpc", "cuda-nvcc"),
		strings.HasPrefix(name, "cuda") && textmatch.ContainsAny(name, job.Hole, "*"):
		addToolkit(p, job.Unknown(at), true)
	case isOtherGCC(one):
		doubt(p, toolGCC)
	case name == "cmake":
		p.Tools.Set(job.CMakeVersion, job.Value{})
	case textmatch.HasAnyPrefix(name, job.Hole, "*"):
		p.CannotRead(doing(at, "installs packages that only a run knows"))
	}
}

// mayNeedNVCC lists the packages that depend on nvcc in some of their releases.
var mayNeedNVCC = names{"tensorrt*", "libnvinfer*", "nvidia-tensorrt*", "nvidia-cuda*", "nvidia-jetpack*"}

// isOtherGCC reports whether a package is the system's gcc in a version, or from a release, that the job picks.
func isOtherGCC(one job.Package) bool {
	name, _, hasRelease := strings.Cut(one.Name.Text, "/")
	return (name == "gcc" || name == "g++") && (hasRelease || one.Version.IsSet)
}

func (f *follower) installDistributionToolkit(p job.Process, name job.Value, at *job.Link) {
	system := p.Tools.Get(toolSystem)
	release, _ := f.read(toolchains.OS, system.Text)
	packaged, isKnown := systems().Toolkit[release.Text]
	hasNVCC := name.Text == "nvidia-cuda-toolkit"
	if !isKnown {
		addToolkit(p, job.Unknown(at), hasNVCC)
		return
	}
	addToolkit(p, job.Text(packaged.CUDA, at).Assuming(name.Assumed || system.Assumed), hasNVCC)
	if hasNVCC {
		p.Tools.Set(toolOwnHost, guess(packaged.Host, at))
	}
}

var (
	condaGCC       = names{"gxx", "gcc", "gxx_linux-*", "gcc_linux-*"}
	condaCompilers = names{"compilers", "cxx-compiler", "c-compiler"}
	condaClang     = names{"clangxx", "clang", "clangxx_*"}
	condaLibraries = names{"cudatoolkit", "cuda-version", "pytorch-cuda", "cuda-cudart*", "cuda-libraries*", "nvcc_*"}
)

func find(packages []job.Package, name string) (job.Package, bool) {
	i := slices.IndexFunc(packages, func(one job.Package) bool { return one.Name.Text == name })
	if i < 0 {
		return job.Package{}, false
	}
	return packages[i], true
}

func (f *follower) installFromConda(p job.Process, one job.Package, all []job.Package, at *job.Link) {
	name, version := one.Name.Text, versionOf(one.Version, at)
	// Whether an environment is active is not followed, so its compilers are only assumed.
	compiler := func(family string) job.Value {
		p.Tools.Set(toolConda, job.Text("true", at))
		if !version.IsKnown() {
			return guess(family, at)
		}
		return guess(family+" "+version.Text, at)
	}
	isFirst := !p.Tools.Get(toolConda).IsSet
	switch {
	case holdsNVCC.has(name):
		addToolkit(p, condaToolkit(p, one, all, at), true)
		p.Tools.Set(toolCondaNVCC, job.Text("true", at))
		if version = job.Unknown(at); isFirst && p.OS != job.Windows { // conda-forge's nvcc brings a gcc that suits it.
			p.Tools.Set(toolGCC, compiler("gcc"))
		}
	case condaLibraries.has(name) && version.IsKnown():
		addToolkit(p, version, false)
	case condaGCC.has(name) && (isFirst || version.IsKnown()):
		p.Tools.Set(toolGCC, compiler("gcc"))
	case condaCompilers.has(name) && isFirst && p.OS != job.Windows && p.OS != job.MacOS:
		version = job.Unknown(at)
		p.Tools.Set(toolGCC, compiler("gcc"))
	case condaClang.has(name):
		p.Tools.Set(toolClang, compiler("clang"))
	case strings.HasPrefix(name, "sysroot"):
		p.Tools.Set(toolConda, job.Text("true", at))
	case name == "pytorch" || name == "pytorch-gpu" || name == "pytorch-cpu":
		p.Tools.Set(job.TorchVersion, version.Assuming(true)) // The rules know PyTorch's wheels, not conda's builds.
	case name == "cmake":
		p.Tools.Set(job.CMakeVersion, version.Assuming(true))
	case name == "python" && version.IsKnown():
		p.Tools.Set(job.PythonVersion, version.Assuming(true))
	case !one.Name.IsKnown():
		p.CannotRead(doing(at, "installs packages that only a run knows"))
	}
}

// condaToolkit returns the version of the nvcc that a package brings.
func condaToolkit(p job.Process, one job.Package, all []job.Package, at *job.Link) job.Value {
	own := versionOf(one.Version, at)
	if own.IsKnown() && strings.HasPrefix(one.Name.Text, "cuda-nvcc") {
		return own
	}
	if nvcc, ok := find(all, "cuda-nvcc"); ok && versionOf(nvcc.Version, at).IsKnown() {
		return versionOf(nvcc.Version, at)
	}
	if pin, ok := find(all, "cuda-version"); ok && versionOf(pin.Version, at).IsKnown() {
		return versionOf(pin.Version, at).Assuming(pin.Name.Assumed || one.Name.Assumed)
	}
	if own.IsKnown() { // NVIDIA's older metapackages set only a lower bound for nvcc.
		return own.Assuming(true)
	}
	if label := versionInPath(one.Index); label.IsSet {
		return from(at, label).Assuming(true)
	}
	return job.FirstSet(p.Tools.Get(withoutNVCC), own).Assuming(true)
}

var (
	wheelIndex = textmatch.Lazy(`pytorch\.org/whl/(?:nightly/|test/)?(cu\d+|cpu)/?$`)
	// These wheels ask for one version of torch, and so may replace the one that is there.
	pinsTorch = names{"torchvision", "torchaudio", "xformers", "vllm", "sglang*", "torchtext"}
)

func (f *follower) installFromPip(p job.Process, one job.Package, all []job.Package, at *job.Link) {
	name, version := one.Name.Text, versionOf(one.Version, at)
	_, namesTorch := find(all, "torch")
	switch {
	case name == "torch":
		f.installTorch(p, one, at)
	case name == job.CMakeVersion || name == job.PythonVersion || name == "cibuildwheel":
		p.Tools.Set(name, version)
	case name == "nvidia-cuda-nvcc" || name == "cuda-toolkit":
		addToolkit(p, version.Assuming(true), true)
	case !one.Name.IsKnown() || pinsTorch.has(name) && !namesTorch:
		doubt(p, job.TorchVersion)
		if !one.Name.IsKnown() {
			doubt(p, job.CMakeVersion)
			doubt(p, toolBare)
		}
	}
}

func doubt(p job.Process, tool string) {
	if installed := p.Tools.Get(tool); installed.IsSet {
		p.Tools.Set(tool, installed.Assuming(true))
	}
}

func (f *follower) installTorch(p job.Process, one job.Package, at *job.Link) {
	if !one.Version.IsSet || !one.Version.IsKnown() {
		if p.Tools.Get(job.TorchVersion).IsSet { // The one that is there may do, or be upgraded.
			doubt(p, job.TorchVersion)
		}
		return
	}
	torch := from(at, one.Version.With(strings.TrimSuffix(one.Version.Text, ".*")))
	if match := wheelIndex().FindStringSubmatch(one.Index.Text); match != nil && !strings.Contains(torch.Text, "+") {
		torch = job.Join("+", torch, one.Index.With(match[1]))
	} else if one.Index.IsSet && !strings.Contains(torch.Text, "+") ||
		textmatch.ContainsAny(torch.Text, "dev", "rc", "a0") {
		torch = torch.Assuming(true) // Another index has other wheels.
	}
	if _, ok := f.read(toolchains.Torch, torch.Text); !ok {
		p.Tools.Set(job.TorchVersion, job.Value{})
		return
	}
	p.Tools.Set(job.TorchVersion, torch)
	install := f.lookUp(p, &job.Compilation{At: at})
	install.python = job.FirstSet(from(at, one.Python), install.python)
	f.installs = append(f.installs, install)
}
