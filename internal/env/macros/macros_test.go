package macros_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
)

func TestParse(t *testing.T) {
	got := macros.Parse("#define A 1\n # define\tB  two words\n#define A 2\n#define F(x, y) x\n#define E\ndefine N 1\n")
	want := macros.Set{"A": "1", "B": "two words", "F(x, y)": "x", "E": ""}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIdentifyLooksPastTheMacrosThatACompilerImitates(t *testing.T) {
	for _, c := range []struct {
		set             macros.Set
		family, version string
	}{
		{macros.Set{}, "gcc", "4.2"},
		{macros.Set{"__clang__": "1", "__clang_major__": "17"}, "clang", "17"},
		{macros.Set{"__clang__": "1", "__clang_major__": "17", "__VERSION__": "AMD Clang"}, "amdclang", "17"},
		{macros.Set{"__clang__": "1", "__clang_major__": "15", "__apple_build_version__": "1"}, "apple-clang", "15"},
		{macros.Set{"__clang__": "1", "__INTEL_LLVM_COMPILER": "20240201"}, "icx", "2024.2.1"},
		{macros.Set{"__INTEL_COMPILER": "2021", "__INTEL_COMPILER_UPDATE": "10"}, "icc", "2021.10"},
		{macros.Set{"__INTEL_COMPILER": "1910"}, "icc", "19.1"},
	} {
		c.set["__GNUC__"], c.set["__GNUC_MINOR__"] = "4", "2"
		if family, version := c.set.Identify(); family != c.family || version != c.version {
			t.Errorf("%v is %s %s, want %s %s", c.set, family, version, c.family, c.version)
		}
	}
}

func TestStd(t *testing.T) {
	for want, set := range map[string]macros.Set{
		"":        {},
		"gnu++17": {"__cplusplus": "201703L"},
		"gnu++20": {"__cplusplus": "201709L"},
		"c++11":   {"__cplusplus": "201103L", "__STRICT_ANSI__": "1"},
		"gnu++26": {"__cplusplus": "202400L"},
	} {
		if got := set.Std(); got != want {
			t.Errorf("%v gives %q, want %q", set, got, want)
		}
	}
}

func TestDescribeLibraries(t *testing.T) {
	for want, set := range map[string]macros.Set{
		"libstdc++ 13.2.0": {"_GLIBCXX_RELEASE": "13"},
		"libstdc++ 12":     {"_GLIBCXX_RELEASE": "12"},
		"libc++ 17":        {"_LIBCPP_VERSION": "170006"},
		"libc++ 14":        {"_LIBCPP_VERSION": "14000"},
	} {
		c := snapshot.Compiler{Family: "gcc", Version: "13.2.0"}
		set.DescribeLibraries(&c)
		if c.Library != want {
			t.Errorf("%v gives %q, want %q", set, c.Library, want)
		}
	}
}
