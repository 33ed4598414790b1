package makefile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// function follows a call of one of make's functions. One that is not known gives a hole.
func (m *makefile) function(name string, text job.Value) job.Value {
	const mostArguments = 10
	raw := splitArguments(text.Text, mostArguments)
	argument := func(i int) job.Value {
		if i >= len(raw) {
			return text.With("")
		}
		return m.expand(text.With(raw[i]))
	}
	switch name {
	case "info", "warning", "error":
		return text.With("")
	case "eval":
		m.isUnsure, m.hasUnreadRules = true, true
		return text.With("")
	case "if":
		return m.choose(
			isFilled(argument(0)),
			func() job.Value { return argument(1) },
			func() job.Value { return argument(2) },
		)
	case "or":
		first := argument(0)
		return m.choose(isFilled(first), func() job.Value { return first }, func() job.Value {
			if len(raw) == 1 {
				return first
			}
			return m.expand(text.With("$(or " + strings.Join(raw[1:], ",") + ")"))
		})
	case "foreach":
		var results []job.Value
		list, local := argument(1), strings.TrimSpace(argument(0).Text)
		for _, word := range words(list) {
			results = append(results, m.with(map[string]job.Value{local: word}, func() job.Value { return argument(2) }))
		}
		return job.Join(" ", results...).Assuming(list.Assumed)
	case "call":
		locals := map[string]job.Value{}
		for i := range mostArguments {
			locals[strconv.Itoa(i)] = argument(i)
		}
		return m.with(locals, func() job.Value { return m.lookUp(trimmed(locals["0"])) })
	case "origin":
		v := m.variables[argument(0).Text]
		return text.With(cmp.Or(string(v.origin), "undefined")).Assuming(!v.value.IsCertain() || m.Env.Doubted() != nil)
	case "shell":
		return m.shell(m.expand(text))
	case "wildcard":
		return m.wildcard(argument(0))
	}
	return m.textFunction(name, argument(0), argument(1), argument(2))
}

func (m *makefile) choose(condition job.Truth, yes, no func() job.Value) job.Value {
	switch condition {
	case job.Yes:
		return yes()
	case job.No:
		return no()
	}
	return job.Either(condition, yes(), no())
}

// with expands something while some variables have other values.
func (m *makefile) with(locals map[string]job.Value, expand func() job.Value) job.Value {
	outer := m.locals
	m.locals = map[string]job.Value{}
	maps.Copy(m.locals, outer)
	maps.Copy(m.locals, locals)
	defer func() { m.locals = outer }()
	return expand()
}

func trimmed(v job.Value) job.Value { return v.With(strings.TrimSpace(v.Text)) }

func isFilled(v job.Value) job.Truth {
	if strings.Trim(v.Text, " \t"+job.Hole) != "" {
		return job.Is(true, v.With(""))
	}
	return job.Is(false, v)
}

// shell guesses the output of the few commands by which makefiles find their system and their tools.
func (m *makefile) shell(command job.Value) job.Value {
	line := strings.Join(strings.Fields(strings.ReplaceAll(command.Text, "2>/dev/null", "")), " ")
	switch {
	case (line == "uname" || line == "uname -s") && m.OS == job.Linux:
		return command.With("Linux")
	case (line == "uname" || line == "uname -s") && m.OS == job.MacOS:
		return command.With("Darwin")
	case line == "uname -m" && m.OS == job.Linux:
		return m.CPU
	case line == "pwd":
		return m.Abs(command.With("."))
	case line == "which nvcc" || line == "command -v nvcc":
		if m.Effects.Toolkit(m.Process, job.Value{}).IsSet {
			return command.With("nvcc").Assuming(true)
		}
		return command.With("").Assuming(true)
	}
	return job.Unknown(command.At)
}

