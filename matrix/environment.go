package matrix

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/installed"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

const (
	buildEnv toolchains.Key = "build_env"
	runEnv   toolchains.Key = "run_env"
)

func isEnvKey(key toolchains.Key) bool { return key == buildEnv || key == runEnv }

// environments lets snapshots supply a matrix's facts.
type environments struct {
	named   map[string]*environment // "" is Options.Env
	defines []toolchains.Key        // those that a rule reads
}

// environment keeps the facts that it hands out, so that a Judge sees the same ones again.
type environment struct {
	*installed.Inventory
	name     string
	supplied map[*snapshot.Compiler]toolchains.Facts
	defines  map[defineQuestion]*toolchains.Fact
	own      toolchains.Facts
}

// openEnvironments probes each environment that a cell names once, so that a bad one is reported before any verdict.
func openEnvironments(ctx context.Context, matrices []*Matrix, dir string, options Options) error {
	opened := map[string]*snapshot.Snapshot{"": options.Env}
	for _, m := range matrices {
		for _, node := range m.envNodes {
			if name := node.Text; opened[name] == nil && name != "" {
				if name != probe.Host && !strings.HasPrefix(name, "docker://") && !filepath.IsAbs(name) {
					name = filepath.Join(dir, name)
				}
				var err error
				opened[node.Text], err = probe.Open(ctx, name, options.Probe)
				if err != nil {
					return node.Pos.Errorf("%w", err)
				}
			}
		}
		if options.Env == nil && len(m.envNodes) == 0 {
			continue
		}
		m.environments = &environments{named: map[string]*environment{}}
		for name, s := range opened {
			if s != nil {
				m.environments.named[name] = newEnvironment(name, s, m.Knowledge)
			}
		}
		for _, rule := range m.Knowledge.Rules() {
			for _, key := range rule.Keys() {
				if _, ok := key.Define(); ok && !slices.Contains(m.environments.defines, key) {
					m.environments.defines = append(m.environments.defines, key)
				}
			}
		}
	}
	return nil
}

var libraries = []toolchains.Key{toolchains.CMake, toolchains.Python, toolchains.Torch, toolchains.CuDNN, toolchains.NCCL}

func newEnvironment(name string, s *snapshot.Snapshot, knowledge *toolchains.Knowledge) *environment {
	if name == "" {
		name = "the " + string(s.Kind)
	}
	e := &environment{
		Inventory: installed.New(s, knowledge), name: name, own: s.Cell(),
		supplied: map[*snapshot.Compiler]toolchains.Facts{}, defines: map[defineQuestion]*toolchains.Fact{},
	}
	for _, fact := range e.own {
		if slices.Contains(libraries, fact.Key) { // a stray library may have nothing to do with the build
			fact.Basis, fact.Details = toolchains.Assumed, map[string]string{"probed": "true"}
			maps.Copy(fact.Details, s.Facts[fact.Key].Details)
		}
	}
	if system := s.Facts[toolchains.OS]; system.State == snapshot.Present {
		e.own = append(e.own, system.As(toolchains.RunOS))
	}
	return e
}

func (es *environments) pick(facts toolchains.Facts, key toolchains.Key) *environment {
	if fact := facts.Get(key); fact != nil {
		return es.named[fact.Value]
	}
	return es.named[""]
}

// apply fills the facts that a cell leaves open, and objects to those that the environments lack.
func (es *environments) apply(declared toolchains.Facts) (facts toolchains.Facts, buildable *bool) {
	if es == nil {
		return declared, nil
	}
	facts = declared
	build, run := es.pick(declared, buildEnv), es.pick(declared, runEnv)
	if build != nil {
		facts = build.supply(facts, true)
		facts = build.supplyDefines(facts, declared, es.defines)
		buildable = new(!slices.ContainsFunc(facts, func(f *toolchains.Fact) bool {
			_, isDefine := f.Key.Define()
			isLacking := f.Objection != nil && f.Objection.Rule == ruleNotInstalled && f.Objection.Severity != toolchains.Warn
			return isLacking && !isDefine || f.Objection != nil && f.Objection.Rule == ruleBrokenVariable
		}))
	}
	if run != nil {
		facts = run.supply(facts, false)
	}
	if compiler := facts.Get(toolchains.Compiler); run != build && compiler != nil && compiler.Details["own_runtime"] != "" {
		elsewhere := *compiler // its rpath leads nowhere on another system
		elsewhere.Details = maps.Clone(compiler.Details)
		delete(elsewhere.Details, "own_runtime")
		facts = facts.With(&elsewhere)
	}
	return facts, buildable
}

const ruleNotInstalled, ruleBrokenVariable = "not-installed", "broken-variable"

