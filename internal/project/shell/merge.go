package shell

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// variable is one slot of a store.
type variable struct {
	store *job.Store
	name  string
}

// put sets a slot so that a branch can later keep what its two sides have in common.
func (s *session) put(store *job.Store, name string, v job.Value) {
	store.Set(name, v)
	if s.branches > 0 {
		s.assigned = append(s.assigned, variable{store, name})
	}
}

func (s *session) assignedSince(start int) map[variable]job.Value {
	if start == len(s.assigned) {
		return nil
	}
	values := map[variable]job.Value{}
	for _, v := range s.assigned[start:] {
		values[v] = v.store.Get(v.name)
	}
	s.assigned = s.assigned[:start]
	return values
}

// mergeSides merges a branch. Where the sides only add different words to a list of flags, the first words stay known.
func (s *session) mergeSides(condition job.Truth, yes, no side, start int) {
	shared := map[variable]job.Value{}
	for _, values := range []map[variable]job.Value{yes.values, no.values} {
		for v := range values {
			shared[v] = s.sharedStart(v.name, yes.valueOf(v), no.valueOf(v))
		}
	}
	s.run.Merge(condition, yes.changes, no.changes)
	s.assigned = s.assigned[:start]
	for v, common := range shared {
		if common.IsSet && v.store.Get(v.name).Text == job.Hole {
			v.store.Set(v.name, common)
		}
		if s.branches > 0 {
			s.assigned = append(s.assigned, v)
		}
	}
}

// valueOf must be called before the sides are merged.
func (s side) valueOf(v variable) job.Value {
	if value, isAssigned := s.values[v]; isAssigned {
		return value
	}
	return v.store.Get(v.name)
}

// sharedStart returns the words with which both values start and then a hole, or nothing if there are none.
func (s *session) sharedStart(name string, a, b job.Value) job.Value {
	if a.Text == b.Text || !a.IsSet || !b.IsSet {
		return job.Value{}
	}
	if strings.HasPrefix(name, listPrefix) {
		return s.sharedItems(s.listAt(a), s.listAt(b))
	}
	first, second, end := a.Text+" ", b.Text+" ", 0
	for i := 0; i < min(len(first), len(second)) && first[i] == second[i]; i++ {
		if first[i] == ' ' {
			end = i
		}
	}
	common := strings.TrimSuffix(first[:end], " "+job.Hole)
	if strings.TrimSpace(common) == "" {
		return job.Value{}
	}
	return a.With(common + " " + job.Hole).Assuming(b.Assumed)
}

func (s *session) sharedItems(a, b list) job.Value {
	if a.keys != nil || b.keys != nil {
		return job.Value{}
	}
	isSame := func(x, y word) bool { return x.Text == y.Text && x.Assumed == y.Assumed && x.isShifted == y.isShifted }
	end := 0
	for end < min(len(a.items), len(b.items)) && isSame(a.items[end], b.items[end]) && !a.items[end].isMany {
		end++
	}
	if end == len(a.items) && end == len(b.items) && !b.isGuess {
		return s.keep(a)
	}
	return s.keep(list{items: append(slices.Clone(a.items[:end]), anyWords(nil)), isGuess: true})
}
