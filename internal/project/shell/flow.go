package shell

import (
	"slices"

	"github.com/envprobe/envprobe/internal/project/job"
)

// place says what a command's failure leads to.
type place struct {
	decides        bool // Its status becomes the job's, as the last command's does.
	ignoresErrexit bool // set -e does not apply, as in a condition.
}

// inCondition is the place of a command whose status is only tested.
var inCondition = place{ignoresErrexit: true}

func (p place) lastIf(isLast bool) place {
	p.decides = p.decides && isLast
	return p
}

// failsJob reports whether the failure of a command in that place is certain to fail the job.
func (sh *shell) failsJob(where place) bool {
	return where.decides || sh.isFatal && !where.ignoresErrexit && sh.option(errexit) == job.Yes
}

// target is where a jump lands: the end of a shell, a function, a loop or a round.
type target struct{ name string }

var exitTarget = &target{"exit"}

// jump is an exit, return, break or continue that has not landed yet.
type jump struct {
	to     *target
	taken  job.Truth
	status job.Truth
}

// result is how a command ends.
type result struct {
	status    job.Truth // where it goes on to the next command
	stops     bool      // No run goes on to the next command. Without jumps, the job has failed.
	jumps     []jump
	isProgram bool // The status is a program's, and not a test's.
	isUnread  bool
}

var (
	success = result{status: job.Yes}
	failure = result{status: job.No}
)

func (r result) failsJob() bool { return r.stops && len(r.jumps) == 0 }

// goesOn says how surely the next command runs.
func (r result) goesOn() job.Truth {
	if r.stops {
		return job.No
	}
	truth := job.Yes
	for _, j := range r.jumps {
		truth = truth.And(j.taken.Not())
	}
	return truth.Or(job.Unlikely)
}

// landed ends the jumps to a target.
func (r result) landed(at *target) result {
	i := slices.IndexFunc(r.jumps, func(j jump) bool { return j.to == at })
	if i < 0 {
		return r
	}
	status := r.jumps[i].status
	if !r.stops {
		status = eitherTruth(r.jumps[i].taken.And(job.Likely), status, r.status)
	}
	return result{status: status, jumps: slices.Delete(slices.Clone(r.jumps), i, i+1)}
}

// ended returns the result of a shell as its parent sees it.
func (r result) ended() result {
	r = r.landed(exitTarget)
	if r.stops {
		return failure
	}
	return result{status: r.status, isProgram: r.isProgram, isUnread: r.isUnread}
}

// jumpTo leaves for a target. If that is a failure which fails the job, the run drops out.
func jumpTo(to *target, status job.Truth, failsJob bool) result {
	if failsJob && status == job.No {
		return result{stops: true}
	}
	return result{stops: true, jumps: []jump{{to, job.Yes, status}}}
}

// eitherTruth is yes where the condition holds, and no where it does not.
func eitherTruth(condition, yes, no job.Truth) job.Truth {
	if yes == no {
		return yes
	}
	return condition.And(yes).Or(condition.Not().And(no)).Or(yes.And(no))
}

func withJumps(jumps, more []jump, condition job.Truth) []jump {
	jumps = slices.Clone(jumps)
	for _, j := range more {
		j.taken = j.taken.And(condition)
		i := slices.IndexFunc(jumps, func(other jump) bool { return other.to == j.to })
		if i < 0 {
			jumps = append(jumps, j)
			continue
		}
		isLater := job.Maybe
		if j.taken != jumps[i].taken {
			isLater = job.Is(j.taken > jumps[i].taken).And(job.Likely).Or(job.Unlikely)
		}
		jumps[i] = jump{j.to, j.taken.Or(jumps[i].taken), eitherTruth(isLater, j.status, jumps[i].status)}
	}
	return jumps
}

func always(r result) func() result { return func() result { return r } }

// branch follows what a condition selects, or both sides. A side that fails the job drops out.
func (sh *shell) branch(condition job.Truth, then, otherwise func() result) result {
	switch condition {
	case job.Yes:
		return then()
	case job.No:
		return otherwise()
	}
	start := len(sh.assigned)
	yes, no := sh.try(condition, then), sh.try(condition.Not(), otherwise)
	switch {
	case no.failsJob():
		sh.trustsSuccess = true
		sh.Merge(job.Yes, yes.changes, job.Changes{})
		return yes.result
	case yes.failsJob():
		sh.trustsSuccess = true
		sh.Merge(job.Yes, no.changes, job.Changes{})
		return no.result
	}
	sh.mergeSides(condition, yes, no, start)
	merged := result{status: eitherTruth(condition, yes.status, no.status), stops: yes.stops && no.stops}
	merged.jumps = withJumps(withJumps(nil, yes.jumps, condition), no.jumps, condition.Not())
	if yes.stops {
		merged.status = no.status
	} else if no.stops {
		merged.status = yes.status
	}
	return merged
}

// side is what following one side of a branch gave.
type side struct {
	result
	changes job.Changes
	values  map[variable]job.Value
}

func (sh *shell) try(taken job.Truth, follow func() result) (s side) {
	start, status, outputs := len(sh.assigned), sh.status, sh.outputs
	sh.branches++
	s.changes = sh.Try(taken, func() {
		s.result = follow()
		s.values = sh.assignedSince(start)
	})
	sh.branches--
	sh.status, sh.outputs = status, outputs
	return s
}

// maxOpenBranches bounds how deeply the rest of a list nests under the jumps that may have come before it.
// Past it, each command is merged by itself, which is less exact and keeps the time in line with the input.
const maxOpenBranches = 32

// sequence follows steps in order, each as surely as the ones before let a run get there.
func (sh *shell) sequence(count int, step func(i int) result) result {
	return sh.sequenceFrom(0, count, step)
}

func (sh *shell) sequenceFrom(first, count int, step func(i int) result) result {
	r := success
	for i := first; i < count && !r.stops; i++ {
		switch {
		case len(r.jumps) == 0:
			r = step(i)
		case sh.branches < maxOpenBranches:
			return sh.after(r, func() result { return sh.sequenceFrom(i, count, step) })
		default:
			r = sh.after(r, func() result { return step(i) })
		}
	}
	return r
}

// after follows what comes after a command that may have jumped.
func (sh *shell) after(before result, rest func() result) result {
	if before.stops {
		return before
	}
	return sh.branch(before.goesOn(), rest, always(result{stops: true, jumps: before.jumps}))
}

// exitOnError applies set -e to a command's result.
func (sh *shell) exitOnError(r result, where place) result {
	exits := sh.option(errexit).And(r.status.Not())
	if where.ignoresErrexit || r.stops || exits == job.No {
		return r
	}
	goesOn := result{status: r.status.Or(sh.option(errexit)), isProgram: r.isProgram}
	return sh.after(r, func() result {
		return sh.branch(exits, always(jumpTo(exitTarget, job.No, sh.isFatal)), always(goesOn))
	})
}

// probably follows something that rests on a guess if isGuess holds, and for certain otherwise.
func (sh *shell) probably(isGuess bool, follow func() result) result {
	if !isGuess {
		return follow()
	}
	return sh.branch(job.Likely, follow, func() result {
		sh.print(job.Unknown(nil))
		return result{status: job.Maybe}
	})
}
