package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
)

// dryRun is what `nvcc --dryrun` shows of a compilation.
type dryRun struct {
	host     program
	includes []string
	defines  macros.Set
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
		return plan, nil // It has no host compiler.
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
		} else if compiled(headerFlags).MatchString(arg) {
			plan.host.flags = append(plan.host.flags, arg)
		}
	}
}

// headerFlags matches the flags of one word that change which headers are read, or how.
const headerFlags = `^(--sysroot=|-stdlib=|--gcc-|-nostdinc|--no-default-config|-D_GLIBCXX_USE_CXX11_ABI)`
