package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// Files has no place for folders or for what was deleted, so those are kept there under a name that is no path.
const presencePrefix = "presence:"

// What the job has done to a path.
const (
	isFolder  = "folder"
	isRemoved = "removed"
)

func (sh *shell) setPresence(file job.Value, what string) {
	absolute := sh.Abs(file)
	key := presencePrefix + absolute.Text
	if absolute.IsKnown() && sh.Files.Get(key).Text != what {
		sh.Files.Set(key, absolute.With(what))
	}
}

// mayBeRemoved reports whether the job may have deleted a path, or a folder above it.
func (sh *shell) mayBeRemoved(file string) bool {
	for ; ; file = path.Dir(file) {
		if presence := sh.Files.Get(presencePrefix + file); presence.Text == isRemoved || !presence.IsKnown() {
			return true
		}
		if file == path.Dir(file) {
			return false
		}
	}
}

// isAbsent reports whether a path is in the repository's copy, and probably not there.
func (sh *shell) isAbsent(file job.Value) bool { return sh.fileTest("-e", file) < job.Maybe }

func (sh *shell) fileTest(op string, name job.Value) job.Truth {
	if name.Text == "" {
		return job.Is(false, name)
	}
	absolute := sh.Abs(name)
	if !absolute.IsKnown() {
		return job.Maybe
	}
	presence, written := sh.Files.Get(presencePrefix+absolute.Text), sh.Files.Get(absolute.Text)
	file, isInside := sh.InRepository(name)
	var holds job.Truth
	switch {
	case presence.Text == isRemoved:
		return job.Unlikely
	case presence.Text == isFolder:
		holds = job.Is(op != "-f", presence)
	case written.IsSet && !written.IsKnown():
		holds = job.Is(op != "-d", written.With("").Assuming(true))
	case written.IsSet:
		holds = job.Is(op != "-d" && (op != "-s" || written.Text != ""), written)
	case !isInside:
		return job.Maybe
	case sh.Repository.IsDir(file):
		holds = job.Is(op != "-f")
	case sh.Repository.IsFile(file):
		text, _ := sh.Repository.Text(file)
		holds = job.Is(op != "-d" && (op != "-s" || text != ""))
	default:
		return job.Unlikely
	}
	if absolute.Assumed || op == "-x" || sh.mayBeRemoved(absolute.Text) {
		return holds.And(job.Likely).Or(job.Unlikely)
	}
	return holds
}

// noteFileChanges keeps file tests right after mkdir, touch, cp, rm and mv.
// It reports whether the program cannot fail.
func (sh *shell) noteFileChanges(args []job.Value) (cannotFail bool) {
	operands := slices.DeleteFunc(slices.Clone(args[1:]), func(v job.Value) bool { return strings.HasPrefix(v.Text, "-") })
	switch args[0].Text {
	case "mkdir":
		isNew := true
		for _, folder := range operands {
			isNew = isNew && sh.fileTest("-e", folder) <= job.Maybe
			sh.setPresence(folder, isFolder)
		}
		return isNew || slices.ContainsFunc(args, func(v job.Value) bool { return v.Text == "-p" })
	case "touch":
		for _, file := range operands {
			if sh.isAbsent(file) {
				sh.open(file, true)
			}
		}
	case "cp":
		sh.noteCopy(operands)
	case "mv":
		sh.noteCopy(operands)
		operands = operands[:max(len(operands)-1, 0)]
		fallthrough
	case "rm", "rmdir":
		for _, file := range operands {
			sh.setPresence(file, isRemoved)
		}
	}
	return false
}

// noteCopy follows the copy of one file, so that the text which it replaces is no longer read.
func (sh *shell) noteCopy(operands []job.Value) {
	if len(operands) != 2 || !operands[1].IsKnown() {
		return
	}
	from, to := operands[0], operands[1]
	if strings.HasSuffix(to.Text, "/") || sh.fileTest("-d", to) > job.Maybe {
		to = to.With(path.Join(to.Text, path.Base(from.Text)))
	}
	text, _ := sh.ReadFile(from)
	if replaced, _ := sh.ReadFile(to); replaced.IsKnown() {
		sh.WriteFile(to, text.Assuming(from.Assumed || to.Assumed), false)
		sh.setPresence(to, "")
	}
}

func (sh *shell) changeFolder(c call) result {
	args := c.args.from(1)
	for len(args.items) > 0 && slices.Contains([]string{"-P", "-L", "--"}, args.at(0).Text) {
		args = args.from(1)
	}
	here, folder := sh.lookUp("PWD"), args.at(0)
	stack := sh.list(folderStack)
	switch {
	case c.name() == "popd":
		folder = stack.at(0)
		if !folder.IsSet {
			return result{status: job.Unlikely}
		}
		sh.setList(folderStack, stack.from(1))
	case c.name() == "pushd":
		stack.items = append([]word{{Value: here}}, stack.items...)
		sh.setList(folderStack, stack)
		if !folder.IsSet {
			folder = job.Unknown(c.at)
		}
	case folder.Text == "-":
		folder = sh.get("OLDPWD")
	case !folder.IsSet:
		folder = sh.home().Assuming(folder.Assumed)
	}
	if c.name() != "cd" || args.at(0).Text == "-" {
		sh.print(job.Unknown(c.at))
	}
	exists := sh.fileTest("-d", folder.With(folder.Text+"/.")).Or(job.Likely)
	sh.own.Set("OLDPWD", here)
	folder = sh.Abs(folder).Assuming(sh.isGuessing)
	folder.At = reworded(c.at, "changes the folder")
	sh.Env.Set("PWD", folder)
	return sh.ofProgram(exists, c.place)
}
