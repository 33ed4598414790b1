package eval

import (
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func braced(word, prefix string) (name string, ok bool) {
	name, ok = strings.CutPrefix(word, prefix+"{")
	return strings.TrimSuffix(name, "}"), ok
}

// setCommand also serves unset, which is set without a value.
func (e *evaluator) setCommand(c call) {
	name, count := c.arg(0), len(c.args)
	if variable, ok := braced(name.Text, "ENV"); ok {
		e.put(e.env, variable, e.trace(c, variable, c.slice(1, 2).join("")))
		return
	}
	if variable, ok := braced(name.Text, "CACHE"); ok {
		e.put(e.cache, variable, unknown())
		return
	}
	value := func(end int) job.Value {
		if end <= 1 {
			return job.Value{Assumed: c.isGuess}
		}
		return e.trace(c, name.Text, c.slice(1, end).join(";"))
	}
	cacheAt := c.index("CACHE")
	switch {
	case count > 1 && c.last().Text == "PARENT_SCOPE":
		if e.scope.parent != nil {
			e.put(e.scope.parent.Store, name.Text, value(count-1))
		}
	case c.name == "unset" && cacheAt == 1:
		e.put(e.cache, name.Text, value(0))
		e.put(e.typed, name.Text, value(0))
	case cacheAt > 0 && count-cacheAt >= 3:
		v := value(cacheAt)
		v.IsSet = true
		kind := c.word(cacheAt + 1)
		if given := e.cache.Get(name.Text); oneOf(kind, "PATH", "FILEPATH") && !e.typed.Get(name.Text).IsSet {
			// CMake makes such a path absolute, if the command line gave it without a type.
			e.put(e.cache, name.Text, given.Assuming(!isOff(given.Text) && !isAbsolute(given.Text)))
		}
		e.setCache(name.Text, v, c.last().Text == "FORCE" || kind == "INTERNAL", e.policy("CMP0126"))
	default:
		e.set(name.Text, value(count))
	}
}

// setCache adds an entry to the cache. Unless keepsNormal holds, a new entry removes the normal variable.
func (e *evaluator) setCache(name string, v job.Value, isForced bool, keepsNormal job.Truth) {
	isNew := job.Yes
	if !isForced {
		old := e.cache.Get(name)
		isNew = guessed(isDefined(e.typed.Get(name)).Not(), !old.IsSet && old.Assumed)
		isForeign := strings.HasPrefix(name, "CMAKE_") && e.state.Get(subtreeSeen).IsSet
		if old.IsSet {
			v = old
		} else {
			v = v.Assuming(old.Assumed || isForeign)
		}
	}
	e.put(e.cache, name, v)
	e.put(e.typed, name, text(""))
	if normal := e.scope.Get(name); normal.IsSet || normal.Assumed {
		e.set(name, choose(isNew.And(keepsNormal.Not()), job.Value{}, normal))
	}
}

func (e *evaluator) option(c call) {
	initial := choose(job.Is(isOn(c.word(2)), c.arg(2)), text("ON"), text("OFF"))
	e.declareOption(c, initial)
}

func (e *evaluator) declareOption(c call, initial job.Value) {
	name := c.word(0)
	initial = e.trace(c, name, initial.Assuming(c.arg(0).Assumed))
	isShadowed := isDefined(e.scope.Get(name)).And(e.policy("CMP0077"))
	e.branch(isShadowed, nil, func() exit {
		e.setCache(name, initial, false, job.No)
		return exit{}
	})
}

// dependentOption follows cmake_dependent_option(name help default conditions forced).
func (e *evaluator) dependentOption(c call) {
	isAvailable := guessed(job.Yes, c.arg(3).Assumed)
	for _, condition := range words(c.word(3)) {
		isAvailable = isAvailable.And(e.conditionIn(condition))
	}
	name := c.word(0)
	e.branch(isAvailable, func() exit {
		e.option(c)
		e.setCache(name, e.get(name).With(e.get(name).Text), true, e.policy("CMP0126"))
		return exit{}
	}, func() exit {
		e.assign(c, c.arg(0), c.arg(4))
		return exit{}
	})
}
