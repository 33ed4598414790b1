package inspect

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
)

// toolkit is one nvcc, with the host compiler that it calls.
type toolkit struct {
	nvcc        snapshot.Compiler
	host        snapshot.Compiler // Its Path is empty if there is none.
	hostFrom    string
	hostProblem string // This says why the host is not known.
	bypassGuard bool
}

func (in *inspector) toolkit(ctx context.Context, p program) toolkit {
	t := toolkit{
		nvcc: snapshot.Compiler{Path: p.path, Family: "nvcc", Defines: map[string]string{}, Details: map[string]string{}},
	}
	root := path.Dir(path.Dir(in.resolved(p.path)))
	// CMake adds CUDAFLAGS and -ccbin $CUDAHOSTCXX. nvcc itself reads its NVCC_ variables.
	command := slices.Concat([]string{p.path}, harmless(p.flags), harmless(words(in.Env["CUDAFLAGS"])))
	asked := in.askedHost()
	t.hostFrom = "nvcc --dryrun"
	if asked.path != "" {
		command, t.hostFrom = append(command, "-ccbin", asked.path), "$CUDAHOSTCXX, as CMake passes it"
	}
	var plan dryRun
	if in.Run == nil {
		in.toolkitFromFiles(ctx, &t, root, asked)
	} else {
		plan = in.runNVCC(ctx, &t, command, asked)
	}
	t.nvcc.Host, t.nvcc.Target = t.host.Path, t.host.Target
	includes := slices.Concat(plan.includes, in.Glob(root, "include"), in.Glob(root, "targets/*/include"))
	for _, include := range includes {
		if guards := in.Text(path.Join(include, "crt/host_config.h")); guards != "" {
			readLimits(t.nvcc.Details, guards, in.Text(path.Join(include, "crt/math_functions.h")))
			break
		}
	}
	return t
}

func (in *inspector) askedHost() program {
	p, _ := in.fromVariable("CUDAHOSTCXX")
	return p
}

func (in *inspector) runNVCC(ctx context.Context, t *toolkit, command []string, asked program) (plan dryRun) {
	var targets string
	var dump macros.Set
	parallel(func() {
		output, err := in.ask(ctx, "", command[0], "--version")
		t.nvcc.Version = capture(`release [\d.]+, V(\d+\.\d+\.\d+)`, output.Stdout)
		if err != nil {
			t.nvcc.Problem = err.Error()
		} else if t.nvcc.Version == "" {
			t.nvcc.Problem = "nvcc --version printed no version"
		}
	}, func() {
		if output, err := in.ask(ctx, "", command[0], "--list-gpu-code"); err == nil {
			targets = strings.Join(compiled(`sm_\d+\b`).FindAllString(output.Stdout, -1), " ")
		}
	}, func() {
		var err error
		plan, err = in.dryRun(ctx, command)
		if err != nil {
			t.hostProblem = err.Error()
		} else if plan.host.path != "" {
			t.host = in.compiler(ctx, plan.host)
		}
	}, func() {
		if asked.path != "" && in.depth == Everything {
			withoutCCBin := command[:len(command)-2]
			in.noteOtherHost(ctx, withoutCCBin, asked)
		}
	}, func() {
		if in.depth == Everything {
			// A rejected host compiler makes this fail, but gcc prints the macros all the same.
			output, _ := in.ask(ctx, "", append(slices.Clip(command), "-E", "-Xcompiler", "-dM", "-x", "cu", "/dev/null")...)
			dump = macros.Parse(output.Stdout)
		}
	})
	if targets != "" {
		t.nvcc.Details["targets"] = targets
	}
	if len(dump) > 0 {
		t.nvcc.Defines, t.nvcc.DefaultStd = dump, dump.Std()
	} else if plan.defines != nil {
		t.nvcc.Defines = plan.defines
	}
	t.bypassGuard = plan.defines["__NV_NO_HOST_COMPILER_CHECK"] != ""
	return plan
}

// noteOtherHost says so if nvcc, left to itself, calls another host than the one that CMake asks for.
func (in *inspector) noteOtherHost(ctx context.Context, command []string, asked program) {
	own, err := in.dryRun(ctx, command)
	if err == nil && own.host.path != "" && !in.isSameInstallation(own.host.path, asked.path) {
		in.note("CMake makes nvcc call %s (CUDAHOSTCXX); a build that calls nvcc itself gets %s",
			asked.path, own.host.path)
	}
}

func (in *inspector) isSameInstallation(a, b string) bool {
	driver := strings.NewReplacer("clang++", "clang", "g++", "gcc", "c++", "gcc")
	return driver.Replace(in.resolved(a)) == driver.Replace(in.resolved(b))
}
