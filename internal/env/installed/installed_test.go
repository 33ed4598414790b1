package installed_test

import (
	"testing"

	"github.com/envprobe/envprobe/internal/env/installed"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

func inventory() *installed.Inventory {
	s := snapshot.New(snapshot.Machine)
	s.Facts[toolchains.OS] = snapshot.Found("ubuntu 22.04", "")
	s.Facts[toolchains.GPU] = snapshot.Found("NVIDIA A10G", "")
	s.Facts[toolchains.Driver] = snapshot.Unseen("it hangs")
	s.Facts[toolchains.Compiler] = snapshot.Found("gcc 13.2.0", "")
	s.Compilers = []snapshot.Compiler{
		{Family: "gcc", Version: "12.3.0"},
		{Family: "gcc", Version: "13.2.0", Picked: []toolchains.Key{toolchains.Compiler}},
		{Family: "nvcc", Version: "12.4.131"},
	}
	return installed.New(s, toolchains.Builtin())
}

func declare(key toolchains.Key, value string) *toolchains.Fact {
	return &toolchains.Fact{Key: key, Value: value, Basis: toolchains.Declared}
}

func TestFindPrefersThePickedCompiler(t *testing.T) {
	for value, want := range map[string]string{"gcc": "gcc 13.2.0", "gcc 12": "gcc 12.3.0", "gcc 14": "", "clang": ""} {
		got := ""
		if c := inventory().Find(declare(toolchains.Compiler, value)); c != nil {
			got = c.Name()
		}
		if got != want {
			t.Errorf("%s finds %q, want %q", value, got, want)
		}
	}
}

func TestFindGPU(t *testing.T) {
	for value, want := range map[string]bool{"A10G": true, "sm_86": true, "H100": false} {
		if _, got := inventory().FindGPU(declare(toolchains.GPU, value)); got != want {
			t.Errorf("%s is found: %t", value, got)
		}
	}
}

func TestCanBuildNeedsAllOfADeclaredToolchain(t *testing.T) {
	gcc := declare(toolchains.Compiler, "gcc 12")
	for name, c := range map[string]struct {
		cell toolchains.Facts
		want bool
	}{
		"all installed":     {toolchains.Facts{gcc, declare(toolchains.CUDA, "12.4"), declare(toolchains.OS, "linux")}, true},
		"no toolkit wanted": {toolchains.Facts{gcc, declare(toolchains.CUDA, "none")}, true},
		"another toolkit":   {toolchains.Facts{gcc, declare(toolchains.CUDA, "12.8")}, false},
		"another system":    {toolchains.Facts{gcc, declare(toolchains.OS, "windows")}, false},
		"no toolchain":      {toolchains.Facts{declare(toolchains.OS, "linux")}, false},
	} {
		if got := inventory().CanBuild(c.cell); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestHasTellsNoneFromUnknown(t *testing.T) {
	if has, problem := inventory().Has(toolchains.Compiler); has != "gcc 12.3.0, gcc 13.2.0" || problem != "" {
		t.Errorf("compiler: %q, %q", has, problem)
	}
	if has, problem := inventory().Has(toolchains.Driver); has != "" || problem != "it hangs" {
		t.Errorf("driver: %q, %q", has, problem)
	}
}
