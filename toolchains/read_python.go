package toolchains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (k *Knowledge) readPython(text string) (*subject, error) {
	if isNone(text) {
		return nil, nil
	}
	version, freeThreaded := strings.CutSuffix(text, "t")
	v, parts, ok := readVersion(version, "python", "py", "cp", "cpython", "pypy")
	if ok && len(parts) == 1 && len(v.text) > 1 { // cp311
		v = scalarValue(v.text[:1] + "." + v.text[1:])
	}
	if !ok || v.span.major() < 2 || v.span.major() > 4 {
		return nil, malformed(text, "a Python version", "3.12 or 3.14t")
	}
	if freeThreaded {
		v.text += "t"
		return single(v, columns{"free_threaded": scalarValue("true")}), nil
	}
	return single(v, nil), nil
}

func (k *Knowledge) readTorch(text string) (*subject, error) {
	switch text {
	case "none":
		return nil, nil
	case "nightly", "latest", "stable":
		s := single(scalarValue(text), nil)
		s.beyond = fmt.Sprintf("torch %q names no version", text)
		return s, nil
	}
	version, flavour := splitFlavour(text)
	v, parts, ok := readVersion(version, "torch", "pytorch")
	if !ok || parts[0] > 9 {
		return nil, malformed(text, "a PyTorch version", "2.8.0 or 2.8.0+cu128")
	}
	releases := k.table("torch")
	release := releases.holding("", v.span)
	s := single(v, columns{})
	c := floorsBefore(releases, v.span)
	if release != nil {
		c = release.columns.over(c)
	} else if newest := releases[len(releases)-1]; v.span.first > newest.span.last {
		s.beyond = fmt.Sprintf("the data ends at torch %s, before %s", newest.id, v.text)
	}
	if flavour != "" {
		s.text += "+" + flavour
		c = k.flavourColumns(release, flavour).over(c)
	}
	// A nightly or a vendor's build need not be what the release became.
	if _, number := splitName(version); number != v.text && !strings.HasSuffix(number, "x") && !strings.HasSuffix(number, "*") {
		for name, column := range c {
			column.unverified = !strings.HasPrefix(name, "cuda") && !strings.HasSuffix(name, "driver_min")
			c[name] = column
		}
	}
	s.readings[0].columns = c
	return s, nil
}

// floorsBefore returns the floors that older releases prove, since PyTorch never lowers one.
func floorsBefore(releases table, version span) columns {
	floors := columns{}
	for _, release := range releases {
		for _, name := range []string{"python_min", "std_min"} {
			if floor, ok := release.columns[name]; ok && release.span.last < version.first {
				floors[name] = floor
			}
		}
	}
	return floors
}

func splitFlavour(text string) (version, flavour string) {
	version, flavour, _ = strings.Cut(text, "+")
	return version, flavour
}

func (k *Knowledge) flavourColumns(release *row, flavour string) columns {
	flavour, _, _ = strings.Cut(flavour, ".") // cpu.cxx11.abi
	c := columns{"flavour": scalarValue(flavour)}
	if !strings.HasPrefix(flavour, "cu") {
		return c
	}
	toolkit, _ := k.readCUDA(flavour)
	if toolkit == nil {
		return c
	}
	for column, from := range map[string]string{"cuda": "release", "cuda_major": "major", "driver_min": "driver_min"} {
		if v, ok := toolkit.first().columns[from]; ok {
			c[column] = v
		}
	}
	if release == nil {
		return c
	}
	if variant := release.variants.get(flavour); variant != nil {
		return c.over(variant.columns)
	}
	c["unlisted"] = scalarValue(flavour)
	return c
}

// deriveTorch guesses the flavour of a bare version. What the guess brings cannot block.
func deriveTorch(c *cell) *subject {
	torch, ok := find(c.given, Torch)
	if !ok {
		torch = c.get(Image).part(Torch)
	}
	own := torch.first()
	if own.columns["flavour"].text != "" || own.columns["probed"].text != "" || !own.span.isSet() {
		return torch
	}
	release := c.knowledge.table("torch").holding("", own.span)
	if release == nil || len(release.variants) == 0 {
		return torch
	}
	toolkit, abi := c.get(CUDA).first().columns, c.get(CXX11ABI).first()
	fitness := func(variant *row) (score int) {
		major, minor := variant.span.major()/10, variant.span.major()%10 // cu126
		for _, fits := range []bool{
			major == toolkit["major"].span.major(),
			variant.columns["abi"].text == abi.text,
			spanOf(major, minor).first <= toolkit["release"].span.first,
			toolkit == nil && variant.id == release.columns["default"].name,
		} {
			score *= 2
			if fits {
				score++
			}
		}
		return score
	}
	newestFirst := slices.Clone(release.variants)
	slices.Reverse(newestFirst)
	best := slices.MaxFunc(newestFirst, func(a, b *row) int { return cmp.Compare(fitness(a), fitness(b)) }).id
	guessed := *torch
	guess := c.knowledge.flavourColumns(release, cmp.Or(toolkit["flavour_hint"].text, best)).doubted()
	guessed.readings = []reading{{own.value, guess.over(own.columns)}}
	return &guessed
}
