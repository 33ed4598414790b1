// Package inspect finds the facts of a machine or an image.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// Depth says how much to find out.
type Depth uint8

// The depths.
const (
	Everything Depth = iota
	Toolchains       // compilers and toolkits alone, without nvcc's defines: enough to say what can be built
	Hardware         // Toolchains, and the driver and GPU
)

type facts = map[toolchains.Key]snapshot.Fact

type inspector struct {
	*machine.Machine
	depth    Depth
	packages func() map[string]string
	ldCache  func() string

	mutex    sync.Mutex
	result   *snapshot.Snapshot
	answered map[string]func() (machine.Output, error)
}

// Machine runs the probes in parallel. The result may hold secrets and user names until it is scrubbed.
func Machine(ctx context.Context, m *machine.Machine, depth Depth) *snapshot.Snapshot {
	in := &inspector{Machine: m, depth: depth, result: snapshot.New(snapshot.Machine), answered: map[string]func() (machine.Output, error){}}
	in.packages = sync.OnceValue(in.readPackages)
	in.ldCache = sync.OnceValue(func() string { return m.Text("/etc/ld.so.cache") })
	if m.Run == nil {
		in.result.Kind = snapshot.Image
	}
	probes := []func(context.Context){in.system, in.toolchains, in.variables}
	switch {
	case m.OS == "windows":
		probes = probes[:1]
	case depth == Hardware:
		probes = append(probes, in.driver)
	case depth == Everything:
		probes = append(probes, in.driver, in.cmake, in.libraries)
	}
	var jobs []func()
	for _, probe := range probes {
		jobs = append(jobs, func() { probe(ctx) })
	}
	parallel(jobs...)
	for _, key := range []toolchains.Key{toolchains.Compiler, toolchains.CUDA, toolchains.Driver, toolchains.GPU, toolchains.RunGlibc, toolchains.Python} {
		if _, ok := in.result.Facts[key]; !ok && depth == Everything {
			in.result.Facts[key] = snapshot.Unseen("envprobe cannot probe this on " + m.OS)
		}
	}
	slices.Sort(in.result.Notes)
	return in.result
}

func (in *inspector) record(found facts) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	maps.Copy(in.result.Facts, found)
}

func (in *inspector) note(format string, args ...any) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(in.result.Notes, text) {
		in.result.Notes = append(in.result.Notes, text)
	}
}

// ask runs a command once, however many probes need its answer.
func (in *inspector) ask(ctx context.Context, stdin string, argv ...string) (machine.Output, error) {
	question := stdin + "\x00" + strings.Join(argv, "\x00")
	in.mutex.Lock()
	if in.answered[question] == nil {
		in.answered[question] = sync.OnceValues(func() (machine.Output, error) { return in.Run(ctx, argv, stdin) })
	}
	answer := in.answered[question]
	in.mutex.Unlock()
	output, err := answer()
	if err != nil {
		err = fmt.Errorf("%s: %w", path.Base(argv[0]), err)
	}
	return output, err
}

func (in *inspector) onPath(name string) string { return in.Find(name, in.Env["PATH"]) }

func (in *inspector) resolved(name string) string {
	resolved, _ := in.Resolve(name)
	return cmp.Or(resolved, name)
}

func parallel(jobs ...func()) {
	var group errgroup.Group
	for _, job := range jobs {
		group.Go(func() error { job(); return nil })
	}
	_ = group.Wait() // a probe's failure is a fact, not an error
}

var patterns sync.Map // text -> *regexp.Regexp

// compiled returns a pattern, compiling it on first use so that start-up pays for none.
func compiled(pattern string) *regexp.Regexp {
	if re, ok := patterns.Load(pattern); ok {
		return re.(*regexp.Regexp)
	}
	re := regexp.MustCompile(pattern)
	patterns.Store(pattern, re)
	return re
}

// capture returns the pattern's first group in text, or "".
func capture(pattern, text string) string {
	if match := compiled(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
