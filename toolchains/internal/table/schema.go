package table

import (
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains/internal/version"
)

type columnType uint8

const (
	textColumn columnType = iota
	versionColumn
	listColumn
)

// Schema is the [schema] at the top of a table's file. docs/extending.md describes each column.
type Schema struct {
	name        string
	types       map[string]columnType
	isByVersion bool // Each row is named by its version.
	IsComplete  bool // A version past the last row is outside the data.
}

// ReadSchema reads a [schema] table.
func ReadSchema(name string, node *doc.Node) Schema {
	s := Schema{name: name, types: map[string]columnType{}}
	s.isByVersion, s.IsComplete = node.Get("by_version").Scalar() == "true", node.Get("complete").Scalar() == "true"
	for key, kind := range map[string]columnType{"text": textColumn, "version": versionColumn, "list": listColumn} {
		for _, column := range node.Get(key).Strings() {
			s.types[column] = kind
		}
	}
	return s
}

// Names lists the columns.
func (s Schema) Names() []string { return slices.Sorted(maps.Keys(s.types)) }

func (r *Row) decode(s Schema, node *doc.Node) (err error) {
	if node.Kind != doc.Map {
		return node.Expect(s.name + " " + r.ID)
	}
	for _, field := range node.Fields {
		_, isColumn := s.types[field.Key]
		switch {
		case isColumn:
			r.Columns[field.Key], err = s.decodeValue(field)
		case field.Key == "source":
			r.sources = field.Value.Strings()
		case field.Key == "variant":
			r.Variants, err = r.Variants.Merge(s, field.Value)
		case field.Key == "unverified":
		case s.isByVersion && strings.IndexFunc(field.Key, version.IsDigit) == 0: // TOML took the version's dot for a key's.
			err = field.Pos.Errorf(`write the version in quotes: [%s."%s.%s"]`, s.name, r.ID, field.Key)
		default:
			err = node.Expect(s.name+" "+r.ID, append(s.Names(), "source", "variant", "unverified")...)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range node.Get("unverified").Each() {
		v, ok := r.Columns[name.Text]
		if !ok {
			return name.Pos.Errorf("unverified names %q, which this row does not set", name.Text)
		}
		v.Unverified = true
		r.Columns[name.Text] = v
	}
	return nil
}

func (s Schema) decodeValue(field doc.Field) (Value, error) {
	v := Scalar(field.Value.Scalar())
	switch kind := s.types[field.Key]; {
	case kind == listColumn:
		return Value{List: field.Value.Strings()}, nil
	case kind == versionColumn && !v.Span.IsSet():
		return v, field.Value.Pos.Errorf("%s must be a version", field.Key)
	case !field.Value.IsScalar():
		return v, field.Value.Pos.Errorf("%s must be text", field.Key)
	}
	return v, nil
}
