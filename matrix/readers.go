package matrix

import (
	"path/filepath"
	"slices"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/conda"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/follow"
	"github.com/envprobe/envprobe/internal/project/github"
	"github.com/envprobe/envprobe/internal/project/gitlab"
	"github.com/envprobe/envprobe/toolchains"
)

// input is a parsed file, with what reading it needs.
type input struct {
	*reading
	file   string
	source []byte
	syntax syntax
	root   *doc.Node // A Dockerfile has none.
}

// formatReader is all that the package knows of one format.
type formatReader struct {
	format Format
	// claims reports whether a file has the format.
	claims      func(*input) bool
	read        func(*input) ([]*Matrix, error)
	hasExcludes bool
}

// readers lists the formats of files. The first that claims a file reads it.
var readers = []formatReader{
	{
		format: Dockerfile,
		claims: func(in *input) bool { return in.syntax == dockerSyntax },
		read:   readAlone(follow.Dockerfile),
	},
	{
		format: TOML, hasExcludes: true,
		claims: func(in *input) bool { return in.syntax == tomlSyntax },
		read:   readTOML,
	},
	{
		format: GitHub, hasExcludes: true,
		claims: func(in *input) bool { return github.IsWorkflow(in.root) },
		read:   jobReader(github.Read).readCI,
	},
	{
		format: GitLab,
		claims: func(in *input) bool { return gitlab.IsPipeline(in.root) },
		read:   jobReader(gitlab.Read).readCI,
	},
	{
		format: Conda,
		claims: func(in *input) bool { return in.syntax == yamlSyntax && conda.IsEnvironment(in.root) },
		read:   readAlone(follow.Environment),
	},
	{
		format: JSON, hasExcludes: true,
		claims: isPlainMatrix,
		read:   jobReader(declared.ReadJSON).readCI,
	},
}

// readInput hands a file to the reader of its format.
func readInput(in *input) (matrices []*Matrix, err error) {
	if in.syntax == otherSyntax {
		return nil, unknownKind(in.file)
	}
	if in.syntax != dockerSyntax {
		in.root, err = in.syntax.parse(in.file, in.source)
	}
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(readers, func(r formatReader) bool { return r.claims(in) })
	if i < 0 {
		return nil, unknownKind(in.file)
	}
	matrices, err = readers[i].read(in)
	if err != nil {
		return nil, err
	}
	for _, m := range matrices {
		m.Format, m.hasExcludes = readers[i].format, readers[i].hasExcludes
	}
	return matrices, nil
}

func unknownKind(file string) error {
	return doc.Pos{File: file}.Errorf(
		"this is not a matrix, a GitHub workflow, a GitLab CI file, a Dockerfile or a conda environment")
}

// isPlainMatrix reports whether a document is a matrix by itself. YAML has so many other uses that it must look like
// one: a list of cells, or a table of lists, or one that names a fact.
func isPlainMatrix(in *input) bool {
	if in.syntax == jsonSyntax && !slices.Contains(otherJSON, filepath.Base(in.file)) || in.root.Kind == doc.Null {
		return true
	}
	if in.root.Kind == doc.List {
		return in.syntax == yamlSyntax && !slices.ContainsFunc(in.root.Items, isNoTable)
	}
	namesFact, allAreLists := false, in.root.Kind == doc.Map
	for _, field := range in.root.Fields {
		_, isFact := toolchains.ParseKey(field.Key)
		namesFact = namesFact || isFact || field.Key == "matrix" || field.Key == "include" && in.syntax == yamlSyntax
		allAreLists = allAreLists && field.Value.Kind == doc.List && !slices.ContainsFunc(field.Value.Items, isTable)
	}
	return namesFact || allAreLists
}

// otherJSON names the JSON files of a C++ or Python project that are known to be no matrix.
var otherJSON = []string{
	"package.json", "CMakePresets.json", "CMakeUserPresets.json", "vcpkg.json", "compile_commands.json",
	"devcontainer.json",
}

func isNoTable(n *doc.Node) bool { return n.Kind != doc.Map }
