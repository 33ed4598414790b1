package python

import (
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/envprobe/envprobe/internal/project/job"
)

// options is a parsed command line.
type options struct {
	values   map[string][]job.Value // by long name
	operands []job.Value
}

// parseOptions reads options anywhere among the operands. The table lists those that take a value.
func parseOptions(args []job.Value, table string) options {
	o := options{values: map[string][]job.Value{}}
	for len(args) > 0 {
		args = o.take(args, table)
	}
	return o
}

// parseLeadingOptions reads options up to the first operand, after which all words are operands.
func parseLeadingOptions(args []job.Value, table string) options {
	o := options{values: map[string][]job.Value{}}
	for len(args) > 0 && len(o.operands) == 0 {
		args = o.take(args, table)
	}
	o.operands = append(o.operands, args...)
	return o
}

// take reads one option or operand, and returns the other words.
func (o *options) take(args []job.Value, table string) []job.Value {
	word, rest := args[0], args[1:]
	if !strings.HasPrefix(word.Text, "-") || len(word.Text) == 1 {
		o.operands = append(o.operands, word)
		return rest
	}
	name, attached, hasValue := strings.Cut(word.Text, "=")
	if !strings.HasPrefix(name, "--") {
		name, attached, hasValue = word.Text[:2], strings.TrimPrefix(word.Text[2:], "="), len(word.Text) > 2
	}
	name, takesValue := longName(name, table)
	value := word.With(attached)
	if takesValue && !hasValue && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	o.values[name] = append(o.values[name], value)
	return rest
}

func longName(name, table string) (long string, takesValue bool) {
	for entry := range strings.FieldsSeq(table) {
		short, long, hasTwoNames := strings.Cut(entry, "=")
		if !hasTwoNames {
			long = short
		}
		if name == short || name == long {
			return long, true
		}
	}
	return name, false
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(o.values[name]) > 0 })
}

// last returns the value that counts where an option is given twice.
func (o options) last(name string) job.Value {
	if values := o.values[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return job.Value{}
}

// hasUnknownWords reports whether a word may stand for any options.
func (o options) hasUnknownWords() bool { return slices.ContainsFunc(o.operands, isAnyWords) }

func isAnyWords(word job.Value) bool { return word.Text == job.Hole }

// fields splits a value into words as a shell would.
func fields(v job.Value) []job.Value {
	texts, err := shlex.Split(strings.ReplaceAll(v.Text, `\`, `/`))
	if err != nil {
		return []job.Value{job.Unknown(v.At)}
	}
	words := make([]job.Value, len(texts))
	for i, text := range texts {
		words[i] = v.With(text)
	}
	return words
}

// split cuts a value at a separator, and drops the empty parts.
func split(v job.Value, separator string) (parts []job.Value) {
	for part := range strings.SplitSeq(v.Text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, v.With(part))
		}
	}
	return parts
}

func inFolder(dir job.Value, name string) job.Value { return dir.With(dir.Text + "/" + name) }
