package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/envprobe/envprobe/toolchains"
)

// Impact says what a change can break.
type Impact string

// The impacts, worst first.
const (
	BreaksABI    Impact = "abi"   // binaries from before and after may not link or load together
	ChangesBuild Impact = "build" // the build uses other tools
	ChangesRun   Impact = "run"
	Incidental   Impact = "other"
	NotCompared  Impact = "not-compared" // one side could not look, so it is not known to differ
)

var impacts = []Impact{BreaksABI, ChangesBuild, ChangesRun, Incidental, NotCompared}

// Change is one difference between two environments.
type Change struct {
	Key    toolchains.Key `json:"key"`
	Impact Impact         `json:"impact"`
	Before Fact           `json:"before"`
	After  Fact           `json:"after"`
}

var abiKeys = []toolchains.Key{
	toolchains.CXX11ABI, toolchains.Libstdcxx, toolchains.Glibc, toolchains.CUDALibstdcxx, toolchains.CUDAGlibc,
	toolchains.CPU, Target, toolchains.Torch,
}

// Diff lists what differs, what breaks the ABI first. Paths and origins are not compared.
func Diff(before, after *Snapshot) []Change {
	var changes []Change
	compare := func(key toolchains.Key, impact Impact, a, b Fact) {
		if a.State == b.State && a.Value == b.Value || a.State != Present && b.State != Present {
			return
		}
		if a.State == CouldNotLook || b.State == CouldNotLook {
			impact = NotCompared
		}
		changes = append(changes, Change{key, impact, a, b})
	}
	for _, key := range inOrder(append(before.Keys(), after.Keys()...)) {
		compare(key, impactOf(key), before.Fact(key), after.Fact(key))
	}
	if a, b := before.Fact(toolchains.CUDA), after.Fact(toolchains.CUDA); a.Value == b.Value {
		for _, name := range keysOfBoth(a.Details, b.Details) {
			if a.Details[name] != "" && b.Details[name] != "" { // a patched toolkit
				compare(toolchains.Key("cuda."+name), ChangesBuild, entry(a.Details, name), entry(b.Details, name))
			}
		}
	}
	if a, b := before.Picked(toolchains.Compiler), after.Picked(toolchains.Compiler); a != nil && b != nil && len(a.Defines) > 0 && len(b.Defines) > 0 {
		for _, name := range keysOfBoth(a.Defines, b.Defines) {
			// Another compiler differs in hundreds of macros, which say nothing new.
			if slices.Contains(buildMacros, name) {
				compare(toolchains.Key("define."+name), BreaksABI, entry(a.Defines, name), entry(b.Defines, name))
			} else if a.Name() == b.Name() && !IsABIMacro(name) {
				compare(toolchains.Key("define."+name), Incidental, entry(a.Defines, name), entry(b.Defines, name))
			}
		}
	}
	for _, name := range keysOfBoth(before.Packages, after.Packages) {
		unlisted := Unseen("not listed")
		a, inBefore := before.Packages[name]
		b, inAfter := after.Packages[name]
		if !inBefore {
			a = unlisted
		} else if !inAfter {
			b = unlisted
		}
		compare(toolchains.Key("package."+name), Incidental, a, b)
	}
	if before.Kind == after.Kind && before.Kind != Log {
		a, b := before.spareCompilers(), after.spareCompilers()
		for _, name := range keysOfBoth(a, b) {
			if !slices.Contains(before.compilerNames(), name) || !slices.Contains(after.compilerNames(), name) {
				compare("installed", Incidental, entry(a, name), entry(b, name))
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Compare(slices.Index(impacts, a.Impact), slices.Index(impacts, b.Impact))
	})
	return changes
}

func impactOf(key toolchains.Key) Impact {
	switch _, known := toolchains.ParseKey(string(key)); {
	case slices.Contains(abiKeys, key):
		return BreaksABI
	case !IsBuildKey(key) || key == DriverCUDA:
		return ChangesRun
	case known:
		return ChangesBuild
	}
	return Incidental
}

// spareCompilers names the compilers that no fact already reports.
func (s *Snapshot) spareCompilers() map[string]string {
	names := map[string]string{}
	for _, c := range s.Compilers {
		if len(c.Picked) == 0 && c.Family != "" {
			names[c.Name()] = c.Name()
		}
	}
	return names
}

func (s *Snapshot) compilerNames() (names []string) {
	for _, c := range s.Compilers {
		names = append(names, c.Name())
	}
	return names
}

func entry(values map[string]string, name string) Fact {
	if value, ok := values[name]; ok {
		return Found(value, "")
	}
	return Missing("")
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
