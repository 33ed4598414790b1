package job

import (
	"cmp"
	"maps"
	"slices"
)

// Journal records the changes to its stores, so that both sides of an undecided condition can be followed
// at the cost of what they change, however large the state is. The zero value is ready to use.
type Journal struct {
	changes []change
	depth   int
	clock   int
	reach   Truth // of the innermost branch; it counts only while depth is above zero
}

type slot struct {
	store *Store
	name  string
}

type change struct {
	slot
	before Value
}

// Store holds named values: variables, installed tools or written files.
type Store struct {
	journal *Journal
	values  map[string]Value
}

// doubtName is the slot of a store's latest doubt. No variable, tool or file has this name.
const doubtName = "\x00doubt"

// NewStore returns an empty store whose changes the journal's branches undo and merge.
func (j *Journal) NewStore() *Store { return &Store{journal: j, values: map[string]Value{}} }

// Get returns a value. One that is older than the store's latest doubt, or unset under one, is assumed.
func (s *Store) Get(name string) Value {
	v := s.values[name]
	if doubt := s.values[doubtName]; doubt.IsSet && v.age < doubt.age {
		v.Assumed, v.At = true, cmp.Or(v.At, doubt.At)
	}
	return v
}

// Set changes a value. The zero Value unsets it.
func (s *Store) Set(name string, v Value) {
	s.journal.clock++
	v.age = s.journal.clock
	s.put(name, v)
}

func (s *Store) put(name string, v Value) {
	if s.journal.depth > 0 {
		s.journal.changes = append(s.journal.changes, change{slot{s, name}, s.values[name]})
	}
	s.values[name] = v
}

// Doubt makes everything in the store so far assumed, and what it lacks too: something unread may have changed it.
func (s *Store) Doubt(why *Link) { s.Set(doubtName, Text("doubt", why)) }

// Doubted returns the latest doubt, or nil.
func (s *Store) Doubted() *Link { return s.values[doubtName].At }

// Names lists the names that are set, in order.
func (s *Store) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.values)), func(name string) bool {
		return name == doubtName || !s.values[name].IsSet
	})
}

// Clone returns a copy with the same doubt, for a child process or a scope whose changes do not last.
func (s *Store) Clone() *Store { return &Store{journal: s.journal, values: maps.Clone(s.values)} }

// Reach says how surely a run gets to the present point.
func (j *Journal) Reach() Truth {
	if j.depth == 0 {
		return Yes
	}
	return j.reach
}

// Branch follows what a condition selects. Where that is not certain it follows both sides, and merges each value
// that either changed as Either does. A side may be nil.
func (j *Journal) Branch(condition Truth, then, otherwise func()) {
	switch {
	case condition == Yes && then != nil:
		then()
	case condition == No && otherwise != nil:
		otherwise()
	case !condition.IsCertain():
		j.Merge(condition, j.Try(condition, then), j.Try(condition.Not(), otherwise))
	}
}

// Changes is what one side of a branch did.
type Changes struct {
	order  []slot
	values map[slot]Value
}

// Try follows one side of a branch, which a run takes with that truth, and then undoes its changes.
func (j *Journal) Try(taken Truth, side func()) Changes {
	if side == nil {
		return Changes{}
	}
	start, outer := len(j.changes), j.reach
	j.reach = j.Reach().And(taken)
	j.depth++
	side()
	j.depth--
	j.reach = outer
	made := Changes{values: map[slot]Value{}}
	for _, c := range slices.Backward(j.changes[start:]) {
		if _, seen := made.values[c.slot]; !seen {
			made.order, made.values[c.slot] = append(made.order, c.slot), c.store.values[c.name]
		}
		c.store.values[c.name] = c.before
	}
	j.changes = j.changes[:start]
	return made
}

// Merge applies the changes of a branch's two sides. With Yes it applies the first side's alone,
// which suits a branch whose other side ends the job.
func (j *Journal) Merge(condition Truth, then, otherwise Changes) {
	after := func(side Changes, s slot) Value {
		if v, changed := side.values[s]; changed {
			return v
		}
		return s.store.values[s.name]
	}
	merge := func(s slot) {
		yes, no := after(then, s), after(otherwise, s)
		merged := Either(condition, yes, no)
		switch {
		case condition.IsCertain():
		case s.name == doubtName && yes.age < no.age: // A doubt on either side stands.
			merged = no
		case s.name == doubtName:
			merged = yes
		default:
			merged.age = min(yes.age, no.age)
		}
		s.store.put(s.name, merged)
	}
	for _, s := range then.order {
		merge(s)
	}
	for _, s := range otherwise.order {
		if _, done := then.values[s]; !done {
			merge(s)
		}
	}
}
