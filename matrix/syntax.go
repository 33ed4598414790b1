package matrix

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/docker"
	"github.com/envprobe/envprobe/internal/project/github"
	"github.com/envprobe/envprobe/internal/project/gitlab"
)

// syntax is the language that a file is written in.
type syntax uint8

const (
	tomlSyntax syntax = iota
	yamlSyntax
	jsonSyntax
	dockerSyntax
	otherSyntax // It is that of a script or a build file, which is read only where a job calls it.
)

func (s syntax) parse(file string, source []byte) (*doc.Node, error) {
	switch s {
	case tomlSyntax:
		return doc.ParseTOML(file, source)
	case jsonSyntax:
		return doc.ParseJSON(file, source)
	}
	root, err := doc.ParseYAML(file, source)
	if err == nil {
		return root, nil
	}
	// GitLab alone takes a file that repeats a key.
	lax, laxErr := doc.ParseLaxYAML(file, source)
	if laxErr == nil && !github.IsWorkflow(lax) && gitlab.IsPipeline(lax) {
		return lax, nil
	}
	return nil, err
}

// syntaxOf goes by a file's extension, or else by its first line that is no comment.
func syntaxOf(name string, source []byte) syntax {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".toml":
		return tomlSyntax
	case ".json":
		return jsonSyntax
	case ".yml", ".yaml":
		return yamlSyntax
	case ".sh", ".bash", ".ps1", ".bat", ".py", ".cmake", ".md", ".rst", ".cu", ".cpp", ".h", ".mk", ".build":
		return otherSyntax
	}
	if docker.IsDockerfile(name, source) {
		return dockerSyntax
	}
	if slices.Contains([]string{"CMakeLists.txt", "Makefile", "Jenkinsfile", "requirements.txt"}, filepath.Base(name)) ||
		bytes.HasPrefix(source, []byte("#!")) {
		return otherSyntax
	}
	for line := range strings.Lines(string(source[:min(len(source), 1<<16)])) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return syntaxOfLine(line)
		}
	}
	return tomlSyntax
}

func syntaxOfLine(line string) syntax {
	hasWord := strings.ContainsAny(line, "abcdefghijklmnopqrstuvwxyz")
	isTableHeader := line[0] == '[' && len(line) > 2 && hasWord && !strings.ContainsAny(line, "{,")
	separator := strings.IndexAny(line, "=:")
	switch {
	case isTableHeader:
		return tomlSyntax
	case line[0] == '[' || line[0] == '{':
		return jsonSyntax
	case separator >= 0 && line[separator] == '=':
		return tomlSyntax
	}
	return yamlSyntax
}
