package matrix

import (
	"slices"
	"strconv"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/stored"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/toolchains"
)

// fileSchema is the version of the TOML formats. A file need not state it.
const fileSchema = 1

// LoadRules returns the built-in knowledge with the files' tables, rules and waivers added.
func LoadRules(paths ...string) (*toolchains.Knowledge, error) {
	knowledge := toolchains.Builtin()
	for _, path := range paths {
		source, err := textfile.ReadFile(path, fileLimit)
		if err != nil {
			return nil, err
		}
		knowledge, err = extend(knowledge, path, source, "matrix", "own_axes", "test", "job")
		if err != nil {
			return nil, err
		}
	}
	return knowledge, nil
}

// extend checks the file's schema first, since a later one may have keys that we would call misspelt.
func extend(
	knowledge *toolchains.Knowledge,
	file string,
	source []byte,
	foreign ...string,
) (*toolchains.Knowledge, error) {
	root, err := doc.ParseTOML(file, source)
	if err != nil {
		return nil, err
	}
	return extendWith(knowledge, root, source, foreign...)
}

// extendWith adds a file's tables, rules and waivers. The foreign keys are those that another reader takes.
func extendWith(
	knowledge *toolchains.Knowledge,
	root *doc.Node,
	source []byte,
	foreign ...string,
) (*toolchains.Knowledge, error) {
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
