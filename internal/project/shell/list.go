package shell

import (
	"slices"
	"strconv"

	"github.com/envprobe/envprobe/internal/project/job"
)

// word is one argument, or one element of an array.
type word struct {
	job.Value
	isMany    bool // It may stand for any number of words.
	isShifted bool // Its position is a guess.
}

func anyWords(at *job.Link) word { return word{Value: job.Unknown(at), isMany: true} }

// list is the words of a command, the arguments of a script or an array. It is not changed once it is stored.
type list struct {
	items         []word
	keys          []string // nil if the keys are 0, 1, 2 and so on
	isAssociative bool
	isGuess       bool // The number of words is a guess.
	hasGap        bool // Something that was only assumed to be empty gave no word.
}

// maxWords bounds a list.
const maxWords = 5000

func listOf(values []job.Value) (l list) {
	for _, v := range values {
		l.add(word{Value: v, isMany: v.Text == job.Hole})
	}
	return l
}

func (l *list) add(w word) {
	w.isShifted = w.isShifted || l.isGuess
	l.isGuess = w.isShifted || w.isMany
	if len(l.items) < maxWords {
		l.items = append(l.items, w)
		return
	}
	l.items[maxWords-1], l.isGuess = anyWords(w.At), true
}

func (l *list) addAll(more list) {
	for _, w := range more.items {
		l.add(w)
	}
	l.isGuess, l.hasGap = l.isGuess || more.isGuess, l.hasGap || more.hasGap
}

// from drops the first words.
func (l list) from(first int) list {
	l.items, l.keys = l.items[min(first, len(l.items)):], nil
	return l
}

// at returns the word at a position, which is unset past the end.
func (l list) at(i int) job.Value {
	if i >= 0 && i < len(l.items) {
		return l.items[i].Assuming(l.items[i].isShifted)
	}
	return job.Value{Assumed: l.isGuess}
}

func (l list) count() job.Value {
	return job.Text(strconv.Itoa(len(l.items)), nil).Assuming(l.isGuess)
}

// values returns the words for a program. After a gap all are assumed, since the missing words could undo any.
func (l list) values() []job.Value {
	values := make([]job.Value, len(l.items))
	for i, w := range l.items {
		values[i] = w.Assuming(l.hasGap)
	}
	return values
}

// guessed returns the list with all in it assumed.
func (l list) guessed() list {
	l.items = slices.Clone(l.items)
	for i := range l.items {
		l.items[i].Assumed, l.items[i].isShifted = true, true
	}
	l.isGuess, l.hasGap = true, l.hasGap || len(l.items) == 0
	return l
}

func (l list) key(i int) string {
	if l.keys == nil {
		return strconv.Itoa(i)
	}
	return l.keys[i]
}

// find returns the position of a key, or -1.
func (l list) find(key string) int {
	if l.keys != nil || l.isAssociative {
		return slices.Index(l.keys, key)
	}
	i, err := strconv.Atoi(key)
	if i < 0 {
		i += len(l.items)
	}
	if err != nil || i < 0 || i >= len(l.items) {
		return -1
	}
	return i
}

func (l list) nextKey() string {
	if len(l.items) == 0 {
		return "0"
	}
	last, _ := strconv.Atoi(l.key(len(l.items) - 1))
	return strconv.Itoa(last + 1)
}

func (l list) allKeys() []string {
	keys := make([]string, len(l.items))
	for i := range keys {
		keys[i] = l.key(i)
	}
	return keys
}

// with returns the list with one element set, or removed if the value is unset.
func (l list) with(key, v job.Value) list {
	if !key.IsKnown() || len(l.items) >= maxWords {
		return list{items: []word{anyWords(v.At)}, isGuess: true}
	}
	if key.Assumed || l.isGuess && l.keys == nil {
		l, v = l.guessed(), v.Assuming(true)
	}
	i := l.find(key.Text)
	l.items = slices.Clone(l.items)
	switch {
	case i >= 0 && v.IsSet:
		l.items[i].Value = v
	case i >= 0:
		l.keys = slices.Delete(l.allKeys(), i, i+1)
		l.items = slices.Delete(l.items, i, i+1)
	case !v.IsSet:
	case l.keys == nil && !l.isAssociative && key.Text == l.nextKey():
		l.items = append(l.items, word{Value: v})
	default:
		keys := l.allKeys()
		number, _ := strconv.Atoi(key.Text)
		i = slices.IndexFunc(keys, func(other string) bool {
			n, _ := strconv.Atoi(other)
			return n > number
		})
		if i < 0 || l.isAssociative {
			i = len(keys)
		}
		l.keys, l.items = slices.Insert(keys, i, key.Text), slices.Insert(l.items, i, word{Value: v})
	}
	return l
}

// keep returns the value by which a store holds a list.
func (s *session) keep(l list) job.Value {
	s.lists = append(s.lists, l)
	return job.Text(strconv.Itoa(len(s.lists)-1), nil)
}

func (s *session) listAt(kept job.Value) (l list) {
	if i, err := strconv.Atoi(kept.Text); err == nil {
		l = s.lists[i]
	} else if kept.IsSet {
		l.add(anyWords(kept.At))
	}
	if kept.Assumed || s.isGuessing {
		return l.guessed()
	}
	return l
}
