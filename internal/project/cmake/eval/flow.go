package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/cmake/syntax"
	"github.com/envprobe/envprobe/internal/project/job"
)

// exit says how surely some commands were left early, and in which way.
type exit struct {
	returns, breaks, continues job.Truth
	fails                      bool // The configure ends here, so what this branch set does not matter.
}

func (x exit) leaves() job.Truth { return x.returns.Or(x.breaks).Or(x.continues) }

func (x exit) or(y exit) exit {
	return exit{x.returns.Or(y.returns), x.breaks.Or(y.breaks), x.continues.Or(y.continues), x.fails || y.fails}
}

// run follows commands. Those after one that may have left are followed as a branch.
func (e *evaluator) run(body []*syntax.Command) exit {
	for i, command := range body {
		if !e.spend(1, command.Pos) {
			break
		}
		left := e.execute(command)
		if left.fails {
			return left
		}
		if left.leaves() != job.No {
			return left.or(e.branch(left.leaves(), nil, func() exit { return e.run(body[i+1:]) }))
		}
	}
	return exit{}
}

func (e *evaluator) execute(command *syntax.Command) exit {
	e.read = 0
	switch command.Name {
	case "if":
		return e.ifClause(command)
	case "while":
		return e.while(command)
	case "foreach":
		return e.foreach(command)
	case "block":
		return e.block(command)
	case "function", "macro":
		e.defineCommand(command)
		return exit{}
	}
	if len(e.definitions[command.Name]) > 0 {
		return e.invoke(e.expand(command))
	}
	if knowledge().inert[command.Name] {
		return exit{}
	}
	return e.builtinCommand(e.expand(command))
}

// side is what following one side of a branch gave.
type side struct {
	exit
	changes job.Changes
	values  map[slot]job.Value
}

func (e *evaluator) try(taken job.Truth, follow func() exit) (s side) {
	if follow == nil {
		return s
	}
	start := len(e.writes)
	s.changes = e.Try(taken, func() {
		s.exit = follow()
		s.values = make(map[slot]job.Value, len(e.writes)-start)
		for _, written := range e.writes[start:] {
			s.values[written] = written.store.Get(written.name)
		}
	})
	e.writes = e.writes[:start]
	e.work += len(s.values) / 8
	return s
}

// branch follows what a condition selects, or both sides. A side may be nil.
func (e *evaluator) branch(condition job.Truth, then, otherwise func() exit) exit {
	switch {
	case condition == job.Yes && then != nil:
		return then()
	case condition == job.No && otherwise != nil:
		return otherwise()
	case condition.IsCertain():
		return exit{}
	}
	yes, no := e.try(condition, then), e.try(condition.Not(), otherwise)
	if yes.fails && !no.fails {
		condition = job.No
	} else if no.fails && !yes.fails {
		condition = job.Yes
	}
	e.merge(condition, yes, no)
	return exit{
		pick(condition, yes.returns, no.returns), pick(condition, yes.breaks, no.breaks),
		pick(condition, yes.continues, no.continues), yes.fails && no.fails,
	}
}

// merge is the journal's, except that a list or a line of flags keeps the beginning that both sides share.
func (e *evaluator) merge(condition job.Truth, yes, no side) {
	shared := map[slot]job.Value{}
	for _, s := range [...]side{yes, no} {
		for written := range s.values {
			shared[written] = sharedStart(yes.valueOf(written), no.valueOf(written))
		}
	}
	e.Merge(condition, yes.changes, no.changes)
	for written, start := range shared {
		if condition == job.Maybe && start.IsSet {
			written.store.Set(written.name, start)
		}
		if e.Reach() != job.Yes {
			e.writes = append(e.writes, written)
		}
	}
}

func (s side) valueOf(written slot) job.Value {
	if v, ok := s.values[written]; ok {
		return v
	}
	return written.store.Get(written.name)
}

// sharedStart returns the words with which two different values both begin, and then a hole.
func sharedStart(a, b job.Value) job.Value {
	if a.Text == b.Text {
		return job.Value{}
	}
	if len(a.Text) > len(b.Text) {
		a, b = b, a
	}
	length := 0
	for length < len(a.Text) && a.Text[length] == b.Text[length] {
		length++
	}
	if length == len(a.Text) {
		length++ // The longer one may go on with a separator.
	}
	end := strings.LastIndexAny(b.Text[:length], "; ")
	if end <= 0 {
		return job.Value{}
	}
	if strings.HasSuffix(b.Text[:end], job.Hole) {
		return a.With(b.Text[:end]).Assuming(b.Assumed)
	}
	return a.With(b.Text[:end+1] + job.Hole).Assuming(b.Assumed)
}

func (e *evaluator) ifClause(clause *syntax.Command) exit {
	if clause == nil {
		return exit{}
	}
	if clause.Name == "else" {
		return e.run(clause.Body)
	}
	e.read = 0
	holds := e.condition(e.expand(clause))
	guard, inner := e.guard, e.innerGuard
	e.guard, e.innerGuard = guard|e.read, e.read
	left := e.branch(holds, func() exit { return e.run(clause.Body) }, func() exit { return e.ifClause(clause.Else) })
	e.guard, e.innerGuard = guard, inner
	return left
}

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

func (e *evaluator) block(command *syntax.Command) (left exit) {
	c := e.expand(command)
	if c.has("SCOPE_FOR") && !c.has("VARIABLES") {
		defer e.set(policyName, e.scope.Get(policyName))
		return e.run(command.Body)
	}
	e.inScope(func() {
		e.scope.isBlock = true
		left = e.run(command.Body)
		if i := c.index("PROPAGATE"); i >= 0 {
			e.propagate(c.from(i + 1).texts())
		}
	})
	return left
}

// returnCommand hands the variables after PROPAGATE through any blocks to the caller.
func (e *evaluator) returnCommand(c call) exit {
	inner := e.scope
	for ; e.scope.isBlock; e.scope = e.scope.parent {
		e.propagate(c.from(1).texts())
	}
	e.propagate(c.from(1).texts())
	e.scope = inner
	return exit{returns: job.Yes}
}
