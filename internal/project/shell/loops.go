package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

const (
	// maxRounds is how many rounds of one while loop are followed one by one.
	maxRounds = 500
	// maxStepRounds is the same for all the while loops of a step, so that endless ones leave work for what follows.
	maxStepRounds = 2000
	// maxLikelyRounds is how many rounds on assumed conditions are followed one by one, in all the loops of a step.
	maxLikelyRounds = 200
)

// loop is where break and continue land.
type loop struct{ end, nextRound *target }

func (sh *shell) inLoop(follow func(l loop) result) result {
	l := loop{&target{"break"}, &target{"continue"}}
	sh.loops = append(sh.loops, l)
	r := follow(l)
	sh.loops = sh.loops[:len(sh.loops)-1]
	return r.landed(l.end)
}

// anyRounds follows a round that stands for any number of them. No condition on a variable is certain in it,
// so it reaches all that any round could, and leaves assumed or unknown what that changes.
func (sh *shell) anyRounds(taken job.Truth, round func() result) result {
	outer := sh.isGuessing
	sh.isGuessing = true
	r := sh.branch(taken.And(job.Likely), round, always(success))
	sh.isGuessing = outer
	return r
}

func (sh *shell) forClause(c *syntax.ForClause, where place) result {
	over, isOverWords := c.Loop.(*syntax.WordIter)
	if !isOverWords {
		return sh.countingLoop(c, where)
	}
	words := sh.list(positional)
	if over.InPos.IsValid() {
		words = sh.fields(over.Items...)
	}
	if c.Select {
		words = listOf([]job.Value{job.Unknown(nil)})
	}
	name, at := over.Name.Value, sh.link(over, "")
	return sh.inLoop(func(l loop) result {
		round := func(v job.Value) func() result {
			return func() result {
				sh.set(name, setAt(name, v, at))
				return sh.statements(c.Do, where).landed(l.nextRound)
			}
		}
		count := len(words.items)
		if words.hasGap || words.isGuess && count == 0 {
			count++
		}
		return sh.sequence(count, func(i int) result {
			switch {
			case i == len(words.items):
				return sh.anyRounds(job.Unlikely, round(job.Unknown(at)))
			case words.items[i].isMany:
				return sh.anyRounds(job.Maybe, round(words.at(i)))
			case words.items[i].isShifted:
				return sh.anyRounds(job.Likely, round(words.at(i)))
			}
			return round(words.at(i))()
		})
	})
}

func (sh *shell) countingLoop(c *syntax.ForClause, where place) result {
	header, _ := c.Loop.(*syntax.CStyleLoop)
	sh.arithmetic(header.Init)
	test := func() result {
		if header.Cond == nil {
			return success
		}
		return result{status: isNonZero(sh.arithmetic(header.Cond))}
	}
	return sh.inLoop(func(l loop) result {
		return sh.repeat(test, func() result {
			return sh.after(sh.statements(c.Do, where).landed(l.nextRound), func() result {
				sh.arithmetic(header.Post)
				return success
			})
		})
	})
}

func (sh *shell) whileClause(c *syntax.WhileClause, where place) result {
	return sh.inLoop(func(l loop) result {
		test := func() result {
			r := sh.statements(c.Cond, inCondition).landed(l.nextRound)
			if c.Until {
				r.status = r.status.Not()
			}
			return r
		}
		return sh.repeat(test, func() result { return sh.statements(c.Do, where).landed(l.nextRound) })
	})
}

// repeat follows rounds one by one while the test is certain or likely, and the rest as one.
func (sh *shell) repeat(test, body func() result) result {
	last := success
	for rounds := 0; ; rounds++ {
		tested := test()
		if tested.stops {
			return tested
		}
		if tested.status == job.No {
			return result{status: last.status, jumps: tested.jumps}
		}
		sh.rounds++
		isPastLimit := rounds == maxRounds || sh.rounds > maxStepRounds || !sh.Spend()
		if tested.status != job.Yes || len(tested.jumps) > 0 || isPastLimit || sh.isGuessing {
			return sh.after(tested, func() result { return sh.uncertainRounds(tested, test, body) })
		}
		last = body()
		if last.goesOn() != job.Yes {
			return sh.after(last, func() result { return sh.afterPossibleJump(last, test, body) })
		}
	}
}

func (sh *shell) afterPossibleJump(last result, test, body func() result) result {
	tested := test()
	if tested.status == job.Yes {
		tested.status, tested.isProgram = job.Likely, last.goesOn() < job.Likely
	}
	return sh.after(tested, func() result { return sh.uncertainRounds(tested, test, body) })
}

func (sh *shell) uncertainRounds(tested result, test, body func() result) result {
	if tested.status == job.Likely && !tested.isProgram && !sh.isGuessing && sh.likelyRounds < maxLikelyRounds {
		sh.likelyRounds++
		return sh.branch(job.Likely, func() result {
			last := body()
			return sh.after(last, func() result { return sh.afterPossibleJump(last, test, body) })
		}, always(success))
	}
	return sh.anyRounds(tested.status, func() result {
		r := sh.after(body(), test)
		r.status = job.Likely
		return r
	})
}
