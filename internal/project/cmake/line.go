package cmake

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/cmake/eval"
	"github.com/envprobe/envprobe/internal/project/job"
)

// line is the command line of a configure.
type line struct {
	source, binary job.Value
	path           job.Value // A bare path is a source folder, or a build folder that is configured again.
	preset         job.Value
	cache          []eval.Entry
	scripts        []job.Value
	isFresh        bool
	hasUnknownWord bool
}

// cacheOptions gives the entry of the cache that each of these options sets.
var cacheOptions = map[string]string{
	"-G": "CMAKE_GENERATOR", "-T": "CMAKE_GENERATOR_TOOLSET", "-A": "CMAKE_GENERATOR_PLATFORM",
	"--toolchain": "CMAKE_TOOLCHAIN_FILE", "--install-prefix": "CMAKE_INSTALL_PREFIX",
}

var optionsWithValues = []string{
	"-S", "-H", "-B", "-D", "-U", "-C", "-G", "-T", "-A", "--toolchain", "--install-prefix", "--preset", "--log-level",
	"--graphviz", "--trace-format", "--trace-source", "--trace-redirect", "--profiling-output", "--profiling-format",
}

func parseLine(c job.Command, args []job.Value) *line {
	l := &line{}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.At == nil {
			arg.At = c.At
		}
		option, value := splitOption(arg)
		if option != "" && value.Text == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case option != "":
			l.apply(c, option, value)
		case arg.Text == "--fresh":
			l.isFresh = true
		case strings.Trim(arg.Text, job.Hole) == "" && arg.Text != "":
			l.hasUnknownWord = true
			l.cache = append(l.cache, eval.Entry{Name: job.Hole, Value: arg})
		case arg.Text != "" && !strings.HasPrefix(arg.Text, "-"):
			l.path = c.Abs(arg)
		}
	}
	return l
}

// splitOption returns an option that takes a value, and as much of the value as is in the same word.
func splitOption(arg job.Value) (option string, value job.Value) {
	for _, option := range optionsWithValues {
		if rest, ok := strings.CutPrefix(arg.Text, option); ok {
			return option, arg.With(strings.TrimPrefix(rest, "="))
		}
	}
	return "", arg
}

func (l *line) apply(c job.Command, option string, value job.Value) {
	switch option {
	case "-S", "-H":
		l.source = c.Abs(value)
	case "-B":
		l.binary = c.Abs(value)
	case "-C":
		l.scripts = append(l.scripts, c.Abs(value))
	case "--preset":
		l.preset = value
	case "-U":
		l.cache = append(l.cache, eval.Entry{Name: value.Text})
	case "-D":
		declaration, content, _ := strings.Cut(value.Text, "=")
		name, kind, _ := strings.Cut(declaration, ":")
		content = strings.TrimRight(content, " \t\r")
		if len(content) > 1 && content[0] == '\'' && content[len(content)-1] == '\'' {
			content = content[1 : len(content)-1]
		}
		isTyped := kind != "" && kind != "UNINITIALIZED"
		l.cache = append(l.cache, eval.Entry{Name: name, Value: value.With(content), IsTyped: isTyped})
	default:
		if name := cacheOptions[option]; name != "" {
			l.cache = append(l.cache, eval.Entry{Name: name, Value: value, IsTyped: true})
		}
	}
}

// input settles the two folders, and puts the cache of an earlier configure first.
func (l *line) input(c job.Command) eval.Input {
	here := c.Abs(job.Text(".", c.At))
	in := eval.Input{Source: l.source, Binary: l.binary, Scripts: l.scripts}
	named := configured(c, l.path)
	if named != nil && !in.Binary.IsSet && named.source.Text != l.path.Text {
		in.Source, in.Binary = named.source, l.path
	} else {
		named = nil
	}
	if !in.Binary.IsSet {
		in.Binary = here
	}
	earlier := configured(c, in.Binary)
	switch {
	case in.Source.IsSet:
	case l.path.IsSet:
		in.Source = l.path
	case earlier != nil:
		in.Source = earlier.source
	default:
		in.Source = here.Assuming(l.hasUnknownWord) // That word may be the source folder.
	}
	if earlier != nil && !l.isFresh && earlier.source.Text == in.Source.Text {
		in.Cache = earlier.cache()
		for i := range in.Cache { // Unless the command names the folder as its source, it may have been emptied since.
			in.Cache[i].Value = in.Cache[i].Value.Assuming(named == nil)
		}
		in.Cache = append(in.Cache, eval.Entry{Name: eval.ConfiguredBefore, Value: job.Text("1", c.At)})
	} else if c.Tools.Get(folderKey(in.Binary)).Text == job.Hole && !l.isFresh {
		in.Cache = []eval.Entry{{Name: job.Hole}}
	}
	in.Cache = slices.Concat(in.Cache, l.cache)
	return in
}
