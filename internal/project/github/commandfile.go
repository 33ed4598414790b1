package github

import (
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// commandFile reads what a step appends to GITHUB_ENV or GITHUB_OUTPUT: NAME=value lines, and NAME<<DELIMITER blocks.
type commandFile struct {
	// block holds the one that is open, so that it may be spread over several appends and branches.
	block *job.Store
	set   func(name string, v job.Value)
	// doubt is called for a line that may set any name.
	doubt func(why *job.Link)
}

// The entries of commandFile.block.
const (
	blockName      = "name"
	blockDelimiter = "delimiter"
	blockBody      = "body"
)

func (c *commandFile) write(appended job.Value) {
	for line := range strings.Lines(appended.Text) {
		content := appended.With(strings.TrimRight(line, "\r\n"))
		if c.block.Get(blockName).IsSet {
			c.continueBlock(content)
		} else {
			c.readEntry(content)
		}
	}
}

func (c *commandFile) readEntry(line job.Value) {
	name, content, isAssignment := strings.Cut(line.Text, "=")
	if opened, delimiter, isBlock := strings.Cut(line.Text, "<<"); isBlock && len(opened) < len(name) {
		c.block.Set(blockName, line.With(opened))
		c.block.Set(blockDelimiter, line.With(delimiter))
	} else if isAssignment || !line.IsKnown() {
		c.assign(line.With(name), line.With(content))
	}
}

func (c *commandFile) continueBlock(line job.Value) {
	delimiter, body := c.block.Get(blockDelimiter), c.block.Get(blockBody)
	// A random delimiter looks like any other unknown line. The first of those is more likely the value.
	isEnd := line.Text == delimiter.Text && (delimiter.IsKnown() || body.IsSet)
	switch {
	case isEnd:
		c.closeBlock(body.With(body.Text).Assuming(!delimiter.IsCertain()))
	case body.IsSet:
		c.block.Set(blockBody, job.Join("\n", body, line))
	default:
		c.block.Set(blockBody, line)
	}
}

func (c *commandFile) closeBlock(body job.Value) {
	name := c.block.Get(blockName)
	body.At = name.At
	c.assign(name, body.Assuming(name.Assumed))
	for _, entry := range []string{blockName, blockDelimiter, blockBody} {
		c.block.Set(entry, job.Value{})
	}
}

func (c *commandFile) assign(name, v job.Value) {
	if name.IsKnown() {
		c.set(name.Text, v)
	} else {
		c.doubt(name.At)
	}
}

// endStep closes a block whose end was not seen. It may have swallowed other entries.
func (c *commandFile) endStep() {
	if name := c.block.Get(blockName); name.IsSet {
		c.doubt(name.At)
		c.closeBlock(job.Unknown(name.At))
	}
}

// outputSink is where one step's outputs go.
type outputSink struct {
	store *job.Store
	id    string
	at    *job.Link // the step
}

// otherOutputs stands for each output that a step was not seen to set. No output has this name.
const otherOutputs = "="

func outputKey(id, name string) string { return strings.ToLower(id + "\n" + name) }

func (o outputSink) set(name string, v job.Value) {
	if o.id != "" {
		o.store.Set(outputKey(o.id, name), v)
	}
}

// openCommandFiles makes the files through which a step talks to later ones.
func (r *runner) openCommandFiles() {
	variables := &commandFile{block: r.NewStore(), set: r.setLater, doubt: func(why *job.Link) {
		r.Later.Doubt(r.output.at.Then(why.Pos, "sets variables that only a run knows"))
	}}
	outputs := &commandFile{
		block: r.NewStore(),
		set:   func(name string, v job.Value) { r.output.set(name, v) },
		doubt: func(why *job.Link) { r.output.set(otherOutputs, job.Unknown(why)) },
	}
	r.commandFiles, r.paths = []*commandFile{variables, outputs}, r.NewStore()
	r.Sinks = map[string]func(job.Value){}
	r.addSink("GITHUB_ENV", variables.write)
	r.addSink("GITHUB_OUTPUT", outputs.write)
	r.addSink("GITHUB_PATH", r.addToPath)
	r.addSink("GITHUB_STEP_SUMMARY", func(job.Value) {})
}

func (r *runner) addSink(variable string, write func(job.Value)) {
	file := r.temp() + "/_runner_file_commands/" + strings.ToLower(variable)
	r.fixed = append(r.fixed, job.Setting{Name: variable, Value: job.Text(file, nil)})
	r.Sinks[file] = func(appended job.Value) {
		if appended.At == nil {
			appended.At = r.output.at
		}
		write(appended)
	}
}

func (r *runner) addToPath(appended job.Value) {
	for line := range strings.Lines(appended.Text) {
		if dir := strings.TrimSpace(line); dir != "" {
			r.pathCount++
			r.paths.Set(strconv.Itoa(r.pathCount), appended.With(dir))
		}
	}
}