// wildcard lists files. Finding none is a guess, since earlier steps may have made some.
func (m *makefile) wildcard(patterns job.Value) job.Value {
	var found []job.Value
	for _, pattern := range words(patterns) {
		file, isOurs := m.InRepository(pattern)
		if !isOurs || strings.Contains(path.Dir(file), "{") || !m.spend(len(file)) {
			found = append(found, job.Unknown(pattern.At))
			continue
		}
		matches := m.Repository.Glob(strings.ReplaceAll(file, "**", "*"))
		if len(matches) == 0 {
			patterns.Assumed = true
		}
		fixed := pattern.Text[:strings.IndexAny(pattern.Text+"*", "*?[")]
		dir := fixed[:strings.LastIndex(fixed, "/")+1]
		root, _ := m.InRepository(pattern.With(dir + "."))
		for _, name := range matches {
			found = append(found, pattern.With(dir+strings.TrimPrefix(name, root+"/")))
		}
	}
	return job.Join(" ", found...).Assuming(patterns.Assumed)
}

// textFunction follows the functions that only work on text.
func (m *makefile) textFunction(name string, first, second, third job.Value) job.Value {
	all := job.Join("", first, second, third)
	list := strings.Fields(first.Text)
	const longestSubstitution = 1 << 24
	if len(first.Text)*len(second.Text)+len(second.Text)*len(third.Text) > longestSubstitution || !m.spend(len(all.Text)) {
		return job.Unknown(all.At)
	}
	switch name {
	case "strip":
		return all.With(strings.Join(list, " "))
	case "sort":
		return all.With(strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), " "))
	case "firstword":
		return all.With(strings.Join(list[:min(1, len(list))], ""))
	case "lastword":
		return all.With(strings.Join(list[max(len(list)-1, 0):], ""))
	case "subst":
		if first.IsKnown() && first.Text != "" {
			return all.With(strings.ReplaceAll(third.Text, first.Text, second.Text))
		}
	case "findstring":
		return job.Either(job.Is(strings.Contains(second.Text, first.Text), all), all.With(first.Text), all.With(""))
	case "patsubst":
		return mapWords(all, third, func(word string) string {
			if stem, ok := match(strings.TrimSpace(first.Text), word); ok {
				return strings.Replace(second.Text, "%", stem, 1)
			}
			return word
		}).Assuming(!first.IsKnown())
	case "filter", "filter-out":
		return filter(all, first, second, name == "filter")
	case "addprefix":
		return mapWords(all, second, func(word string) string { return first.Text + word })
	case "addsuffix":
		return mapWords(all, second, func(word string) string { return word + first.Text })
	case "notdir", "dir", "basename", "abspath", "realpath":
		return mapWords(all, first, func(word string) string { return m.pathFunction(name, word) })
	}
	return job.Unknown(all.At)
}

func (m *makefile) pathFunction(name, word string) string {
	dir, file := path.Split(word)
	switch {
	case name == "notdir":
		return file
	case name == "basename":
		return strings.TrimSuffix(word, path.Ext(word))
	case name == "dir" && strings.Contains(file, job.Hole):
		return job.Hole
	case name == "dir":
		return cmp.Or(dir, "./")
	}
	return m.Abs(job.Text(word, nil)).Text
}

func filter(all, patterns, list job.Value, keepsMatches bool) job.Value {
	if !patterns.IsKnown() {
		return job.Unknown(all.At)
	}
	wanted := strings.Fields(patterns.Text)
	return mapWords(all, list, func(word string) string {
		isMatch := slices.ContainsFunc(wanted, func(pattern string) bool {
			_, ok := match(pattern, word)
			return ok
		})
		switch {
		case isMatch == keepsMatches:
			return word
		case strings.Contains(word, job.Hole):
			return job.Hole
		}
		return ""
	})
}

// mapWords changes each word of a list. The result is as sure as all the arguments are.
func mapWords(all, list job.Value, change func(string) string) job.Value {
	var changed []string
	for word := range strings.FieldsSeq(list.Text) {
		if word = change(word); word != "" {
			changed = append(changed, word)
		}
	}
	return all.With(strings.Join(changed, " "))
}
