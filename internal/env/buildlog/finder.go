package buildlog

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// shortestTrigger lets the finder look at every other byte: one of a trigger's first two 4-byte groups is then seen.
const shortestTrigger = 5

// finder finds many fixed strings in one pass, an order of magnitude quicker than a regular expression.
type finder struct {
	*scanSpace
	triggers []trigger
	buckets  [1 << 16]uint16 // Each holds an index into groups, or 0.
	groups   [][]anchor
}

type trigger struct {
	text   []byte
	handle func(*place)
}

type anchor struct{ trigger, offset int }

type occurrence struct{ at, trigger int }

// bucketOf hashes four bytes to 16 bits by multiplying them with a large prime.
func bucketOf(group []byte) uint32 { return binary.LittleEndian.Uint32(group) * 2654435761 >> 16 }

func (f *finder) add(text string, handle func(*place)) {
	if f.groups == nil {
		f.groups = [][]anchor{nil}
	}
	f.triggers = append(f.triggers, trigger{[]byte(text), handle})
	// The end of a trigger is rarer than its start, which is often a common word.
	for offset := len(text) - shortestTrigger; offset <= len(text)-4; offset++ {
		bucket := &f.buckets[bucketOf([]byte(text[offset:]))]
		if *bucket == 0 {
			*bucket = uint16(len(f.groups))
			f.groups = append(f.groups, nil)
		}
		f.groups[*bucket] = append(f.groups[*bucket], anchor{len(f.triggers) - 1, offset})
	}
}

// find appends, in order, the occurrences that begin within text[from:to].
func (f *finder) find(found []occurrence, text []byte, from, to int) []occurrence {
	for i := from; i+4 <= len(text); i += 2 {
		group := f.buckets[bucketOf(text[i:i+4])]
		if group == 0 {
			continue
		}
		for _, a := range f.groups[group] {
			if at := i - a.offset; at >= from && at < to && bytes.HasPrefix(text[at:], f.triggers[a.trigger].text) {
				found = append(found, occurrence{at, a.trigger})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Compare(a.at, b.at) })
	return found
}
