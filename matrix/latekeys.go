package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains"
)

// A matrix that was written before a key became a fact may use that key as its own axis, and must stay readable.

// carryLateKeys finds the late keys that the matrix does not use as facts. One odd value decides for the whole key,
// since the others, such as a plain 2, may then read as the fact only by chance.
func (d *declarations) carryLateKeys(axes []grid.Axis, entries []*doc.Node) {
	spellings := map[toolchains.Key]string{}
	for _, axis := range axes {
		if key, _ := toolchains.ParseKey(axis.Key); fact.IsLate(key) || slices.ContainsFunc(axis.Values, isTable) {
			for _, value := range axis.Values {
				d.carryIfOwn(doc.Field{Key: axis.Key, Pos: axis.Pos, Value: value}, spellings)
			}
		}
	}
	for _, entry := range entries {
		for _, field := range entry.Fields {
			d.carryIfOwn(field, spellings)
		}
	}
}

func isTable(node *doc.Node) bool { return node.Kind == doc.Map }

// carryIfOwn looks at one value and at the leaves under it. spellings holds how each key was first written.
func (d *declarations) carryIfOwn(field doc.Field, spellings map[toolchains.Key]string) {
	for _, leaf := range field.Value.Fields {
		d.carryIfOwn(leaf, spellings)
	}
	key, _ := toolchains.ParseKey(field.Key)
	if !fact.IsLate(key) || d.carried[key] {
		return
	}
	spellings[key] = cmp.Or(spellings[key], field.Key)
	err := d.valueError(key, field)
	switch {
	case slices.Contains(d.ownAxes, field.Key):
		d.carried[key] = true
	case err != nil:
		d.carry(key, field.Value.Pos, err.Error())
	case !strings.EqualFold(spellings[key], field.Key):
		d.carry(key, field.Pos, fmt.Sprintf("it is written both as %q and as %q", spellings[key], field.Key))
	}
}

// carry makes a key the matrix's own axis, and says why.
func (d *declarations) carry(key toolchains.Key, pos doc.Pos, reason string) {
	d.carried[key] = true
	const text = "%s is carried along as your own axis (%s). If that is meant, add own_axes = [%[1]q]"
	d.matrix.notice(pos, fmt.Sprintf(text, key, reason))
}

// isCarriedKey reports whether a name is a fact's key that this matrix uses as its own axis.
func (d *declarations) isCarriedKey(name string) bool {
	key, isFact := toolchains.ParseKey(name)
	return isFact && d.carried[key]
}

// parseKey is toolchains.ParseKey for this matrix, in which a carried key is no fact.
func (d *declarations) parseKey(name string) (key toolchains.Key, isFact bool) {
	key, isFact = toolchains.ParseKey(name)
	if d.carried[key] {
		return toolchains.Key(name), false
	}
	return key, isFact
}
