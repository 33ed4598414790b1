//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/env/inspect"
	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/internal/tester/cache"
)

func (b bench) tester() {
	jobs := strconv.Itoa(runtime.NumCPU())
	test := []string{
		b.envprobe, "test", b.write("small.toml", small), "--install", "-j", jobs,
		"--logs", "logs", "--format", "json", "-o", "result.json",
	}
	b.compare(1, test)
	var tested result.Document
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(b.dir, "result.json"))), &tested))
	var commands string
	for _, cell := range tested.Cells {
		commands += cell.Test.Command + " 2>&1\n"
	}
	m := b.compare(3, test,
		[]string{"xargs", "-a", b.write("commands", commands), "-d", "\n", "-n", "1", "-P", jobs, "sh", "-c"})
	row("`test`, 24 cells, toolchains cached", "1.15 times `xargs -P`", "%.2f times", m[0].over(m[1]))
}

// snapshot sets the probe against a shell that starts, all at once, the very commands that the probe ran.
func (b bench) snapshot() {
	c := must(cache.Open())
	dirs := []string{"/usr/bin", "/bin"}
	for _, request := range []cache.Request{{Kind: cache.CUDA, Version: "12.4"}, {Kind: cache.Clang, Version: "19"}} {
		must(0, c.Install(context.Background(), request, func() {}))
		dirs = append(dirs, filepath.Join(c.Dir, "toolchains", string(request.Kind)+"-"+request.Version, "bin"))
	}
	shell := must(exec.LookPath("sh"))
	must(0, os.Setenv("PATH", strings.Join(dirs, ":")))
	host := machine.Host(time.Minute)
	var mutex sync.Mutex
	var script string
	run := host.Run
	host.Run = func(ctx context.Context, argv []string, stdin string) (machine.Output, error) {
		mutex.Lock()
		script += fmt.Sprintf("%s <%s 2>&1 &\n", safe.ShellLine(argv), b.write(fmt.Sprint("stdin", len(script)), stdin))
		mutex.Unlock()
		return run(ctx, argv, stdin)
	}
	inspect.Machine(context.Background(), host, inspect.Everything)
	m := b.compare(31, []string{b.envprobe, "snapshot"}, []string{shell, b.write("children.sh", script+"wait\n")})
	row("`snapshot` with nvcc, gcc and clang", "1.25 times its children", "%.2f times (%d children)",
		m[0].over(m[1]), strings.Count(script, "\n"))
}
