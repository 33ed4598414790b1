package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// setupPy follows a build with setuptools.
func (p project) setupPy() {
	m, err := job.Parsed(p.Repository, "python", path.Join(p.folder, "setup.py"), parseModule)
	if err != nil {
		p.Note(p.At.Then(p.At.Pos, "could not read "+err.Error()))
		p.compileUnread(false)
		return
	}
	in := &interpreter{project: p, module: m, globals: map[string]*object{}, reach: job.Yes}
	in.frame = &frame{names: in.globals, reach: job.Yes}
	in.argv = listOf(slices.Concat(p.words("setup.py"), p.args, p.unknownArgs()))
	in.block(m.body)
	if in.setup == nil {
		in.setup, in.setupReach, in.isUnsure = container(dictObject, nil), job.Likely, true
	}
	// An earlier step may have edited the file, and a module of the repository may set variables.
	in.isUnsure = in.isUnsure || p.Files.Get(inFolder(p.dir, "setup.py").Text).IsSet || p.hasUnknownArgs
	imported := p.localModules(m.source, ".")
	for _, text := range imported {
		in.isUnsure = in.isUnsure || textmatch.ContainsListed(text.Text, "environ cpp_extension")
	}
	switch {
	case m.find(isName("skbuild", "scikit_build_core")) != nil:
		in.scikitBuild()
	case m.find(isCMakeCommand) != nil && m.find(isName("CUDAExtension", "CppExtension")) == nil && in.hasCMakeLists():
		in.customCMake()
	default:
		in.compileExtensions()
	}
}

func (m *module) find(matches func(token) bool) *token {
	if i := slices.IndexFunc(m.tokens, matches); i >= 0 {
		return &m.tokens[i]
	}
	return nil
}

func isName(names ...string) func(token) bool {
	return func(t token) bool { return t.kind == nameToken && slices.Contains(names, t.text) }
}

func isCMakeCommand(t token) bool {
	if t.kind == nameToken {
		return strings.HasPrefix(t.text, "CMakeExtension") || t.text == "CMakeBuild"
	}
	return t.text == "cmake" || strings.Contains(t.text, "cmake -") || strings.Contains(t.text, "cmake {")
}

// cmakeSource returns the nearest folder at or above the package that has a CMakeLists.txt.
func (in *interpreter) cmakeSource() (dir job.Value, found bool) {
	for _, relative := range []string{".", "..", "../..", "src", "cpp", "csrc"} {
		if in.hasFile(relative + "/CMakeLists.txt") {
			return in.Abs(job.Text(relative, in.At)), true
		}
	}
	return in.dir, false
}

func (in *interpreter) hasCMakeLists() bool {
	_, found := in.cmakeSource()
	return found
}

// scikitBuild follows the classic scikit-build, whose setup() takes CMake's arguments.
func (in *interpreter) scikitBuild() {
	args := slices.Concat(in.words("-DSKBUILD=TRUE"), fields(in.Env.Get("CMAKE_ARGS")))
	if given := in.setup.get("cmake_args"); given != nil {
		for _, element := range given.elements(job.Yes) {
			if element.present >= job.Maybe {
				args = append(args, element.value.str().Assuming(element.present != job.Yes))
			}
			if element.present != job.Yes {
				in.isUnsure = true
			}
		}
	}
	args = append(args, fields(in.Env.Get("SKBUILD_CONFIGURE_OPTIONS"))...)
	for _, arg := range in.args {
		if strings.HasPrefix(arg.Text, "-D") || isAnyWords(arg) {
			args = append(args, arg)
		}
	}
	if in.isUnsure {
		args = append(args, job.Unknown(in.At))
	}
	source := in.dir
	if dir := in.setup.get("cmake_source_dir"); dir != nil {
		source = in.Abs(dir.str())
	}
	in.Branch(in.setupReach, func() { in.cmake(source, args) }, nil)
}

var definitionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-D\w+(:\w+)?=`) })

// noteCommand keeps the definitions of a command that the script starts, which may be cmake.
func (in *interpreter) noteCommand(command *object) {
	var words []job.Value
	if command.kind == textObject {
		words = fields(command.text)
	}
	for _, element := range command.elements(in.reach) {
		if element.present >= job.Maybe {
			words = append(words, element.value.str())
		}
	}
	for _, word := range words {
		if definitionPattern().MatchString(word.Text) && len(in.cmakeArgs) < maxItems {
			in.cmakeArgs = append(in.cmakeArgs, word.Assuming(true))
		}
	}
}

// customCMake follows a setup.py whose own build command calls cmake. All that it passes is a guess.
func (in *interpreter) customCMake() {
	for _, method := range in.methods {
		in.invoke(method, container(dictObject, nil))
	}
	if len(in.cmakeArgs) == 0 {
		for _, t := range in.module.tokens {
			if t.kind == stringToken && definitionPattern().MatchString(t.text) && !strings.HasSuffix(t.text, "=") {
				in.cmakeArgs = append(in.cmakeArgs, fields(in.literal(t))...)
			}
		}
		if strings.Contains(in.module.source, "CMAKE_ARGS") {
			in.cmakeArgs = append(in.cmakeArgs, fields(in.Env.Get("CMAKE_ARGS").Assuming(true))...)
		}
	}
	runs := job.Likely
	if modules := in.setup.get("ext_modules"); modules != nil && modules.isTrue() < job.Maybe {
		runs = job.Unlikely
	}
	source, _ := in.cmakeSource()
	in.At = in.At.Then(doc.Pos{File: in.module.name, Line: in.module.find(isCMakeCommand).line}, "calls cmake")
	in.Branch(runs, func() { in.cmake(source, append(in.cmakeArgs, job.Unknown(in.At))) }, nil)
}

// literal returns a string of the file as a guess.
func (in *interpreter) literal(t token) job.Value {
	return job.Text(t.text, in.link(&node{line: t.line}, "gives a build setting")).Assuming(true)
}

// builtExtensions returns the extensions that reach setup(), each with how surely it does.
func (in *interpreter) builtExtensions() (built []item) {
	modules := cmp.Or(in.setup.get("ext_modules"), listOf(nil))
	isOpen := in.isUnsure
	for _, element := range modules.elements(job.Yes) {
		if element.value.kind == extensionObject {
			built = append(built, element)
		} else if modules.kind != textObject {
			isOpen = true
		}
	}
	if !isOpen || len(built) > 0 {
		return built
	}
	for _, made := range in.extensions {
		built = append(built, item{value: made.value, present: made.present.And(job.Likely)})
	}
	if len(built) > 0 || modules.isTrue() < job.Maybe && !in.isUnsure {
		return built
	}
	// The extensions are made in a way that was not followed, so only their names tell of them.
	for _, maker := range slices.Backward(strings.Fields(extensionMakers)) {
		if t := in.module.find(isName(maker)); t != nil {
			made := container(extensionObject, []item{{job.Hole, unknown(), job.Maybe}})
			made.text = job.Text(maker, in.link(&node{line: t.line}, "uses "+maker))
			return []item{{value: made, present: job.Maybe}}
		}
	}
	return nil
}

// hasOwnCommands reports whether a command class of the project may skip the build or change its flags.
func (in *interpreter) hasOwnCommands() bool {
	classes := in.setup.get("cmdclass")
	if classes == nil {
		return false
	}
	return slices.ContainsFunc(classes.elements(job.Yes), func(class item) bool {
		isStock := class.value.kind == symbolObject &&
			textmatch.IsListed("BuildExtension build_ext", lastName(class.value.text.Text))
		return !isStock && (class.key == "" || class.key == job.Hole || textmatch.IsListed(compilingCommands, class.key))
	})
}
