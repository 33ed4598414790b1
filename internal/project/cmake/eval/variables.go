package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// Our own variables and entries of the state begin with a character that no project uses.
const (
	hidden       = "\x01"
	policyName   = hidden + "policy"
	matchName    = hidden + "match"
	packageSeen  = hidden + "package"    // A package's files were not read, and may have set names of their own.
	subtreeSeen  = hidden + "subproject" // A subproject was not read, and may have added to the cache.
	minimumCMake = hidden + "minimum"
)

// reading says which versions something has read.
type reading uint8

const (
	readsCompiler reading = 1 << iota
	readsToolkit
)

// pattern stands for variables that something unread may have set.
type pattern struct {
	prefix, suffix string
	value          job.Value
}

func (p pattern) matches(name string) bool {
	return strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name, p.suffix)
}

// get returns a normal variable, or else the cache's entry, or else what CMake itself defines.
func (e *evaluator) get(name string) job.Value {
	e.read |= e.derived[name] | versionRead(name)
	v := e.scope.Get(name)
	if v.IsSet && !mayBeEmpty(v) || !v.IsKnown() {
		return v
	}
	if cached := e.cache.Get(name); cached.IsSet {
		return cached.Assuming(v.Assumed)
	} else if cached.Assumed {
		v.Assumed = true
	}
	if own, ok := e.builtin(name); ok {
		return own
	}
	for _, p := range slices.Backward(e.patterns) {
		if p.matches(name) {
			return p.value
		}
	}
	isCMakes := strings.HasPrefix(name, "CMAKE_")
	if isCMakes && !isLeftToProjects(name) {
		return unknown()
	}
	isForeign := e.state.Get(subtreeSeen).IsSet || !isCMakes && e.state.Get(packageSeen).IsSet
	return v.Assuming(isForeign && !e.names[name])
}

// own returns a variable that the project is about to add to, and so takes for its own.
func (e *evaluator) own(name string) job.Value {
	if hasHole(name) {
		return unknown()
	}
	e.names[name] = true
	return e.get(name)
}

func (e *evaluator) getenv(name string) job.Value {
	v := e.env.Get(name)
	if !v.IsSet {
		return e.ask(askVariable, name).Assuming(v.Assumed)
	}
	v.IsSet = v.Text != ""
	return v
}

type slot struct {
	store *job.Store
	name  string
}

// put changes a variable, whose name may have holes.
func (e *evaluator) put(store *job.Store, name string, v job.Value) {
	if hasHole(name) {
		e.blur(store, name, job.Value{Assumed: true})
		return
	}
	if len(v.Text) > maxText {
		v = unknown()
	}
	if e.Reach() != job.Yes {
		e.writes = append(e.writes, slot{store, name})
	}
	e.names[name] = true
	store.Set(name, v)
}

// blur makes the variables whose names fit assumed. Those that are not set read as the value given.
func (e *evaluator) blur(store *job.Store, name string, unset job.Value) {
	pieces := strings.Split(name, job.Hole)
	p := pattern{pieces[0], pieces[len(pieces)-1], unset}
	if p.prefix == "" && p.suffix == "" {
		store.Doubt(nil)
		return
	}
	e.addPattern(p)
	e.work += len(e.names) / 100
	for other := range e.names {
		if p.matches(other) {
			store.Set(other, store.Get(other).Assuming(true))
		}
	}
}

func (e *evaluator) addPattern(p pattern) {
	const most = 500
	if len(e.patterns) == most {
		e.cut(doc.Pos{})
	} else if !slices.Contains(e.patterns, p) {
		e.patterns = append(e.patterns, p)
	}
}

func (e *evaluator) set(name string, v job.Value) { e.put(e.scope.Store, name, v) }

// assign sets the variable that a command names to what the command works out.
func (e *evaluator) assign(c call, name, v job.Value) {
	e.set(name.Text, e.trace(c, name.Text, v.Assuming(name.Assumed)))
}

