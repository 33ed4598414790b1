package inspect

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/macros"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// librarySource brings in the library's feature-test macros. Before <version> they were spread over all headers.
const librarySource = `#include <limits.h>
#ifdef __has_include
#if __has_include(<version>)
#include <version>
#define ENVPROBE_HAS_VERSION_HEADER 1
#endif
#endif
#include <cstddef>
`

// draftNames spells each standard as both old and new compilers take it.
var draftNames = map[string]string{"03": "03", "11": "11", "14": "1y", "17": "1z", "20": "2a", "23": "2b", "26": "2c"}

// withStandards adds how the library's headers, and then each C++ standard, change a compiler's macros.
func (in *inspector) withStandards(ctx context.Context, p program, c snapshot.Compiler) snapshot.Compiler {
	if in.depth != Everything || c.Problem != "" {
		return c
	}
	flags := harmless(p.flags)
	dump := func(flags ...string) macros.Set {
		argv := slices.Concat([]string{c.Path}, flags, []string{"-dM", "-E", "-x", "c++", "-"})
		output, err := in.ask(ctx, librarySource, argv...)
		if err != nil {
			return nil
		}
		return macros.Parse(output.Stdout)
	}
	years := slices.Sorted(maps.Keys(draftNames))
	dumps := make([]macros.Set, len(years))
	var usual macros.Set
	// Only three run at a time, so that a machine with many compilers does not time out under our own load.
	everyOther := func(first int) func() {
		return func() {
			for i := first; i < len(years); i += 2 {
				dumps[i] = dump(append(slices.Clip(flags), "-std=gnu++"+draftNames[years[i]])...)
			}
		}
	}
	parallel(func() { usual = dump(flags...) }, everyOther(0), everyOther(1))
	if len(usual) == 0 {
		return c
	}
	c.Standards = map[string]map[string]string{"default": changes(c.Defines, usual)}
	for i, year := range years {
		if len(dumps[i]) > 0 {
			c.Standards[year] = changes(usual, dumps[i])
		}
	}
	return c
}

func changes(before, after map[string]string) map[string]string {
	changed := map[string]string{}
	for name, value := range after {
		// A rule cannot ask about a macro that takes parameters.
		if old, had := before[name]; (!had || old != value) && !strings.Contains(name, "(") {
			changed[name] = value
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept && !strings.Contains(name, "(") {
			changed[name] = toolchains.Undefined
		}
	}
	return changed
}
