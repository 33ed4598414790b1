package declared

import (
	"slices"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains"
)

// Collector gathers one cell's facts from their sources, and keeps the most trusted one for each key.
type Collector struct {
	*Reader
	facts     toolchains.Facts
	standings map[toolchains.Key]standing
}

// NewCollector returns a collector with no facts.
func (r *Reader) NewCollector() *Collector {
	return &Collector{Reader: r, standings: map[toolchains.Key]standing{}}
}

// Facts returns what has been gathered.
func (c *Collector) Facts() toolchains.Facts { return c.facts }

// SourceOf says where a fact came from. It is zero if there is none.
func (c *Collector) SourceOf(key toolchains.Key) Source { return c.standings[key].source }

// NewFact returns a fact that is written at pos.
func NewFact(key toolchains.Key, text, from string, pos doc.Pos, basis toolchains.Basis) *toolchains.Fact {
	return &toolchains.Fact{Key: key, Value: text, Basis: basis, From: from, Position: toolchains.Position(pos)}
}

// Offer keeps a fact unless one of a higher standing is there.
func (c *Collector) Offer(f *toolchains.Fact, source Source) {
	value, isReadable := c.read(f.Key, f.Value)
	offered := standing{
		isPrecise: isReadable && (value.Version != "" || f.Key != toolchains.Compiler),
		isCertain: f.Basis != toolchains.Assumed,
		source:    source,
	}
	old := c.facts.Get(f.Key)
	if old != nil && f.Key == toolchains.Compiler && !offered.isCertain {
		// A bare "clang" is still not the gcc that a script happens to name.
		if was, _ := c.read(old.Key, old.Value); was.Name != "" && was.Name != value.Name {
			return
		}
	}
	order := offered.compare(c.standings[f.Key])
	switch {
	case order > 0 || offered.isFinal():
		c.facts = c.facts.With(f)
		c.standings[f.Key] = offered
	case order == 0:
		// If two sources of one standing disagree, neither is certain.
		if was, _ := c.read(old.Key, old.Value); !was.Admits(value) {
			c.Doubt(f.Key)
		}
	}
}

// Doubt makes facts assumed, so that they cannot block. With no key it doubts all.
func (c *Collector) Doubt(keys ...toolchains.Key) {
	for i, f := range c.facts {
		isMeant := len(keys) == 0 || slices.Contains(keys, f.Key)
		if isMeant && !c.standings[f.Key].isFinal() {
			doubted := *f
			doubted.Basis = toolchains.Assumed
			c.facts[i] = &doubted
		}
	}
}