// trace keeps what is worth knowing about a new value: where it is from, what it rests on, and any override in it.
func (e *evaluator) trace(c call, name string, v job.Value) job.Value {
	if read := e.read | e.innerGuard; read != 0 || e.derived[name] != 0 {
		e.derived[name] = read
	}
	// A value that is only handed on keeps its origin, which is where a user would change it.
	if v.At == nil && v.IsSet {
		v.At = e.caller.Then(c.pos, "sets "+shown(name))
	}
	e.keepOverrides(c)
	return v
}

// shown returns a name as a link may show it.
func shown(name string) string { return strings.ReplaceAll(name, job.Hole, "...") }

// doubt is for something unread that could have set any variable.
func (e *evaluator) doubt(pos doc.Pos, what string) {
	e.note(pos, what)
	at := e.caller.Then(pos, what)
	e.scope.Doubt(at)
	e.cache.Doubt(at)
	e.state.Set(subtreeSeen, text("1"))
}

func (e *evaluator) inScope(follow func()) {
	outer := e.scope
	e.work += len(e.names) / 100
	e.scope = &scope{Store: outer.Clone(), parent: outer}
	follow()
	e.scope = outer
}

// propagate copies variables to the scope around this one.
func (e *evaluator) propagate(names []string) {
	for _, name := range names {
		if e.scope.parent != nil {
			e.put(e.scope.parent.Store, name, e.scope.Get(name))
		}
	}
}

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

// policyReleases has the release that brought each policy that matters here.
var policyReleases = map[string]string{
	"CMP0012": "2.8", "CMP0054": "3.1", "CMP0077": "3.13", "CMP0104": "3.18", "CMP0124": "3.21", "CMP0126": "3.21",
}

// policy says whether a policy is NEW. The settings are kept as "minimum maximum CMP0077=NEW ...".
func (e *evaluator) policy(id string) job.Truth {
	settings, release := e.scope.Get(policyName), policyReleases[id]
	if !settings.IsKnown() {
		return job.Maybe
	}
	if i := strings.LastIndex(settings.Text, id+"="); i >= 0 {
		return job.Is(strings.HasPrefix(settings.Text[i+len(id):], "=NEW"), settings)
	}
	minimum, rest, _ := strings.Cut(settings.Text, " ")
	maximum, _, _ := strings.Cut(rest, " ")
	if isAtLeast(text(minimum), release) == job.Yes {
		return sureness(settings)
	}
	if isAtLeast(text(maximum), release) == job.No {
		preferred := e.get("CMAKE_POLICY_DEFAULT_" + id)
		floor := e.get("CMAKE_POLICY_VERSION_MINIMUM")
		return guessed(job.Is(preferred.Text == "NEW", preferred).Or(isAtLeast(floor, release)), settings.Assumed)
	}
	return guessed(isAtLeast(e.cmakeVersion(), release), settings.Assumed)
}

// policyCommand serves cmake_policy and cmake_minimum_required.
func (e *evaluator) policyCommand(c call) {
	settings := e.scope.Get(policyName)
	switch c.word(0) {
	case "VERSION":
		minimum, maximum, _ := strings.Cut(c.word(1), "...")
		e.set(policyName, c.arg(1).With(minimum+" "+cmp.Or(maximum, minimum)))
		if c.name == "cmake_minimum_required" && isAtLeast(e.state.Get(minimumCMake), minimum) == job.No {
			e.state.Set(minimumCMake, c.arg(1).With(minimum))
		}
	case "SET":
		if policyReleases[c.word(1)] != "" {
			e.set(policyName, job.Join(" ", settings, c.slice(1, 3).join("=")))
		}
	case "GET":
		e.assign(c, c.arg(2), unknown())
	case "PUSH":
		e.policies = append(e.policies, settings)
	case "POP":
		if last := len(e.policies) - 1; last >= 0 {
			e.set(policyName, e.policies[last])
			e.policies = e.policies[:last]
		}
	}
}
