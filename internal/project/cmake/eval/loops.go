package eval

import (
	"slices"
	"strconv"

	"github.com/envprobe/envprobe/internal/project/cmake/syntax"
	"github.com/envprobe/envprobe/internal/project/job"
)

// repeat follows a body that runs an unknown number of times. What one round changes is a guess in the next,
// so a second round reaches whatever any later one could.
func (e *evaluator) repeat(round func() exit) (left exit) {
	const deepest = 3 // Deeper loops get one round, or else the time would double with each.
	e.openLoops++
	for i := 0; i < 2 && (i == 0 || e.openLoops <= deepest); i++ {
		tried := e.try(job.Maybe, round)
		if tried.fails {
			break
		}
		e.merge(job.Maybe, tried, side{})
		for written := range tried.values {
			if v := written.store.Get(written.name); v.IsKnown() {
				written.store.Set(written.name, v.Assuming(true))
			}
		}
		left = left.or(exit{returns: tried.returns.And(job.Maybe), breaks: tried.breaks.And(job.Maybe)})
	}
	e.openLoops--
	return left
}

func (e *evaluator) while(loop *syntax.Command) (left exit) {
	body := func() exit { return e.run(loop.Body) }
	for round := 0; e.spend(1, loop.Pos); round++ {
		holds := e.condition(e.expand(loop)).And(left.returns.Or(left.breaks).Not())
		if holds == job.No || left.fails {
			break
		}
		if holds != job.Yes || round == maxRounds {
			left = left.or(e.repeat(func() exit {
				defer func() { e.condition(e.expand(loop)) }()
				return body()
			}))
			break
		}
		left = left.or(body())
	}
	return exit{returns: left.returns, fails: left.fails}
}

func (e *evaluator) foreach(loop *syntax.Command) (left exit) {
	c := e.expand(loop)
	name := c.word(0)
	if zip := c.index("ZIP_LISTS"); zip > 0 {
		left = e.repeat(func() exit {
			for _, variable := range c.slice(0, zip-1).texts() {
				e.set(variable, unknown())
				e.blur(e.scope.Store, variable+"_"+job.Hole, unknown())
			}
			return e.run(loop.Body)
		})
		return exit{returns: left.returns}
	}
	before := e.scope.Get(name)
	outer := e.own(name)
	items, read := e.items(c), e.read
	for _, item := range items {
		round := func() exit {
			e.set(name, item)
			e.derived[name] = read
			return e.run(loop.Body)
		}
		goesOn := left.returns.Or(left.breaks).Not()
		if goesOn == job.No || left.fails || !e.spend(1, loop.Pos) {
			break
		}
		switch {
		case !mayBeEmpty(item):
			left = left.or(e.branch(goesOn.And(guessed(job.Yes, item.Assumed)), round, nil))
		case item.Assumed: // The list may have more than we think, but probably has not.
			left = left.or(e.branch(job.Unlikely, round, nil))
		default:
			left = left.or(e.repeat(round))
		}
	}
	e.set(name, choose(e.policy("CMP0124"), before, outer.With(outer.Text)))
	return exit{returns: left.returns, fails: left.fails}
}

// items lists what a foreach goes through. A list that is a guess ends in an assumed hole.
func (e *evaluator) items(c call) (items []job.Value) {
	isGuess := c.isGuess
	switch c.word(1) {
	case "RANGE":
		items = rangeItems(c.from(2))
	case "IN":
		isList := false
		for _, a := range c.from(2).args {
			switch {
			case oneOf(a.Text, "LISTS", "ITEMS"):
				isList = a.Text == "LISTS"
			case isList:
				list := e.dereference("${", a.Text).Assuming(a.Assumed)
				isGuess = isGuess || list.Assumed
				for _, element := range splitList(list.Text) {
					items = append(items, list.With(element))
				}
			default:
				items = append(items, a.Value)
			}
		}
	default:
		items = c.from(1).values()
	}
	for i := range items {
		items[i].Assumed = items[i].Assumed && !mayBeEmpty(items[i])
	}
	// One loop of unknown length stands for any number of them in a row.
	items = slices.CompactFunc(items, func(a, b job.Value) bool { return mayBeEmpty(a) && mayBeEmpty(b) })
	if isGuess && !slices.ContainsFunc(items, mayBeEmpty) {
		items = append(items, unknown().Assuming(true))
	}
	return items
}

func rangeItems(c call) (items []job.Value) {
	bounds, ok := integers(c.texts())
	if len(bounds) == 1 {
		bounds = []int{0, bounds[0]}
	}
	bounds = append(bounds, 1)
	if !ok || len(bounds) < 3 || bounds[2] < 1 || bounds[0] > bounds[1] || bounds[1]-bounds[0] > maxRounds {
		return []job.Value{unknown()}
	}
	for i := bounds[0]; i <= bounds[1]; i += bounds[2] {
		items = append(items, text(strconv.Itoa(i)).Assuming(c.isGuess))
	}
	return items
}

func integers(texts []string) ([]int, bool) {
	numbers := make([]int, len(texts))
	for i, s := range texts {
		number, err := strconv.ParseInt(s, 10, 31)
		if err != nil {
			return nil, false
		}
		numbers[i] = int(number)
	}
	return numbers, true
}
