package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"strings"
)

var nvccMark = &mark{
	names: []string{"nvcc"}, before: "Cuda compilation tools, release ", version: `^[\d.]+, V(\d+\.\d+\.\d+)`,
}

// toolkitFromFiles describes a toolkit that may not be run.
func (in *inspector) toolkitFromFiles(ctx context.Context, t *toolkit, root string, asked program) {
	debianBin := path.Join(root, "lib/nvidia-cuda-toolkit/bin")
	t.nvcc.Version = cmp.Or(
		in.versionIn(path.Join(root, "bin/nvcc"), nvccMark),
		in.versionIn(path.Join(debianBin, "nvcc"), nvccMark),
		in.toolkitVersionFile(root),
	)
	t.nvcc.Problem = "only running it could tell"
	t.hostFrom = "nvcc's default, gcc"
	prepended, appended := in.Env["NVCC_PREPEND_FLAGS"], in.Env["NVCC_APPEND_FLAGS"]
	t.bypassGuard = strings.Contains(prepended+appended+in.Env["CUDAFLAGS"], "allow-unsupported-compiler")
	inFlags := capture(`(?:-ccbin|--compiler-bindir)[= ](\S+)`, appended+" "+prepended)
	named := cmp.Or(asked.path, inFlags, in.Env["NVCC_CCBIN"], "gcc")
	if named == "gcc" && in.Exists(path.Join(debianBin, "gcc")) {
		t.hostProblem = "Debian's wrapper picks it only when it runs"
		return
	}
	if host := in.behindLauncher(in.onPath(named)); host != "" {
		t.host = in.compiler(ctx, program{path: host})
	}
}

func isToolkitVersionFile(name string) bool {
	hasItsName := strings.HasSuffix(name, "/version.json") || strings.HasSuffix(name, "/version.txt")
	return hasItsName && strings.Contains(name, "cuda")
}

// toolkitVersionFile trusts only the major and minor of the toolkit's own version.
func (in *inspector) toolkitVersionFile(root string) string {
	var components map[string]struct{ Version string }
	// A broken file gives no version.
	_ = json.Unmarshal([]byte(in.Text(path.Join(root, "version.json"))), &components)
	return cmp.Or(components["cuda_nvcc"].Version, capture(`^(\d+\.\d+)`, components["cuda"].Version),
		capture(`CUDA Version (\d+\.\d+\.\d+)`, in.Text(path.Join(root, "version.txt"))))
}
