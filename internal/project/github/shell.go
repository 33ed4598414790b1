package github

import (
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// dialects lists the shells whose scripts can be followed.
var dialects = map[string]job.Dialect{
	"bash": job.Bash, "sh": job.Bash, "dash": job.Bash, "ash": job.Bash, "zsh": job.Bash, "msys2": job.Bash,
	"pwsh": job.PowerShell, "powershell": job.PowerShell,
	"cmd": job.Cmd,
}

// shellWords splits a step's `shell`, and puts the program's bare name first.
func shellWords(shell string) []string {
	words := strings.Fields(shell)
	if len(words) > 1 && path.Base(words[0]) == "env" {
		words = words[1:]
	}
	if len(words) > 0 {
		words[0] = strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(words[0], `\`, "/"))), ".exe")
	}
	return words
}

func shellName(shell string) string {
	words := shellWords(shell)
	if len(words) == 0 || strings.Contains(words[0], job.Hole) {
		return "an unknown shell"
	}
	return words[0]
}

// wrappedShell returns the shell that a wrapper is given, as in "conda run -n build bash -e {0}", or else "".
func wrappedShell(shell string) string {
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ").Replace(shell))
	for i, word := range words {
		if _, isShell := dialects[path.Base(word)]; isShell {
			return strings.Join(words[i:], " ")
		}
	}
	if shellName(shell) == "su" { // It hands the script to the user's own shell.
		return "sh {0}"
	}
	return ""
}

// scriptFor returns how a step's `shell` runs its script, and whether that can be followed.
func scriptFor(shell string, system job.OS) (job.Script, bool) {
	words := shellWords(shell)
	if len(words) == 0 && system == job.Windows {
		return job.Script{Dialect: job.PowerShell, ExitOnError: true}, true
	}
	if len(words) == 0 {
		return job.Script{Dialect: job.Bash, ExitOnError: true}, true
	}
	dialect, ok := dialects[words[0]]
	script := job.Script{Dialect: dialect}
	switch {
	case dialect != job.Bash:
		script.ExitOnError = dialect == job.PowerShell
	case len(words) == 1 || words[0] == "msys2": // GitHub, or the wrapper, adds the options.
		script.ExitOnError, script.Pipefail = true, words[0] != "sh"
	default:
		for _, word := range words[1:] {
			isShortOptions := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
			script.ExitOnError = script.ExitOnError || word == "errexit" || isShortOptions && strings.Contains(word, "e")
			script.Pipefail = script.Pipefail || word == "pipefail"
			if word == "--login" || isShortOptions && strings.ContainsAny(word, "li") {
				script.Args = []job.Value{job.Text("-"+words[0], nil)} // The name of a login shell starts with a dash.
			}
		}
	}
	return script, ok
}
