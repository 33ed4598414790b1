package report

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
)

// labels returns headings for the first values of the axis. Objects go by their fields that vary or, where those
// are long, by their name, as long as that tells them apart.
func (a *axis) labels(most int) []string {
	const longest = 28
	texts := a.texts[:min(len(a.texts), most)]
	objects := make([]*doc.Node, len(texts))
	for i, text := range texts {
		if strings.HasPrefix(text, "{") {
			objects[i], _ = doc.ParseJSON("", []byte(text)) // what isn't JSON is shown as it is
		}
	}
	varying, names := slices.Clone(texts), slices.Clone(texts)
	for i, object := range objects {
		if object.Is(doc.Map) {
			varying[i], names[i] = varyingFields(object, objects), object.Lookup("name").Scalar()
		}
	}
	switch {
	case slices.ContainsFunc(varying, func(label string) bool { return len(label) > longest }) && areDistinct(names):
		return names
	case areDistinct(varying):
		return varying
	}
	return texts
}

func varyingFields(object *doc.Node, others []*doc.Node) string {
	var words []string
	for _, field := range object.Fields {
		word := field.Value.Display()
		if slices.ContainsFunc(others, func(other *doc.Node) bool {
			return other.Get(field.Key) == nil || other.Get(field.Key).Display() != word
		}) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func areDistinct(labels []string) bool {
	return !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}
