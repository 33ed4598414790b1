package toolchains

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// flavoured is the family of the torch versions that name a flavour.
const flavoured = "+cu"

// Steps lists, oldest first, the values that fixes and suggestions choose among. A compiler or a system needs its family.
func (k *Knowledge) Steps(key Key, family string) []string {
	switch key {
	case CUDA, CuDNN:
		return k.table(string(key)).ids()
	case Compiler, CUDAHost:
		return k.compilerLadder(family)
	case Libstdcxx, RunLibstdcxx:
		var majors []string
		for _, gcc := range k.compilerLadder("gcc") {
			majors = append(majors, strings.TrimPrefix(gcc, "gcc "))
		}
		return majors
	case Glibc, RunGlibc:
		return k.columnLadder(Glibc, "os", "glibc")
	case OS, RunOS:
		return k.systemLadder(family)
	case Driver:
		return k.driverLadder()
	case Torch:
		return k.torchLadder(family == flavoured)
	case Python:
		return k.columnLadder(Python, "torch", "python_min", "python_max")
	case Std:
		return []string{"11", "14", "17", "20", "23", "26"}
	case CMake:
		return []string{"3.8", "3.18", "3.23", "3.25.2", "3.31.9", "4.1.1", "4.4"}
	case CXX11ABI:
		return []string{"0", "1"}
	}
	return nil
}

func (t table) ids() []string {
	ids := make([]string, len(t))
	for i, r := range t {
		ids[i] = r.id
	}
	return ids
}

func (k *Knowledge) compilerLadder(name string) []string {
	family := k.table("compiler").get(name)
	if family == nil || !family.columns["last"].span.isSet() {
		return nil
	}
	steps := slices.Clone(family.columns["steps"].list)
	if len(steps) == 0 {
		// The two oldest majors have minor versions that differ too much to be named as one.
		for major := family.columns["first"].span.major() + 2; major <= family.columns["last"].span.major(); major++ {
			steps = append(steps, strconv.Itoa(major))
		}
	}
	for i, step := range steps {
		steps[i] = name + " " + step
	}
	return steps
}

func (k *Knowledge) systemLadder(name string) []string {
	systems := k.table("os")
	releases := name
	if family := systems.get(name); family != nil && family.columns["same_as"].name != "" {
		releases = family.columns["same_as"].name
	}
	var steps []string
	for _, id := range systems.named(releases).ids() {
		steps = append(steps, name+strings.TrimPrefix(id, releases))
	}
	return steps
}

// driverLadder names a branch by a toolkit's exact floor where it has one.
func (k *Knowledge) driverLadder() []string {
	var steps []string
	for _, branch := range k.table("driver") {
		floor := value{text: branch.id}
		for _, toolkit := range k.table("cuda") {
			if v := toolkit.columns["driver_min"]; branch.span.contains(v.span) && v.span.first > floor.span.first {
				floor = v
			}
		}
		if branch.columns["platform"].text == "" {
			steps = append(steps, floor.text)
		}
	}
	return steps
}

func (k *Knowledge) torchLadder(withFlavours bool) []string {
	if !withFlavours {
		return k.table("torch").ids()
	}
	var steps []string
	for _, release := range k.table("torch") {
		for _, flavour := range release.variants {
			steps = append(steps, release.id+"+"+flavour.id)
		}
	}
	return steps
}

func (k *Knowledge) columnLadder(key Key, tableName string, columnNames ...string) []string {
	var steps []string
	for _, r := range k.table(tableName) {
		for _, name := range columnNames {
			if text := r.columns[name].text; text != "" {
				steps = union(steps, []string{text})
			}
		}
	}
	return k.sorted(key, steps)
}

func (k *Knowledge) sorted(key Key, texts []string) []string {
	values := make(map[string]Value, len(texts))
	for _, text := range texts {
		values[text], _ = k.Read(key, text)
	}
	slices.SortStableFunc(texts, func(a, b string) int { return values[a].Compare(values[b]) })
	return texts
}

// archSteps offers the list without what the toolkit lacks, then with the GPU's own target. Both keep the
// list's spelling, because CMake and PyTorch don't read each other's.
func archSteps(c *cell, written *Fact) (steps []string) {
	if written == nil {
		return nil
	}
	toolkit := c.get(CUDA).first().span
	isLacking := func(target reading) bool {
		first, gone := target.columns["first"].span, cmp.Or(target.columns["deprecated"].span, target.columns["removed"].span)
		return toolkit.isSet() && (!first.isSet() || toolkit.first < first.first || gone.isSet() && toolkit.first >= gone.first)
	}
	kept := slices.DeleteFunc(splitTargets(written.Value), func(item string) bool {
		targets, err := c.knowledge.readArch(item)
		return err != nil || targets == nil || slices.ContainsFunc(targets.readings, isLacking)
	})
	separator := ";"
	if at := strings.IndexAny(strings.TrimSpace(written.Value), " ;,"); at >= 0 {
		separator = strings.TrimSpace(written.Value)[at : at+1]
	}
	if len(kept) > 0 {
		steps = append(steps, strings.Join(kept, separator))
	}
	if own := c.get(GPU).first().columns["id"].text; own != "" {
		if strings.Contains(written.Value, ".") {
			own = own[:len(own)-1] + "." + own[len(own)-1:]
		} else if strings.Contains(written.Value, "sm_") {
			own = "sm_" + own
		}
		steps = append(steps, strings.Join(append(kept, own), separator))
	}
	return steps
}
