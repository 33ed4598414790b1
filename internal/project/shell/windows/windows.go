// Package windows follows the plain parts of PowerShell and cmd scripts.
package windows

import "github.com/envprobe/envprobe/internal/project/job"

// Script records a script as unread.
func Script(p job.Process, _ job.Script, at *job.Link) job.Outcome {
	return job.Command{Process: p, At: at}.Unread("could not read a PowerShell or cmd script")
}

// IsScript reports whether Exec takes a command.
func IsScript(string) bool { return false }

// Exec hands the command on.
func Exec(c job.Command) job.Outcome { return c.Effects.Program(c) }
