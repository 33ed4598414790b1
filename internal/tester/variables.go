package tester

import (
	"context"
	"os"
	"strings"

	"github.com/envprobe/envprobe/toolchains"
)

// variables returns the environment of the project's own command. A cell's values reach it only in this way.
func (w *workspace) variables(ctx context.Context) ([]string, error) {
	cxx, cc, err := w.drivers(ctx, w.cxx, "bin")
	env := append(w.cellVariables(), "CC="+cc, "CXX="+cxx)
	if w.nvcc == nil || err != nil {
		return env, err
	}
	host, cudacxx, home := cxx, w.nvcc.Path, toolkitRoot(w.nvcc)
	var flags, archs []string
	if w.host != w.cxx {
		host, _, err = w.drivers(ctx, w.host, "host")
	}
	if w.byClang() {
		home, err = w.cudaPath()
		cudacxx, flags = cxx, w.clangFlags(home)
	} else if w.need(toolchains.AllowUnsupported).Text != "" {
		env = append(env, extended("NVCC_APPEND_FLAGS", "-allow-unsupported-compiler"))
	}
	for _, target := range w.need(toolchains.Arch).Targets() {
		archs = append(archs, cmakeArchitecture(target.Name, target.Machine, target.PTX))
	}
	if len(archs) > 0 {
		env = append(env, "CUDAARCHS="+strings.Join(archs, ";"))
	}
	if len(flags) > 0 {
		env = append(env, extended("CUDAFLAGS", flags...))
	}
	return append(env, "CUDACXX="+cudacxx, "CUDAHOSTCXX="+host, "CUDA_HOME="+home), err
}

// cellVariables names each of the cell's values, with and without our prefix.
func (w *workspace) cellVariables() (env []string) {
	for _, value := range w.values {
		name := strings.Map(variableRune, value.Key)
		text := strings.ReplaceAll(value.Text(), "\x00", "")
		env = append(env, "ENVPROBE_"+strings.ToUpper(name)+"="+text)
		// An axis called PATH must not replace the machine's.
		if _, taken := os.LookupEnv(name); !taken && name != "" && name[0] > '9' {
			env = append(env, name+"="+text)
		}
	}
	return env
}

// variableRune replaces what a variable's name cannot hold.
func variableRune(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
		return r
	}
	return '_'
}

// extended returns a variable with flags after those that the user has set.
func extended(name string, flags ...string) string {
	return name + "=" + strings.TrimSpace(os.Getenv(name)+" "+strings.Join(flags, " "))
}

func cmakeArchitecture(name string, hasMachineCode, hasPTX bool) string {
	switch {
	case hasMachineCode && !hasPTX:
		return name + "-real"
	case hasPTX && !hasMachineCode:
		return name + "-virtual"
	}
	return name
}