func (e *environment) supply(declared toolchains.Facts, forBuild bool) toolchains.Facts {
	offered := e.offer(declared)
	facts := slices.Clone(declared)
	for i, fact := range facts {
		if snapshot.IsBuildKey(fact.Key) == forBuild {
			facts[i] = e.reconcile(fact, offered.Get(fact.Key))
		}
	}
	for _, fact := range offered {
		if snapshot.IsBuildKey(fact.Key) == forBuild && facts.Get(fact.Key) == nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

// offer returns the environment's facts for a build with the toolchain that the cell declares.
func (e *environment) offer(declared toolchains.Facts) toolchains.Facts {
	offered := e.own
	without := func(keys ...toolchains.Key) {
		offered = slices.DeleteFunc(slices.Clone(offered), func(f *toolchains.Fact) bool { return slices.Contains(keys, f.Key) })
	}
	hostKeys := []toolchains.Key{toolchains.CUDAHost, toolchains.CUDALibstdcxx, toolchains.CUDAGlibc}
	for _, role := range []toolchains.Key{toolchains.CUDA, toolchains.Compiler, toolchains.CUDAHost} {
		fact := declared.Get(role)
		if fact == nil || fact.Basis == toolchains.Assumed {
			continue
		}
		switch role {
		case toolchains.CUDA:
			without(toolchains.CUDA, toolchains.CUDAHome, toolchains.CUDAOnPath)
		case toolchains.Compiler: // in a matrix, the compiler is also nvcc's host
			without(append(hostKeys, role, toolchains.Libstdcxx, toolchains.Glibc)...)
		default:
			without(hostKeys...)
		}
		if match := e.Find(fact); match != nil {
			for _, supplied := range e.factsOf(match, role) {
				offered = offered.With(supplied)
			}
		} else if own := e.own.Get(role); own != nil && e.Admits(fact, own.Value) {
			offered = offered.With(own)
		}
	}
	return e.withRelevantVariables(offered, declared)
}

// withRelevantVariables drops the broken CUDA variables for a cell with no toolkit.
// One that the cell's own toolchain may replace only warns.
func (e *environment) withRelevantVariables(offered, declared toolchains.Facts) toolchains.Facts {
	replacedBy := map[toolchains.Key][]toolchains.Key{
		"variable.CXX": {toolchains.Compiler}, "variable.CUDACXX": {toolchains.CUDA},
		"variable.CUDAHOSTCXX": {toolchains.Compiler, toolchains.CUDAHost},
	}
	hasNoToolkit := declared.Get(toolchains.CUDA) != nil && !e.Asks(declared.Get(toolchains.CUDA))
	var relevant toolchains.Facts
	for _, fact := range offered {
		switch {
		case fact.Objection == nil:
		case hasNoToolkit && fact.Key != "variable.CXX" && fact.Key != "variable.CC":
			continue
		case slices.ContainsFunc(replacedBy[fact.Key], func(key toolchains.Key) bool { return declared.Get(key) != nil }):
			softened := *fact
			softened.Objection = &toolchains.Objection{Rule: fact.Objection.Rule, Severity: toolchains.Warn, Message: fact.Objection.Message}
			fact = &softened
		}
		relevant = append(relevant, fact)
	}
	return relevant
}

func (e *environment) factsOf(c *snapshot.Compiler, role toolchains.Key) toolchains.Facts {
	if e.supplied[c].Get(role) == nil {
		found := c.Facts(role, c.Path)
		for _, key := range toolchains.Keys() {
			if found[key].State == snapshot.Present {
				e.supplied[c] = append(e.supplied[c], found[key].As(key))
			}
		}
	}
	keys := map[toolchains.Key][]toolchains.Key{
		toolchains.Compiler: {toolchains.Libstdcxx, toolchains.Glibc, toolchains.CXX11ABI},
		toolchains.CUDAHost: {toolchains.CUDALibstdcxx, toolchains.CUDAGlibc},
	}[role]
	return slices.DeleteFunc(slices.Clone(e.supplied[c]), func(f *toolchains.Fact) bool { return f.Key != role && !slices.Contains(keys, f.Key) })
}

// settings are facts that a build chooses with a flag, whatever is installed.
var settings = []toolchains.Key{toolchains.Std, toolchains.Arch, toolchains.Image, toolchains.AllowUnsupported, toolchains.CXX11ABI, toolchains.CUDACompiler}

// reconcile returns what stands for a declared fact: the environment's more exact one, or itself with an objection.
func (e *environment) reconcile(declared, offered *toolchains.Fact) *toolchains.Fact {
	switch {
	case !slices.Contains(toolchains.Keys(), declared.Key) || slices.Contains(settings, declared.Key) || !e.Asks(declared):
		return declared
	case declared.Key == toolchains.GPU && declared.Basis != toolchains.Assumed:
		if gpu, ok := e.FindGPU(declared); ok {
			return &toolchains.Fact{
				Key: declared.Key, Value: gpu.Name, Details: gpu.Details(), Basis: toolchains.Probed, From: offered.From, Position: declared.Position,
			}
		}
	case offered != nil && (declared.Basis == toolchains.Assumed || e.Admits(declared, offered.Value)):
		exact := *offered
		exact.Position = declared.Position
		if declared.Basis != toolchains.Assumed {
			exact.Basis = toolchains.Probed
		}
		return &exact
	case declared.Basis == toolchains.Assumed:
		return declared
	}
	objection := &toolchains.Objection{Rule: ruleNotInstalled, Severity: toolchains.Fail}
	wanted := toolchains.Describe(declared.Key, declared.Value)
	if has, problem := e.Has(declared.Key); problem != "" {
		objection.Severity, objection.Message = toolchains.Unknown, fmt.Sprintf("could not look for %s in %s: %s", wanted, e.name, problem)
	} else if objection.Message = fmt.Sprintf("%s is not in %s, which has %s", wanted, e.name, has); slices.Contains(libraries, declared.Key) {
		objection.Severity = toolchains.Warn
	}
	unmet := *declared
	unmet.Objection = objection
	return &unmet
}
