// Package toolchains knows which compilers, CUDA toolkits, drivers and
// libraries work together. It turns facts into verdicts, and touches no file,
// process or network: its knowledge is the TOML embedded from data/.
package toolchains

import "github.com/envprobe/envprobe/internal/fact"

// Key names a fact. Any other key is a project's own axis, which only the
// project's own rules read.
type Key string

// The keys that a matrix may declare.
const (
	CUDA             Key = fact.CUDA
	Compiler         Key = fact.Compiler
	CUDAHost         Key = fact.CUDAHost
	CUDACompiler     Key = fact.CUDACompiler
	Std              Key = fact.Std
	Arch             Key = fact.Arch
	Libstdcxx        Key = fact.Libstdcxx
	Glibc            Key = fact.Glibc
	OS               Key = fact.OS
	Image            Key = fact.Image
	CPU              Key = fact.CPU
	AllowUnsupported Key = fact.AllowUnsupported
	CMake            Key = fact.CMake
	Python           Key = fact.Python
	Torch            Key = fact.Torch
	CuDNN            Key = fact.CuDNN
	NCCL             Key = fact.NCCL
	CXX11ABI         Key = fact.CXX11ABI
	Driver           Key = fact.Driver
	GPU              Key = fact.GPU
	CUDACompat       Key = fact.CUDACompat
	RunOS            Key = fact.RunOS
	RunGlibc         Key = fact.RunGlibc
	RunLibstdcxx     Key = fact.RunLibstdcxx
)

// The keys that only a probe usually knows.
const (
	CUDAHome      Key = fact.CUDAHome      // the version of the toolkit in CUDA_HOME
	CUDAOnPath    Key = fact.CUDAOnPath    // the version of the nvcc on PATH
	CUDALibstdcxx Key = fact.CUDALibstdcxx // the C++ headers of nvcc's host compiler
	CUDAGlibc     Key = fact.CUDAGlibc     // the C headers of nvcc's host compiler
	KernelModule  Key = fact.KernelModule
	Libcuda       Key = fact.Libcuda // the one that the loader would take: a version, or "stub"
)

// Keys lists the vocabulary in the order that reports use.
func Keys() []Key { return publicKeys(fact.Keys()) }

func publicKeys(keys []fact.Key) []Key {
	var public []Key
	for _, key := range keys {
		public = append(public, Key(key))
	}
	return public
}

// ParseKey recognises a fact's key, whatever its letter case and with dashes for underscores.
func ParseKey(name string) (Key, bool) {
	key, ok := fact.Parse(name)
	return Key(key), ok
}

// Define returns the macro that a key of the form define.NAME stands for.
func (k Key) Define() (name string, ok bool) { return fact.Key(k).Define() }

// Describe words a value for a sentence: "CUDA 12.8", "gcc 13", "C++17".
func Describe(key Key, text string) string { return fact.Describe(key, text) }

// Misspelt returns the key that a name one edit away from it probably means.
//
// Deprecated: It was exported only for envprobe's own packages. Use ParseKey to recognise a key.
func Misspelt(name string) (Key, bool) {
	key, ok := fact.Misspelt(name)
	return Key(key), ok
}
