package toolchains

import (
	"cmp"
	"slices"
)

// deriveArch resolves "native" where the GPU is known.
func deriveArch(c *cell) *subject {
	given, _ := find(c.given, Arch)
	gpu := c.get(GPU)
	if given.first().name != "native" || !gpu.first().span.isSet() {
		return given
	}
	native := c.knowledge.target(gpu.first().span.major(), "", true, false)
	native.columns["keyword"] = scalarValue("native")
	resolved := &subject{text: native.text, readings: []reading{native}, isList: true}
	return resolved.from(given, gpu).assuming("that it is built on the " + gpu.text)
}

// deriveCompat counts on the cuda-compat package of NVIDIA's images, except on a GPU that cannot use it.
func deriveCompat(c *cell) *subject {
	image := c.get(Image)
	if image.first().columns["compat"].name != "true" || c.get(GPU).first().columns["class"].name == "geforce" {
		return nil
	}
	release := image.part(CUDA).first().columns["release"]
	if !release.span.isSet() {
		return nil
	}
	return single(release, nil).from(image).assuming("that the image's cuda-compat works on this GPU")
}

// deriveDriverCUDA is the newest CUDA that the loaded libcuda understands.
func deriveDriverCUDA(c *cell) *subject {
	driver, compat := c.get(Driver), c.get(CUDACompat)
	level := driver.first().columns["cuda"]
	switch {
	case driver == nil:
		return nil
	case compat != nil && compat.first().span.first > level.span.first:
		return c.knowledge.driverLevel(compat.first().value).from(driver, compat)
	case compat.first().name == "true" || !level.span.isSet():
		return nil
	}
	return c.knowledge.driverLevel(level).from(driver)
}

// driverLevel adds the newest PTX that a driver for that CUDA compiles.
func (k *Knowledge) driverLevel(cuda value) *subject {
	if toolkit := k.table("cuda").latest("", cuda.span.first); toolkit != nil && toolkit.columns["ptx"].span.isSet() {
		return single(cuda, columns{"ptx": toolkit.columns["ptx"]})
	}
	return single(cuda, nil)
}

// currentNumber is the number by which a GPU or a target goes now: sm_101 became sm_110.
func currentNumber(r reading) int {
	if renamed, _, ok := parseTarget(r.columns["renamed_to"].text); ok {
		return renamed
	}
	return r.span.major()
}

// kernelFor says how a GPU can run a list of targets: "machine" code, "ptx" alone, or "none".
func kernelFor(gpu, targets *subject) *subject {
	if targets == nil || !gpu.first().span.isSet() || slices.ContainsFunc(targets.readings, func(r reading) bool { return !r.span.isSet() }) {
		return nil
	}
	way, sm := "none", currentNumber(gpu.first())
	for _, target := range targets.readings {
		built := currentNumber(target)
		sameFamily := built/10 == sm/10 && built <= sm
		switch {
		case target.name == "a" && built != sm, target.name == "f" && !sameFamily:
		case sameFamily && target.columns["machine"].name == "true":
			way = "machine"
		case built <= sm && target.columns["ptx"].name == "true" && way == "none":
			way = "ptx"
		}
	}
	v := scalarValue(way)
	v.unverified = gpu.first().unverified || targets.first().unverified
	return single(v, nil).from(targets, gpu)
}

func deriveTorchKernel(c *cell) *subject {
	torch, cpu, gpu := c.get(Torch), c.get(CPU), c.get(GPU)
	wheel := torch.first().columns
	// The data describes the wheels for x86-64, and a Jetson is never that.
	if cpu != nil && cpu.text != "x86_64" || gpu.first().columns["class"].name == "jetson" {
		return nil
	}
	targets, err := c.knowledge.readArch(wheel["archs"].text)
	if err != nil || targets == nil {
		return nil
	}
	targets.readings[0].unverified = wheel["archs"].unverified
	kernel := kernelFor(gpu, targets.from(torch))
	system := cmp.Or(c.get(RunOS), c.get(OS))
	onWindows := system.first().name == "windows"
	mayGoFurtherBack := wheel["older_gpus_on_windows"].name == "true" && gpu.first().span.first < targets.first().span.first
	switch {
	case mayGoFurtherBack && onWindows:
		return nil
	case mayGoFurtherBack && system == nil:
		return kernel.assuming("that it runs on Linux")
	case onWindows && wheel["same_gpus_on_windows"].name != "true" && kernel.first().name == "none":
		return kernel.assuming("that the Windows wheel has the targets of the Linux one")
	}
	return kernel
}
