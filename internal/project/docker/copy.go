package docker

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// paths returns the sources and then the destination of a COPY or ADD.
func (step instruction) paths(escape byte) []string {
	if words, isList := step.list(); isList {
		return words
	}
	return splitWords(step.text, escape)
}

// copy follows a COPY or an ADD.
func (b *build) copy(s *image, step instruction) {
	at := b.link(step.pos, "copies files")
	words := step.paths(b.dockerfile.escape)
	if len(words) < 2 {
		return
	}
	root, isContext := b.origin(b.expand(s.buildEnv, step.flag("from"), at))
	destination := b.expand(s.buildEnv, words[len(words)-1], at)
	to := placeOf(s.Process, destination)
	isFolder := strings.HasSuffix(destination.Text, "/") || to.isDir()
	fileAt := func(name string) place {
		if isFolder {
			return to.join(path.Base(name))
		}
		return to
	}
	for _, word := range words[:len(words)-1] {
		if i := slices.IndexFunc(step.heredocs, func(here heredoc) bool { return here.marker == word }); i >= 0 {
			s.Files.Set(fileAt(step.heredocs[i].name).path, b.hereText(s, step.heredocs[i], at))
			continue
		}
		source := b.expand(s.buildEnv, word, at)
		from := root.join(path.Clean("/" + source.Text))
		if !source.IsCertain() || !destination.IsCertain() {
			s.Tools.Doubt(b.link(step.pos, "copies files that only a run knows"))
		}
		if step.name == "ADD" && isFetched(source.Text) {
			s.Files.Set(fileAt(source.Text).path, job.Unknown(at))
		}
		if !copySource(from, to, fileAt, step) || !isContext {
			s.doubtTools(from, to, b.link(step.pos, "copies files that may hold tools"))
		}
	}
}

// copySource reports whether it found the files.
func copySource(from, to place, fileAt func(name string) place, step instruction) (isFound bool) {
	for _, match := range from.matches() {
		switch {
		case step.name == "ADD" && isArchive(match.path):
			continue
		case slices.Contains(step.flags, "--parents"):
			file, _ := match.inRepository()
			copyTree(match, to.join(file))
		case match.isFile():
			copyTree(match, fileAt(match.path))
		case match.isDir():
			copyTree(match, to)
		default:
			continue
		}
		isFound = true
	}
	return isFound
}

func (s *image) doubtTools(from, to place, why *job.Link) {
	if from.path == "/" || from.holdsTools() || to.holdsTools() {
		s.CannotRead(why)
	}
}

func (b *build) hereText(s *image, here heredoc, at *job.Link) job.Value {
	if here.isQuoted {
		return job.Text(here.body, at)
	}
	return expander{variables: s.buildEnv, escape: '\\', keepsQuotes: true, at: at}.expand(here.body)
}

func isFetched(source string) bool {
	return strings.Contains(source, "://") && !strings.Contains(source, ".git")
}

func isArchive(name string) bool {
	return strings.Contains(path.Base(name), ".tar") || path.Ext(name) == ".tgz"
}

// matches returns the files of the repository that a pattern matches, or the place itself if it is no pattern.
func (p place) matches() (found []place) {
	wildcard := strings.IndexAny(p.path, "*?[")
	if wildcard < 0 {
		return []place{p}
	}
	dir := place{p.Process, path.Dir(p.path[:wildcard+1])}
	folder, ok := dir.inRepository()
	if !ok {
		return nil
	}
	for _, file := range p.Repository.Glob(path.Join(folder, strings.TrimPrefix(p.path, dir.path))) {
		found = append(found, dir.join(strings.TrimPrefix(file, folder+"/")))
	}
	return found
}
