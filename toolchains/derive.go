package toolchains

import "cmp"

// derivation finds a subject from other ones. It must name each one that it
// reads, because a Judge reuses an outcome for as long as those stay the same.
type derivation struct {
	name     Key
	from     []Key // can supply it
	consults []Key // can only change it
	derive   func(*cell) *subject
}

// derivations lists each after those that it reads.
func derivations() []derivation {
	impliedBy := func(key, source Key) derivation {
		return derivation{key, []Key{source}, nil, givenOr(key, func(c *cell) *subject { return c.get(source).part(key) })}
	}
	return []derivation{
		impliedBy(CUDA, Image), impliedBy(Python, Image), impliedBy(CuDNN, Image),
		{OS, []Key{Image}, nil, deriveOS},
		{CPU, []Key{OS}, nil, givenOr(CPU, func(c *cell) *subject { return cmp.Or(c.get(Image).part(CPU), c.get(OS).part(CPU)) })},
		{CUDACompiler, []Key{CUDA}, nil, deriveCUDACompiler},
		{Compiler, []Key{OS}, nil, deriveCompiler},
		{CUDAHost, []Key{Compiler}, nil, givenOr(CUDAHost, deriveCUDAHost)},
		{cudaClang, []Key{CUDACompiler, CUDAHost}, nil, deriveCUDAClang},
		{Libstdcxx, []Key{Compiler}, nil, givenOr(Libstdcxx, func(c *cell) *subject { return c.headersOf(c.get(Compiler)) })},
		{CUDALibstdcxx, []Key{CUDAHost, Libstdcxx}, nil, givenOr(CUDALibstdcxx, deriveCUDALibstdcxx)},
		{Glibc, []Key{OS}, nil, givenOr(Glibc, deriveGlibc)},
		{CUDAGlibc, []Key{Glibc}, nil, givenOr(CUDAGlibc, func(c *cell) *subject { return c.get(Glibc) })},
		{RunGlibc, []Key{RunOS}, nil, givenOr(RunGlibc, func(c *cell) *subject { return c.get(RunOS).part(Glibc) })},
		impliedBy(RunLibstdcxx, RunOS),
		{loadGlibc, []Key{RunGlibc, OS}, nil, func(c *cell) *subject { return cmp.Or(c.get(RunGlibc), c.get(OS).part(Glibc)) }},
		{glibcxxNeed, []Key{Libstdcxx}, nil, deriveGlibcxxNeed},
		{Arch, nil, []Key{GPU}, deriveArch},
		{Torch, []Key{Image}, []Key{CUDA, CXX11ABI}, deriveTorch},
		{CUDACompat, []Key{Image}, []Key{GPU}, givenOr(CUDACompat, deriveCompat)},
		{driverCUDA, []Key{Driver}, []Key{CUDACompat}, deriveDriverCUDA},
		{kernel, []Key{Arch}, []Key{GPU}, func(c *cell) *subject { return kernelFor(c.get(GPU), c.get(Arch)) }},
		{torchKernel, []Key{Torch}, []Key{GPU, CPU, OS, RunOS}, deriveTorchKernel},
	}
}

func givenOr(key Key, otherwise func(*cell) *subject) func(*cell) *subject {
	return func(c *cell) *subject {
		if s, ok := find(c.given, key); ok {
			return s
		}
		return otherwise(c)
	}
}

// deriveOS lets a container's system replace the runner's.
func deriveOS(c *cell) *subject {
	given, _ := find(c.given, OS)
	image := c.get(Image)
	if image == nil {
		return given
	}
	if given == nil || image.parts[OS] != nil {
		return image.part(OS)
	}
	return given.assuming("that the image runs " + given.text)
}

func deriveCUDACompiler(c *cell) *subject {
	given, isGiven := find(c.given, CUDACompiler)
	switch _, namesCUDA := find(c.given, CUDA); {
	case c.get(CUDA) == nil && (namesCUDA || !isGiven):
		return nil
	case !isGiven:
		return single(scalarValue("nvcc"), nil)
	}
	return given
}

func deriveCompiler(c *cell) *subject {
	given, ok := find(c.given, Compiler)
	if ok && (given == nil || given.first().span.isSet()) {
		return given
	}
	for _, usual := range []*subject{c.get(Image).part(Compiler), c.get(OS).part(Compiler), c.get(OS).part(usualClang)} {
		if usual != nil && (given == nil || usual.first().name == given.first().name) {
			return usual.from(given)
		}
	}
	return given
}

// deriveCUDAHost knows that on Windows nvcc calls cl, whatever compiles the rest.
func deriveCUDAHost(c *cell) *subject {
	compiler := c.get(Compiler)
	if c.get(OS).first().columns["kind"].name == "windows" && compiler.first().name != "msvc" {
		return c.get(OS).part(Compiler)
	}
	return compiler
}

// deriveCUDAClang is the clang that compiles CUDA code, which need not be the C++ compiler.
func deriveCUDAClang(c *cell) *subject {
	for _, s := range []*subject{c.get(CUDACompiler).part(Compiler), c.get(CUDAHost), c.get(Compiler)} {
		if s.first().name == "clang" {
			return s
		}
	}
	return nil
}

// headersOf returns the libstdc++ that a compiler uses unless it is told otherwise.
func (c *cell) headersOf(compiler *subject) *subject {
	switch system := c.get(OS).part(Compiler); {
	case compiler.first().name == "gcc" && compiler.first().span.isSet():
		return c.knowledge.libstdcxxOf(compiler).from(compiler)
	case compiler.first().name == "clang" && system.first().name == "gcc":
		library := c.knowledge.libstdcxxOf(system).from(system)
		return library.assuming("that clang uses the libstdc++ " + library.text + " of " + c.get(OS).text)
	}
	return nil
}

func deriveCUDALibstdcxx(c *cell) *subject {
	_, hostIsGiven := find(c.given, CUDAHost)
	given, _ := find(c.given, Libstdcxx)
	if host := c.get(CUDAHost); given == nil || hostIsGiven && host.first().name == "gcc" {
		return c.headersOf(host)
	}
	return given
}

func deriveGlibc(c *cell) *subject {
	system := c.get(OS)
	inSight := func(s *subject) bool { return s.first().columns["conda"].name == "true" }
	if system != nil && (inSight(system) || inSight(c.get(Image))) {
		return system.part(Glibc).assuming("the glibc of " + system.text + ", not a sysroot's")
	}
	return system.part(Glibc)
}

func deriveGlibcxxNeed(c *cell) *subject {
	library, system := c.get(Libstdcxx), c.get(OS)
	need := library.first().columns["glibcxx"]
	if !need.span.isSet() || c.get(Compiler).first().columns["own_runtime"].text != "" {
		return nil
	}
	if own := system.first().columns; own["toolset"].name == "true" && own["glibcxx"].span.isSet() && own["glibcxx"].span.last < need.span.last {
		return single(own["glibcxx"], nil).from(library, system)
	}
	return single(need, nil).from(library)
}
