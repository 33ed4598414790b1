package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// The prefixes keep apart what one store holds under the same name.
const (
	listPrefix      = "list "
	exportPrefix    = "export "
	attributePrefix = "attribute "
	functionPrefix  = "function "
	optionPrefix    = "option "
)

// The lists that are no variables.
const (
	positional  = "@"
	folderStack = "@folders"
)

// The options that matter.
const (
	errexit   = "errexit"
	pipefail  = "pipefail"
	allexport = "allexport"
	noglob    = "noglob"
)

func (sh *shell) option(name string) job.Truth {
	v := sh.state.Get(optionPrefix + name)
	return job.Is(v.IsSet, v)
}

func (sh *shell) setOption(name string, isOn bool) {
	sh.state.Set(optionPrefix+name, job.Value{IsSet: isOn})
}

// unknowable lists the variables that bash sets to what only a run knows.
var unknowable = strings.Fields(`$ ! - _ RANDOM SRANDOM SECONDS LINENO EPOCHSECONDS EPOCHREALTIME BASHPID PPID UID EUID
	GROUPS HOSTNAME HOSTTYPE MACHTYPE BASH BASH_VERSION BASH_VERSINFO BASH_LINENO BASH_COMMAND BASH_SUBSHELL BASHOPTS
	SHELLOPTS SHLVL SHELL FUNCNAME PIPESTATUS DIRSTACK`)

// get returns a variable or a special parameter.
func (sh *shell) get(name string) job.Value {
	v := sh.lookUp(name)
	return v.Assuming(sh.isGuessing)
}

func (sh *shell) lookUp(name string) job.Value {
	if v, isSpecial := sh.special(name); isSpecial {
		return v
	}
	array := sh.own.Get(listPrefix + name)
	if array.IsSet {
		l := sh.listAt(array)
		return l.at(l.find("0"))
	}
	own := sh.own.Get(name)
	if own.IsSet {
		return own.Assuming(array.Assumed)
	}
	v := sh.Env.Get(name)
	if !v.IsSet && slices.Contains(unknowable, name) {
		return job.Unknown(nil)
	}
	return v.Assuming(own.Assumed || array.Assumed)
}

func (sh *shell) special(name string) (job.Value, bool) {
	switch name {
	case "0":
		return sh.name, true
	case "#":
		return sh.list(positional).count(), true
	case "?":
		return statusCode(sh.status), true
	case "PWD":
		return sh.Abs(job.Text(".", nil)), true
	case "BASH_SOURCE":
		return sh.source.path, true
	case "OSTYPE":
		return osType(sh.OS), true
	}
	if name != "" && name[0] >= '0' && name[0] <= '9' {
		i, _ := strconv.Atoi(name)
		return sh.list(positional).at(i - 1), true
	}
	return job.Value{}, false
}

func osType(os job.OS) job.Value {
	switch os {
	case job.Linux:
		return job.Text("linux-gnu", nil).Assuming(true)
	case job.Windows:
		return job.Text("msys", nil).Assuming(true)
	case job.MacOS:
		return job.Text("darwin", nil).Assuming(true)
	}
	return job.Unknown(nil)
}

// statusCode returns $?. Of a failure only the fact is kept, so its number is a guess.
func statusCode(status job.Truth) job.Value {
	return job.Either(status, job.Text("0", nil), job.Text("1", nil).Assuming(true))
}

// set assigns a variable, which stays exported if it is.
func (sh *shell) set(name string, v job.Value) {
	v.IsSet = true
	if attribute := sh.state.Get(attributePrefix + name); attribute.IsSet {
		v = sh.withAttribute(attribute, v)
	}
	if sh.own.Get(listPrefix + name).IsSet {
		sh.setList(name, sh.list(name).with(job.Text("0", nil), v))
		return
	}
	sh.clear(listPrefix + name)
	switch sh.isExported(name) {
	case job.Yes:
		sh.clear(name)
		sh.put(sh.Env, name, v)
	case job.No:
		sh.put(sh.own, name, v)
	default:
		sh.put(sh.own, name, v)
		sh.put(sh.Env, name, v.Assuming(true))
	}
}

// clear makes one of the shell's own slots certainly unset.
func (sh *shell) clear(slot string) {
	if v := sh.own.Get(slot); v.IsSet || v.Assumed {
		sh.own.Set(slot, job.Value{})
	}
}

func (sh *shell) isExported(name string) job.Truth {
	mark, inherited := sh.state.Get(exportPrefix+name), sh.Env.Get(name)
	truth := sh.option(allexport).Or(job.Is(mark.IsSet, mark))
	if inherited.IsSet {
		return truth.Or(job.Is(true, inherited))
	}
	return truth
}

func (sh *shell) export(name string) {
	sh.state.Set(exportPrefix+name, job.Value{IsSet: true})
	if v := sh.lookUp(name); v.IsSet && sh.own.Get(name).IsSet {
		sh.set(name, v)
	}
}

func (sh *shell) unset(name string) {
	sh.clear(name)
	sh.clear(listPrefix + name)
	sh.Env.Set(name, job.Value{})
	sh.state.Set(exportPrefix+name, job.Value{})
	sh.state.Set(attributePrefix+name, job.Value{})
}

func (sh *shell) storeOf(listName string) *job.Store {
	if strings.HasPrefix(listName, positional) {
		return sh.state
	}
	return sh.own
}

// list returns an array. A plain variable is an array of one element.
func (sh *shell) list(name string) (l list) {
	kept := sh.storeOf(name).Get(listPrefix + name)
	if kept.IsSet || strings.HasPrefix(name, positional) {
		return sh.listAt(kept)
	}
	v := sh.get(name)
	if v.IsSet {
		l.add(word{Value: v, isMany: v.Text == job.Hole})
	}
	if v.Assumed || name == "BASH_SOURCE" && sh.frame != nil {
		l.isGuess, l.hasGap = true, !v.IsSet
	}
	return l
}

func (sh *shell) setList(name string, l list) { sh.put(sh.storeOf(name), listPrefix+name, sh.keep(l)) }

// saved is all about a variable that "local" or an assignment before a command hides.
type saved struct {
	name                                   string
	exported, own, array, mark, attributes job.Value
}

func (sh *shell) save(name string) saved {
	return saved{
		name, sh.Env.Get(name), sh.own.Get(name), sh.own.Get(listPrefix + name),
		sh.state.Get(exportPrefix + name), sh.state.Get(attributePrefix + name),
	}
}

func (sh *shell) restore(s saved) {
	sh.put(sh.Env, s.name, s.exported)
	sh.put(sh.own, s.name, s.own)
	sh.put(sh.own, listPrefix+s.name, s.array)
	sh.state.Set(exportPrefix+s.name, s.mark)
	sh.state.Set(attributePrefix+s.name, s.attributes)
}

// setAt returns a value as a line that assigns it leaves it.
func setAt(name string, v job.Value, at *job.Link) job.Value {
	v.IsSet, v.At = true, reworded(at, "sets "+name)
	return v
}
