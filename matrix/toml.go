package matrix

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/base/stored"
	"github.com/envprobe/envprobe/toolchains"
)

// fileSchema is the version of the TOML formats. A file need not state it.
const fileSchema = 1

// extend checks the file's schema first, since a later one may have keys that we would call misspelt.
func extend(knowledge *toolchains.Knowledge, file string, source []byte, foreign ...string) (*toolchains.Knowledge, error) {
	root, err := doc.ParseTOML(file, source)
	if err != nil {
		return nil, err
	}
	return extendWith(knowledge, root, source, foreign...)
}

func extendWith(knowledge *toolchains.Knowledge, root *doc.Node, source []byte, foreign ...string) (*toolchains.Knowledge, error) {
	foreign = append(foreign, "schema")
	if schema := root.Get("schema"); schema != nil {
		number, err := strconv.Atoi(schema.Text)
		if err != nil {
			return nil, schema.Pos.Errorf("schema must be a whole number")
		}
		if err := stored.CheckSchema(schema.Pos, number, fileSchema); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(root.Fields, func(f doc.Field) bool { return !slices.Contains(foreign, f.Key) }) {
		return knowledge, nil
	}
	return knowledge.Extend(root.Pos.File, source, foreign...)
}

func readTOML(file string, source []byte, knowledge *toolchains.Knowledge) ([]*Matrix, error) {
	root, err := doc.ParseTOML(file, source)
	if err != nil {
		return nil, err
	}
	table := root.Lookup("matrix")
	foreign := []string{"matrix", "own_axes", "test"}
	for _, field := range root.Fields {
		if field.Value == table { // in any letter case
			foreign = append(foreign, field.Key)
		}
	}
	if i := slices.IndexFunc(root.Fields, func(f doc.Field) bool { _, ok := toolchains.ParseKey(f.Key); return ok && f.Value.Kind != doc.Map }); i >= 0 {
		return nil, root.Fields[i].Pos.Errorf("%s belongs under a [matrix] line", root.Fields[i].Key)
	}
	m := &Matrix{Format: TOML}
	m.Knowledge, err = extendWith(knowledge, root, source, foreign...)
	if err != nil {
		return nil, err
	}
	if !table.Is(doc.Map) {
		return nil, root.Pos.Errorf("there is no [matrix] table; envprobe init writes a starter")
	}
	m.Test, err = readTest(root.Get("test"))
	if err != nil {
		return nil, err
	}
	ownAxes := append(root.Get("own_axes").Strings(), table.Get("own_axes").Strings()...)
	return []*Matrix{m}, newDeclarations(m, ownAxes).read(table)
}

func readTest(node *doc.Node) (test Test, err error) {
	if node == nil {
		return test, nil
	}
	if err := node.Expect("[test]", "command", "timeout"); err != nil {
		return test, err
	}
	if command := node.Get("command"); command != nil && !command.Is(doc.String) {
		return test, command.Pos.Errorf("command must be a string")
	}
	test.Command = node.Get("command").Scalar()
	if timeout := node.Get("timeout"); timeout != nil {
		test.Timeout, err = time.ParseDuration(timeout.Text)
		if err != nil || test.Timeout <= 0 {
			return test, timeout.Pos.Errorf(`timeout must be a duration, such as "20m"`)
		}
	}
	return test, nil
}

// declarations reads a matrix that is ours, in which a malformed value or a misspelt key is an error.
type declarations struct {
	matrix  *Matrix
	ownAxes []string
	facts   map[*doc.Node]toolchains.Facts
}

func newDeclarations(m *Matrix, ownAxes []string) *declarations {
	return &declarations{matrix: m, ownAxes: ownAxes, facts: map[*doc.Node]toolchains.Facts{}}
}

func (d *declarations) read(table *doc.Node) error {
	d.matrix.Position = toolchains.Position(table.Pos)
	var axes []grid.Axis
	var excludes, includes []*doc.Node
	for _, field := range withFlatDefines(table.Fields) {
		switch strings.ToLower(field.Key) {
		case "own_axes":
		case "exclude":
			excludes = field.Value.Each()
		case "include":
			includes = field.Value.Each()
		case "excludes", "includes", "exlude", "inlcude", "exculde":
			return field.Pos.Errorf(`unknown key %q; did you mean "%sclude"?`, field.Key, strings.ToLower(field.Key[:2]))
		default:
			axes = append(axes, grid.Axis{Key: field.Key, Pos: field.Pos, Values: field.Value.Each(), Fixed: field.Value.Kind != doc.List})
		}
	}
	if err := d.declareAll(axes, excludes, includes); err != nil {
		return err
	}
	g, err := grid.New(table.Pos, axes, excludes, includes, d.equal)
	if err != nil {
		return err
	}
	if g.IsEmpty {
		return excludes[len(excludes)-1].Pos.Errorf("with this exclude, every cell is excluded")
	}
	d.matrix.add(g)
	d.matrix.facts = d.factsOf()
	return nil
}

func (d *declarations) declareAll(axes []grid.Axis, excludes, includes []*doc.Node) error {
	spelt := map[toolchains.Key]string{}
	declare := func(field doc.Field) error {
		key, _ := toolchains.ParseKey(field.Key)
		if first, ok := spelt[key]; ok && !strings.EqualFold(first, field.Key) {
			return field.Pos.Errorf("%q and %q are one key; spell it one way", first, field.Key)
		}
		spelt[key] = field.Key
		return d.declare(field.Value, field, true)
	}
	for _, axis := range axes {
		if key, _ := toolchains.ParseKey(axis.Key); spelt[key] != "" {
			return axis.Pos.Errorf("%q and %q are one key", spelt[key], axis.Key)
		}
		for _, value := range axis.Values {
			if err := declare(doc.Field{Key: axis.Key, Pos: axis.Pos, Value: value}); err != nil {
				return err
			}
		}
	}
	for _, entry := range slices.Concat(excludes, includes) {
		entry.Fields = withFlatDefines(entry.Fields)
		for _, field := range entry.Fields {
			if err := declare(field); err != nil {
				return err
			}
		}
	}
	return nil
}

// withFlatDefines undoes TOML's reading of define.NAME as a nested table.
func withFlatDefines(fields []doc.Field) []doc.Field {
	var flat []doc.Field
	for _, field := range fields {
		if !strings.EqualFold(field.Key, "define") || field.Value.Kind != doc.Map {
			flat = append(flat, field)
			continue
		}
		for _, macro := range field.Value.Fields {
			flat = append(flat, doc.Field{Key: "define." + macro.Key, Pos: macro.Pos, Value: macro.Value})
		}
	}
	return flat
}

// declare records the facts of one value under its owner. A table's leaves that are facts count too.
func (d *declarations) declare(owner *doc.Node, field doc.Field, isTop bool) error {
	node := field.Value
	keepAsTyped(node)
	key, isFact := toolchains.ParseKey(field.Key)
	if slices.Contains(d.ownAxes, field.Key) {
		if isFact {
			return nil
		}
	} else if meant, ok := toolchains.Misspelt(field.Key); ok && !isEnvKey(key) {
		return field.Pos.Errorf("unknown key %q; did you mean %q? If it is your own axis, add own_axes = [%[1]q]", field.Key, meant)
	}
	switch {
	case isFact && (node.Kind == doc.Map || node.Kind == doc.List && (key != toolchains.Arch || len(node.Strings()) < len(node.Items))):
		return node.Pos.Errorf("%s takes one value here, not %s", field.Key, node.Kind)
	case node.Kind == doc.Map:
		for _, leaf := range node.Fields {
			if err := d.declare(owner, leaf, false); err != nil {
				return err
			}
		}
		return nil
	case isFact:
		if _, err := d.matrix.Knowledge.Read(key, node.Joined()); err != nil {
			return node.Pos.Errorf("%s: %w", field.Key, err)
		}
	case isEnvKey(key):
		d.matrix.envNodes = append(d.matrix.envNodes, node)
	case !isTop:
		return nil
	}
	d.facts[owner] = append(d.facts[owner], &toolchains.Fact{
		Key: key, Value: node.Joined(), Basis: toolchains.Declared, From: "matrix." + field.Key, Position: toolchains.Position(node.Pos),
	})
	return nil
}

// keepAsTyped makes a string of a number that JSON would change, such as 3.10.
func keepAsTyped(node *doc.Node) {
	if node.Kind == doc.Number && (math.IsNaN(node.Float()) || node.Coerced() != node.Text || !json.Valid([]byte(node.Text))) {
		node.Kind = doc.String
	}
	for _, item := range node.Items {
		keepAsTyped(item)
	}
}

// equal lets an exclude spell a fact in any way: g++-13 matches "gcc 13".
func (d *declarations) equal(name string, have, want *doc.Node) bool {
	if strings.EqualFold(have.Text, want.Text) {
		return true
	}
	key, isFact := toolchains.ParseKey(name)
	if !isFact || key == toolchains.Arch || key == toolchains.Std { // their spellings differ in meaning
		return false
	}
	a, _ := d.matrix.Knowledge.Read(key, have.Text)
	b, _ := d.matrix.Knowledge.Read(key, want.Text)
	return a.Text == b.Text
}

// factsOf remembers the previous row, from which the next one mostly differs in one value.
func (d *declarations) factsOf() func([]doc.Field) (toolchains.Facts, bool) {
	type known struct {
		node         *doc.Node
		facts        toolchains.Facts
		namesSysroot bool
	}
	var recent []known
	return func(row []doc.Field) (toolchains.Facts, bool) {
		for len(recent) < len(row) {
			recent = append(recent, known{})
		}
		facts := make(toolchains.Facts, 0, len(row))
		hasTable, hasSysroot := false, false
		for i := range row {
			if node := row[i].Value; recent[i].node != node {
				recent[i] = known{node, d.facts[node], namesSysroot(row[i].Key) || namesSysroot(node.Text)}
			}
			hasTable, hasSysroot = hasTable || recent[i].node.Kind == doc.Map, hasSysroot || recent[i].namesSysroot
			for _, fact := range recent[i].facts {
				if hasTable { // only a table can repeat a key
					facts = facts.With(fact)
				} else {
					facts = append(facts, fact)
				}
			}
		}
		if hasSysroot && facts.Get(toolchains.OS) != nil {
			beside := *facts.Get(toolchains.OS)
			beside.Details = map[string]string{"conda": "true"}
			facts = facts.With(&beside)
		}
		return facts, true
	}
}

func namesSysroot(text string) bool {
	return strings.Contains(text, "conda") || strings.Contains(text, "sysroot")
}
