package tester

import (
	"cmp"
	"os/exec"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
)

// Pieces of the patterns below.
// A crash, such as a segmentation fault, is not among them: that is the toolchain's own failure.
const (
	stopSignal = `(Killed|Terminated|Hangup|CPU ?time limit exceeded|File ?size limit exceeded)`
	stopNumber = `(1|9|15|24|25)`
	stopStatus = `(129|137|143|152|153)` // A shell adds 128 to the signal.
	noRoom     = `(No space left on device|Dis[kc] quota exceeded)`
	noResource = `(Cannot allocate memory|[Mm]emory exhausted|Too many open files|` +
		`Resource temporarily unavailable|File too large)`
	buildTool = `^(\S*[/-])?(gcc|g\+\+|cc|c\+\+|cc1|cc1plus|lto1|lto-wrapper|collect2|as|ar|ld|ld\.\w+|` +
		`clang|clang\+\+|nvcc|cicc|ptxas|nvlink|fatbinary|cudafe\+\+|` +
		`g?make(\[\d+\])?|ninja|ccache|sh|bash|dash)(-[\d.]+)?`
)

var (
	// machineLine is how the tools word a lack of the machine.
	// Each form is tied to its tool, so the mere words do not match.
	machineLine = textmatch.Lazy(
		buildTool+`: (fatal error|internal compiler error): `+stopSignal+`( signal terminated program| \(program)`,
		buildTool+`: (fatal )?error: \S+ terminated with signal `+stopNumber+`\b`,
		buildTool+`: error: unable to execute command: `+stopSignal,
		buildTool+`: error: .* command failed with exit code `+stopStatus,
		buildTool+` error *: '\S+' died due to signal `+stopNumber+`\b`,
		buildTool+` fatal *: Memory allocation failure`,
		buildTool+`: out of memory allocating \d+`,
		buildTool+`: error while loading shared libraries: `+
			`.*(failed to map segment|cannot map zero-fill pages|Error 24)`,
		buildTool+`( fatal *)?: (.*: )?'?`+noResource+`'?\.?$`,
		buildTool+`: (\d+: )?Cannot fork$`,
		buildTool+`: \*\*\* \[.*\] (`+stopSignal+`|Error `+stopStatus+`)`,
		`^virtual memory exhausted: `,
		`^LLVM ERROR: out of memory$`,
		`^(\S+\(\d+\): c|C)atastrophic error: out of memory$`,
		`^(\S+: )?([Ff]atal|[Cc]atastrophic) error: .*: '?(`+noResource+`|`+noRoom+`)'?$`,
		// Any program of a build can be the one that fills the disk.
		`^([^\s:]*[^\s\d:][^\s:]*|LLVM ERROR|CMake Error): (.*: |\[Errno \d+\] )?'?`+noRoom+`('|: '.*')?$`,
	)
	// signalLine is all that nvcc or a shell prints of a program that was killed.
	signalLine = textmatch.Lazy(`^(\S+: line \d+: +\d+ )?` + stopSignal + `($|  | \(core)`)
	// lackWords are enough in the canary's log, in which only the toolchain speaks.
	lackWords   = textmatch.Lazy(noRoom, noResource, `std::bad_alloc`)
	sourceError = textmatch.Lazy(`^\S+(:\d+|\(\d+\)): error( #\d+)?:`)
	testsBegin  = textmatch.Lazy(`^Test project /`, `^\[ RUN +\] `, `^=+ test session starts`, `^=== RUN `)
	killedBy    = textmatch.Lazy(`^signal: (killed|terminated|hangup|(CPU time|cputime|file ?size) limit exceeded)`)
	relayedKill = textmatch.Lazy(`^exit status ` + stopStatus + `$`)
)

// triggers hold a part of every line that the patterns match. Most lines have none, and are spared the patterns' cost.
var triggers = []string{
	"rror:", "rror ", "Killed", "Terminated", "Hangup", "exceeded", "emory", "No space", "Too many",
	"unavailable", "too large", "fork", "bad_alloc", "Test project", "RUN ", "test session", "ninja: ",
}

// machineSigns gathers the first line of each kind that speaks of a lack of the machine.
type machineSigns struct {
	certain, signal, words string
	ninjaStopped           bool
	// After an error in the source the build fails on any machine, and a project's tests may print anything.
	closed bool
}

func (s *machineSigns) add(line string) {
	switch {
	case s.closed || s.certain != "" || !textmatch.ContainsAny(line, triggers...):
	case sourceError().MatchString(line) || testsBegin().MatchString(line):
		s.closed = true
	case machineLine().MatchString(line):
		s.certain = line
	case signalLine().MatchString(line):
		s.signal = cmp.Or(s.signal, line)
	case strings.HasPrefix(line, "ninja: build stopped"):
		s.ninjaStopped = true
	case lackWords().MatchString(line):
		s.words = cmp.Or(s.words, line)
	}
}

// machineFault returns what shows that the machine ended a failed build, or "" if the failure is the build's own.
func (d *logDigest) machineFault(exit *exec.ExitError, isCanary bool) string {
	signs, wasRelayed := d.signs, relayedKill().MatchString(exit.Error())
	switch {
	case signs.certain != "":
		return signs.certain
	case killedBy().MatchString(exit.Error()):
		return exit.Error()
	case signs.signal != "" && (wasRelayed || signs.ninjaStopped || isCanary):
		return signs.signal
	case !isCanary:
		return ""
	case wasRelayed:
		return exit.Error()
	case d.lines == 1 && strings.HasSuffix(d.lastLine, "Failed to preprocess host compiler properties."):
		// A host compiler that ran would have said why it failed. This line alone means that nvcc could not start one.
		return d.lastLine
	}
	return signs.words
}

// lack names what the machine ran out of, from the line that shows it.
func lack(line string) string {
	has := func(words string) bool { return strings.Contains(strings.ToLower(line), words) }
	switch {
	case has("no space left"):
		return "no space left on device"
	case has("quota"):
		return "out of disk quota"
	case has("memory") || has("bad_alloc") || has("to map ") || has("cannot map"):
		return "out of memory"
	case has("fork") || has("temporarily unavailable") || has("host compiler properties"):
		return "no process could be started"
	case has("limit exceeded") || has("too many") || has("too large"):
		return "a limit of the machine was reached"
	}
	return "a program was killed"
}
