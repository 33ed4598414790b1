package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// toolkit is one nvcc, with the host compiler that it calls.
type toolkit struct {
	nvcc        snapshot.Compiler
	host        snapshot.Compiler // its Path is empty if there is none
	hostFrom    string
	hostProblem string // why it is not known
	bypassGuard bool
}

// dryRun is what `nvcc --dryrun` shows of a compilation.
type dryRun struct {
	host     program
	includes []string
	defines  macros.Set
}

func (in *inspector) toolkit(ctx context.Context, p program) toolkit {
	t := toolkit{nvcc: snapshot.Compiler{Path: p.path, Family: "nvcc", Defines: map[string]string{}, Details: map[string]string{}}}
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
		t.nvcc.Version = cmp.Or(in.digest(path.Join(root, "bin/nvcc")), in.digest(path.Join(root, "lib/nvidia-cuda-toolkit/bin/nvcc")), in.toolkitVersionFile(root))
		t.nvcc.Problem, t.hostFrom = "only running it could tell", "nvcc's default, gcc"
		t.bypassGuard = strings.Contains(in.Env["NVCC_PREPEND_FLAGS"]+in.Env["NVCC_APPEND_FLAGS"]+in.Env["CUDAFLAGS"], "allow-unsupported-compiler")
		named := cmp.Or(asked.path, capture(`(?:-ccbin|--compiler-bindir)[= ](\S+)`, in.Env["NVCC_APPEND_FLAGS"]+" "+in.Env["NVCC_PREPEND_FLAGS"]), in.Env["NVCC_CCBIN"], "gcc")
		if named == "gcc" && in.Exists(path.Join(root, "lib/nvidia-cuda-toolkit/bin/gcc")) {
			t.hostProblem = "Debian's wrapper picks it only when it runs"
		} else if host := in.behindLauncher(in.onPath(named)); host != "" {
			t.host = in.compiler(ctx, program{path: host})
		}
	} else {
		plan = in.runNVCC(ctx, &t, command, asked)
	}
	t.nvcc.Host, t.nvcc.Target = t.host.Path, t.host.Target
	for _, include := range append(plan.includes, slices.Concat(in.Glob(root, "include"), in.Glob(root, "targets/*/include"))...) {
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
		if asked.path == "" || in.depth != Everything {
			return
		}
		if own, err := in.dryRun(ctx, command[:len(command)-2]); err == nil && own.host.path != "" && !in.isSameInstallation(own.host.path, asked.path) {
			in.note("CMake makes nvcc call %s (CUDAHOSTCXX); a build that calls nvcc itself gets %s", asked.path, own.host.path)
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

func (in *inspector) isSameInstallation(a, b string) bool {
	driver := strings.NewReplacer("clang++", "clang", "g++", "gcc", "c++", "gcc")
	return driver.Replace(in.resolved(a)) == driver.Replace(in.resolved(b))
}

func (in *inspector) dryRun(ctx context.Context, command []string) (dryRun, error) {
	output, err := in.ask(ctx, "", append(slices.Clip(command), "--dryrun", "-E", "-x", "cu", "/dev/null")...)
	plan := dryRun{defines: macros.Set{}}
	searchPath := in.Env["PATH"]
	for line := range strings.Lines(output.Stderr) {
		step, _ := strings.CutPrefix(strings.TrimSpace(line), "#$ ")
		if value, ok := strings.CutPrefix(step, "PATH="); ok {
			searchPath = value
		} else if argv := words(step); plan.host.path == "" && slices.Contains(argv, "-D__NVCC__") {
			plan.host.path = in.behindLauncher(in.Find(argv[0], searchPath))
			plan.readArguments(argv[1:])
		}
	}
	if err != nil && strings.Contains(output.Stderr, "No such file or directory") {
		return plan, nil // it has no host compiler
	}
	return plan, err
}

// readArguments keeps the flags that decide which headers the host compiler reads.
func (plan *dryRun) readArguments(args []string) {
	for i, arg := range args {
		if define, ok := strings.CutPrefix(arg, "-D"); ok {
			name, value, _ := strings.Cut(define, "=")
			plan.defines[name] = cmp.Or(value, "1")
		}
		if include, ok := strings.CutPrefix(arg, "-I"); ok {
			plan.includes = append(plan.includes, include)
		}
		if slices.Contains([]string{"--sysroot", "-isysroot", "-isystem", "-idirafter"}, arg) && i+1 < len(args) {
			plan.host.flags = append(plan.host.flags, arg, args[i+1])
		} else if compiled(`^(--sysroot=|-stdlib=|--gcc-|-nostdinc|--no-default-config|-D_GLIBCXX_USE_CXX11_ABI)`).MatchString(arg) {
			plan.host.flags = append(plan.host.flags, arg)
		}
	}
}

// toolkitVersionFile trusts only the major and minor of the toolkit's own version.
func (in *inspector) toolkitVersionFile(root string) string {
	var components map[string]struct{ Version string }
	_ = json.Unmarshal([]byte(in.Text(path.Join(root, "version.json"))), &components) // a broken file gives no version
	return cmp.Or(components["cuda_nvcc"].Version, capture(`^(\d+\.\d+)`, components["cuda"].Version),
		capture(`CUDA Version (\d+\.\d+\.\d+)`, in.Text(path.Join(root, "version.txt"))))
}

func (in *inspector) recordCUDA(ctx context.Context, picked program, toolkits []toolkit, all *[]snapshot.Compiler) {
	hostKeys := []toolchains.Key{toolchains.CUDAHost, toolchains.CUDALibstdcxx, toolchains.CUDAGlibc}
	if picked.path == "" {
		in.recordEach(snapshot.Missing(picked.from), append(hostKeys, toolchains.CUDA, toolchains.CUDACompiler)...)
	} else {
		t := &toolkits[0]
		t.nvcc.Picked = []toolchains.Key{toolchains.CUDA}
		in.record(t.nvcc.Facts(toolchains.CUDA, picked.from+in.method(" --version")))
		in.record(facts{toolchains.CUDACompiler: snapshot.Found("nvcc", picked.from)})
		if clang, _ := in.fromVariable("CUDACXX"); isClang(clang) {
			in.record(facts{toolchains.CUDACompiler: snapshot.Found("clang", clang.from)})
			t.host, t.hostFrom = in.compiler(ctx, clang), clang.from
		}
		in.recordHost(t, hostKeys)
	}
	inHome, onPath := in.cudaHomeNVCC(), program{path: in.behindLauncher(in.onPath("nvcc")), from: "nvcc"}
	isChosen := inHome.path != "" || in.Env["CUDACXX"] != "" // Otherwise every build system takes the one on PATH.
	for _, t := range toolkits {
		*all = append(*all, t.nvcc)
		i := slices.IndexFunc(*all, func(c snapshot.Compiler) bool {
			return in.isSameInstallation(c.Path, t.host.Path) && c.Library == t.host.Library && c.Glibc == t.host.Glibc
		})
		if i >= 0 {
			(*all)[i].Picked = append((*all)[i].Picked, t.host.Picked...)
			(*all)[len(*all)-1].Host = (*all)[i].Path
		} else if t.host.Path != "" {
			*all = append(*all, t.host)
		}
		for key, other := range map[toolchains.Key]program{toolchains.CUDAHome: inHome, toolchains.CUDAOnPath: onPath} {
			if other.path != "" && isChosen && t.nvcc.Version != "" && in.resolved(other.path) == in.resolved(t.nvcc.Path) {
				in.record(facts{key: snapshot.Found(t.nvcc.Version, other.from)})
			}
		}
	}
}

func (in *inspector) recordHost(t *toolkit, hostKeys []toolchains.Key) {
	if t.bypassGuard {
		in.record(facts{toolchains.AllowUnsupported: snapshot.Found("true", "nvcc's flags")})
	}
	switch {
	case t.host.Path != "":
		t.host.Picked = []toolchains.Key{toolchains.CUDAHost}
		in.record(t.host.Facts(toolchains.CUDAHost, t.hostFrom))
	case t.hostProblem == "":
		in.recordEach(snapshot.Missing("nvcc finds no host compiler"), hostKeys...)
	default:
		in.recordEach(snapshot.Unseen(t.hostProblem), hostKeys...)
	}
}
