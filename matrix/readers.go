package matrix

import (
	"slices"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/github"
	"github.com/envprobe/envprobe/internal/project/gitlab"
	"github.com/envprobe/envprobe/toolchains"
)

// input is a parsed file, with what reading it needs.
type input struct {
	file      string
	source    []byte
	syntax    syntax
	root      *doc.Node
	knowledge *toolchains.Knowledge
	config    string
}

// formatReader is all that the package knows of one format.
type formatReader struct {
	format Format
	// claims reports whether a file has the format.
	claims        func(*input) bool
	read          func(*input) ([]*Matrix, error)
	hasExcludes   bool
	hasConditions bool // A job's condition may skip a cell.
}

// readers lists the formats of files. The first that claims a file reads it, and the last claims any.
var readers = []formatReader{
	{
		format: TOML, hasExcludes: true,
		claims: func(in *input) bool { return in.syntax == tomlSyntax },
		read:   readTOML,
	},
	{
		format: GitHub, hasExcludes: true, hasConditions: true,
		claims: func(in *input) bool { return github.IsWorkflow(in.root) },
		read:   jobReader(github.Read).readCI,
	},
	{
		format: GitLab,
		claims: func(in *input) bool { return gitlab.IsPipeline(in.root) },
		read:   jobReader(gitlab.Read).readCI,
	},
	{
		format: JSON, hasExcludes: true,
		claims: func(*input) bool { return true },
		read:   jobReader(declared.ReadJSON).readCI,
	},
}

// readInput hands a file to the reader of its format.
func readInput(in *input) ([]*Matrix, error) {
	reader := readers[slices.IndexFunc(readers, func(r formatReader) bool { return r.claims(in) })]
	matrices, err := reader.read(in)
	if err != nil {
		return nil, err
	}
	for _, m := range matrices {
		m.Format, m.hasExcludes, m.hasConditions = reader.format, reader.hasExcludes, reader.hasConditions
	}
	return matrices, nil
}
