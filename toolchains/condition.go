package toolchains

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/secret"
	"github.com/envprobe/envprobe/internal/fact"
)

// path names a subject or one of its columns: cuda, cuda.gcc_max.
type path struct {
	subject *subjectKind
	column  string
}

func parsePath(text string) path {
	if key, ok := ParseKey(text); ok {
		return path{subject: subjectKindFor(key)}
	}
	name, column, _ := strings.Cut(text, ".")
	if kind := subjectKinds()[Key(name)]; kind != nil {
		return path{kind, column}
	}
	return path{subject: subjectKindFor(Key(text))}
}

func (p path) String() string { return strings.TrimSuffix(string(p.subject.name)+"."+p.column, ".") }

// condition is one entry of a `when` table. It holds if any of its alternatives does.
type condition struct {
	path         path
	text         string
	references   []path
	alternatives func() ([]alternative, error)
}

// alternative is one side of a "||": "gcc <10", "unset", ">{cuda.gcc_max}", "not in {cuda.targets}".
type alternative struct {
	presence  string // "set" or "unset"
	name      string
	literal   string // matches a define or an own axis as text
	spans     spanSet
	operator  string
	reference path
}

func (c *condition) subjects() []*subjectKind {
	kinds := []*subjectKind{c.path.subject}
	for _, reference := range c.references {
		kinds = append(kinds, reference.subject)
	}
	return kinds
}

func (k *Knowledge) decodeWhen(node *doc.Node, lazily bool) ([]*condition, error) {
	if node != nil && node.Kind != doc.Map {
		return nil, node.Pos.Errorf(`when must be a table, such as { compiler = "gcc <10" }`)
	}
	var conditions []*condition
	for _, field := range node.Leaves() { // TOML reads define.NAME as a nested table
		c := &condition{path: parsePath(field.Key), text: strings.Join(field.Value.Strings(), " || ")}
		for _, piece := range strings.Split(c.text, "{")[1:] {
			reference, _, _ := strings.Cut(piece, "}")
			c.references = append(c.references, parsePath(reference))
		}
		c.alternatives = sync.OnceValues(func() ([]alternative, error) { return k.compile(c) })
		conditions = append(conditions, c)
		if lazily {
			continue
		}
		if meant, ok := fact.Misspelt(field.Key); ok {
			return nil, field.Pos.Errorf("unknown key %q; did you mean %q?", field.Key, meant)
		}
		if _, err := c.alternatives(); err != nil {
			return nil, field.Value.Pos.Errorf("%s: %w", field.Key, err)
		}
	}
	return conditions, nil
}

func (k *Knowledge) compile(c *condition) ([]alternative, error) {
	var alternatives []alternative
	for text := range strings.SplitSeq(c.text, "||") {
		alt, err := k.compileAlternative(c.path, strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, alt)
	}
	return alternatives, nil
}

func (k *Knowledge) compileAlternative(p path, text string) (alt alternative, err error) {
	key := p.subject.name
	if key == cudaClang {
		key = Compiler
	}
	_, isDefine := key.Define()
	isFact := p.column == "" && fact.Lookup(key) != nil
	switch {
	case text == "":
		return alt, errors.New("an empty condition")
	case text == "set" || isDefine && text == "true":
		return alternative{presence: "set"}, nil
	case text == "unset" || isDefine && text == "false":
		return alternative{presence: "unset"}, nil
	}
	if head, reference, ok := strings.Cut(text, "{"); ok {
		alt.reference = parsePath(strings.TrimSuffix(reference, "}"))
		for _, operator := range []string{"not in", "in", ">=", "<=", "!=", ">", "<"} {
			if name, ok := strings.CutSuffix(strings.TrimSpace(head), operator); ok {
				alt.name, alt.operator = strings.TrimSpace(name), operator
				return alt, nil
			}
		}
		return alt, fmt.Errorf("%q needs a comparison before the {", text)
	}
	if name, constraint := splitConstraint(text); constraint != "" {
		alt.spans, err = compileConstraint(normalizeConstraint(key, p.column, constraint))
		if err != nil || alt.spans == nil {
			return alt, fmt.Errorf("%q is not a range that any version is in; write it like \">=11.8 <13\"", text)
		}
		alt.name = strings.ToLower(name)
		if isFact && name != "" {
			alt.name, err = k.canonicalName(key, name)
		}
		return alt, err
	}
	v := scalarValue(text)
	if isFact {
		v, err = k.pattern(key, text)
		if err != nil {
			return alt, err
		}
		if v.text == "" { // "none", "false"
			return alternative{presence: "unset"}, nil
		}
	} else {
		alt.literal = text
	}
	alt.name = v.name
	if v.span.isSet() {
		alt.spans = spanSet{v.span}
	}
	return alt, nil
}

func splitConstraint(text string) (name, constraint string) {
	if i := strings.IndexAny(text, "<>=!~^"); i >= 0 && strings.ContainsFunc(text[i:], isDigit) {
		return strings.TrimSpace(text[:i]), text[i:]
	}
	if strings.Contains(text, " - ") {
		return splitName(text)
	}
	return text, ""
}

var constraintSpellings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`sm_|compute_|c\+\+|\.`) })

// normalizeConstraint brings "<sm_80", "<8.0" and ">=c++20" to the numbers that facts are kept in.
func normalizeConstraint(key Key, column, constraint string) string {
	if column == "" && (key == Arch || key == GPU || key == Std) && strings.ContainsAny(constraint, "_+.") {
		return constraintSpellings().ReplaceAllString(constraint, "")
	}
	return constraint
}

// test says how far v meets the alternative; bound is what its reference stands for.
func (alt *alternative) test(v, bound *value) truth {
	switch {
	case alt.literal != "" && (strings.EqualFold(alt.literal, v.text) || strings.HasPrefix(v.text, "sha256:") && v.text == secret.Hash(alt.literal)):
		return always
	case alt.operator == "in":
		return truthOf(slices.Contains(bound.list, v.text))
	case alt.operator == "not in":
		return truthOf(!slices.Contains(bound.list, v.text))
	case alt.spans == nil && alt.operator == "":
		return truthOf(alt.name == v.name)
	case alt.name != "" && alt.name != v.name || !v.span.isSet():
		return inapplicable
	case alt.operator == "":
		return alt.spans.test(v.span)
	case !bound.span.isSet():
		return inapplicable
	}
	return compare(v.span, alt.operator, bound.span)
}

// acceptsUnset is decided from the text, so that a rule which cannot apply is never compiled.
func (c *condition) acceptsUnset() bool {
	return strings.Contains(c.text, "unset") || c.path.column == "" && slices.ContainsFunc(strings.Fields(strings.ToLower(c.text)), isNone)
}
