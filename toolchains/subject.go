package toolchains

import (
	"slices"
	"sync"
)

// subject is what a rule talks about: a fact that has been read, or something derived from facts.
type subject struct {
	text       string
	basis      Basis
	assumption string // completes "assuming ..."
	keys       []Key  // the cell's facts behind it
	readings   []reading
	isList     bool             // all readings hold (GPU targets); otherwise exactly one does
	beyond     string           // why the data cannot vouch for it
	parts      map[Key]*subject // what an image or a system implies
}

// reading is one thing that a subject may be, with its row of the data.
type reading struct {
	value
	columns columns
}

func single(v value, c columns) *subject {
	return &subject{text: v.text, readings: []reading{{v, c}}}
}

// first returns the subject's first reading, and an empty one for no subject.
func (s *subject) first() reading {
	if s == nil {
		return reading{}
	}
	return s.readings[0]
}

// from returns a copy that rests on the sources, and is assumed if any of them is.
func (s *subject) from(sources ...*subject) *subject {
	if s == nil {
		return nil
	}
	derived := *s
	for _, source := range sources {
		if source == nil {
			continue
		}
		derived.keys = union(derived.keys, source.keys)
		if source.basis == Assumed && derived.basis != Assumed {
			derived.basis, derived.assumption = Assumed, source.assumption
		}
	}
	return &derived
}

func (s *subject) assuming(assumption string) *subject {
	if s == nil {
		return nil
	}
	assumed := *s
	assumed.basis, assumed.assumption = Assumed, assumption
	return &assumed
}

// part returns what s implies for key, or nil.
func (s *subject) part(key Key) *subject {
	if s == nil {
		return nil
	}
	return s.parts[key].from(s)
}

// subjectKind says how a cell comes by a subject.
type subjectKind struct {
	name       Key
	suppliedBy []Key // the cell needs one of these to have the subject at all
	dependsOn  []Key
	derive     func(*cell) *subject // nil: the subject is the fact itself
	selector   bool                 // it picks which rules apply, and is not itself checked
	isOwn      bool                 // a project's own axis, or a define
	isDefine   bool
}

func (kind *subjectKind) is(other *subjectKind) bool { return kind.name == other.name }

// The subjects that are no fact's key. docs/extending.md describes each.
const (
	glibcxxNeed Key = "glibcxx"
	cudaClang   Key = "cuda_clang"
	loadGlibc   Key = "load_glibc"
	driverCUDA  Key = "driver_cuda"
	kernel      Key = "kernel"
	torchKernel Key = "torch_kernel"
)

var (
	kindsOnce sync.Once
	kinds     map[Key]*subjectKind
)

func subjectKinds() map[Key]*subjectKind {
	kindsOnce.Do(func() {
		kinds = map[Key]*subjectKind{}
		for _, key := range Keys() {
			kinds[key] = &subjectKind{name: key, suppliedBy: []Key{key}, dependsOn: []Key{key}}
		}
		for _, d := range derivations() {
			kind := &subjectKind{name: d.name, derive: d.derive, selector: d.name == CUDACompiler}
			if kinds[d.name] != nil {
				kind.suppliedBy, kind.dependsOn = []Key{d.name}, []Key{d.name}
			}
			for _, source := range d.from {
				kind.suppliedBy = union(kind.suppliedBy, kinds[source].suppliedBy)
			}
			for _, source := range slices.Concat(d.from, d.consults) {
				kind.dependsOn = union(kind.dependsOn, kinds[source].dependsOn)
			}
			kinds[d.name] = kind
		}
	})
	return kinds
}

func subjectKindFor(key Key) *subjectKind {
	if kind := subjectKinds()[key]; kind != nil {
		return kind
	}
	_, isDefine := key.Define()
	return &subjectKind{name: key, suppliedBy: []Key{key}, dependsOn: []Key{key}, isOwn: true, isDefine: isDefine}
}

// cell holds the subjects of one combination of facts.
type cell struct {
	knowledge      *Knowledge
	given, derived []namedSubject
}

type namedSubject struct {
	name    Key
	subject *subject // nil for "none", and for what could not be read
}

func find(subjects []namedSubject, name Key) (*subject, bool) {
	for _, s := range subjects {
		if s.name == name {
			return s.subject, true
		}
	}
	return nil, false
}

func (c *cell) subject(kind *subjectKind) *subject {
	if kind.derive == nil {
		s, _ := find(c.given, kind.name)
		return s
	}
	s, ok := find(c.derived, kind.name)
	if !ok {
		s = kind.derive(c)
		c.derived = append(c.derived, namedSubject{kind.name, s})
	}
	return s
}

func (c *cell) get(name Key) *subject { return c.subject(subjectKinds()[name]) }
