package toolchains

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
)

type columnType uint8

const (
	textColumn columnType = iota
	versionColumn
	listColumn
)

// tableColumns is the schema of data/<table>.toml. docs/extending.md describes each column.
var tableColumns = map[string]map[string]columnType{
	"cuda": {
		"nvcc": versionColumn, "gcc_min": versionColumn, "gcc_max": versionColumn, "clang_min": versionColumn,
		"clang_max": versionColumn, "msvc_min": versionColumn, "msvc_max": versionColumn, "std_max": versionColumn,
		"driver_min": versionColumn, "windows_driver_min": versionColumn, "targets": listColumn,
		"cospi_noexcept": textColumn, "rsqrt_noexcept": textColumn, "ptx": versionColumn,
	},
	"arch": {
		"generation": textColumn, "first": versionColumn, "deprecated": versionColumn, "removed": versionColumn,
		"renamed_to": textColumn, "clang_min": versionColumn, "driver_cuda_min": versionColumn,
	},
	"compiler": {
		"glibcxx": versionColumn, "cuda_full": versionColumn, "first": versionColumn, "last": versionColumn,
		"names": listColumn, "steps": listColumn, "cl": versionColumn, "last_minor": versionColumn,
	},
	"driver": {"cuda": versionColumn, "oldest_gpu": versionColumn, "compat_max": versionColumn, "platform": textColumn},
	"gpu":    {"sm": versionColumn, "class": textColumn, "names": listColumn},
	"os": {
		"kind": textColumn, "names": listColumn, "glibc": versionColumn, "musl": versionColumn, "compiler": textColumn,
		"clang": textColumn, "glibcxx": versionColumn, "toolset": textColumn, "same_as": textColumn,
	},
	"image": {"version_of": textColumn, "prefix": textColumn, "conda": textColumn, "compat": textColumn},
	"torch": {
		"python_min": versionColumn, "python_max": versionColumn, "python_linux_only": versionColumn, "free_threaded": textColumn,
		"std_min": versionColumn, "default": textColumn, "cudnn": versionColumn, "abi": versionColumn,
		"glibc": versionColumn, "archs": textColumn, "older_gpus_on_windows": textColumn,
		"same_gpus_on_windows": textColumn,
	},
	"cudnn": {"cuda_min": versionColumn, "cuda_max": versionColumn, "oldest_gpu": versionColumn},
}

// value is a name, a range of versions, or both: "gcc 13", "12.4", "geforce".
type value struct {
	text       string
	name       string
	span       span
	list       []string
	unverified bool // recalled, inferred or guessed, so it cannot block
}

type columns map[string]value

// over returns base with c's columns on top.
func (c columns) over(base columns) columns {
	merged := make(columns, len(c)+len(base)+1)
	maps.Copy(merged, base)
	maps.Copy(merged, c)
	return merged
}

// doubted returns a copy in which no column can block.
func (c columns) doubted() columns {
	doubtful := make(columns, len(c))
	for name, v := range c {
		v.unverified = true
		doubtful[name] = v
	}
	return doubtful
}

// row is one entry of a table. Its variants (a CUDA minor's releases, a torch
// release's flavours) hold the columns in which they differ from it.
type row struct {
	id       string
	name     string // the id's name and version: "gcc", 13
	span     span
	columns  columns
	variants table
	sources  []string
}

// table holds rows in order of name, then version.
type table []*row

func (t table) get(id string) *row {
	for _, r := range t {
		if r.id == id {
			return r
		}
	}
	return nil
}

// called returns the row whose id, or one of whose names, is name.
func (t table) called(name string) *row {
	for _, r := range t {
		if r.id == name || slices.ContainsFunc(r.columns["names"].list, func(other string) bool { return strings.EqualFold(other, name) }) {
			return r
		}
	}
	return nil
}

func (t table) named(name string) table {
	return slices.DeleteFunc(slices.Clone(t), func(r *row) bool { return r.name != name || !r.span.isSet() })
}

// holding returns the row with that name whose version includes s.
func (t table) holding(name string, s span) *row {
	for _, r := range t {
		if r.name == name && r.span.isSet() && r.span.contains(s) {
			return r
		}
	}
	return nil
}

// latest returns the last row with that name which begins at or before p.
func (t table) latest(name string, p point) (found *row) {
	for _, r := range t {
		if r.name == name && r.span.isSet() && r.span.first <= p {
			found = r
		}
	}
	return found
}

// merge returns the table with node's rows added, or laid over those with the same id.
func (t table) merge(tableName string, node *doc.Node) (table, error) {
	if node.Kind != doc.Map {
		return nil, node.Pos.Errorf(`%s must hold one table a row, as in [%s."NAME"]`, tableName, tableName)
	}
	merged := slices.Clone(t)
	for _, field := range node.Fields {
		r := &row{id: strings.ToLower(field.Key), columns: columns{}}
		if i := slices.IndexFunc(merged[:len(t)], func(old *row) bool { return old.id == r.id }); i >= 0 {
			*r = *merged[i]
			r.columns, merged[i] = maps.Clone(r.columns), r
		} else {
			merged = append(merged, r)
		}
		var version string
		r.name, version = splitName(r.id)
		if version != "" {
			r.span, _ = parseSpan(strings.TrimRight(version, "af"))
		}
		if !r.span.isSet() && slices.Contains([]string{"cuda", "arch", "driver", "torch", "cudnn"}, tableName) {
			return nil, field.Pos.Errorf(`a row of %s is named by its version, as in [cuda."14.0"], not %q`, tableName, field.Key)
		}
		if err := r.decode(tableName, field.Value); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(merged, func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.span.first, b.span.first))
	})
	return merged, nil
}

func (r *row) decode(tableName string, node *doc.Node) (err error) {
	schema := tableColumns[tableName]
	if node.Kind != doc.Map {
		return node.Expect(tableName + " " + r.id)
	}
	for _, field := range node.Fields {
		kind, isColumn := schema[field.Key]
		switch {
		case field.Key == "source":
			r.sources = field.Value.Strings()
		case field.Key == "variant":
			r.variants, err = r.variants.merge(tableName, field.Value)
			if err != nil {
				return err
			}
		case field.Key == "unverified":
		case !isColumn:
			err = node.Expect(tableName+" "+r.id, append(slices.Collect(maps.Keys(schema)), "source", "variant", "unverified")...)
			if tableName == "cuda" && isDigit(rune((field.Key + " ")[0])) {
				err = field.Pos.Errorf(`write the version in quotes: [cuda."%s.%s"]`, r.id, field.Key)
			}
			return err
		case kind == listColumn:
			r.columns[field.Key] = value{list: field.Value.Strings()}
		default:
			v := scalarValue(field.Value.Scalar())
			if !field.Value.IsScalar() || kind == versionColumn && !v.span.isSet() {
				return field.Value.Pos.Errorf("%s must be %s", field.Key, [...]string{"text", "a version"}[kind])
			}
			r.columns[field.Key] = v
		}
	}
	for _, name := range node.Get("unverified").Each() {
		v, ok := r.columns[name.Text]
		if !ok {
			return name.Pos.Errorf("unverified names %q, which this row does not set", name.Text)
		}
		v.unverified = true
		r.columns[name.Text] = v
	}
	return nil
}

func scalarValue(text string) value {
	if s, ok := parseSpan(text); ok {
		return value{text: text, span: s}
	}
	return value{text: text, name: strings.ToLower(text)}
}
