package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/progress"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/render"
)

// output is where a result goes: stdout, or the file of -o.
type output struct{ path string }

func outputFlag(cmd *cobra.Command) *output {
	o := &output{}
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to this `file`, which is replaced only once all is written")
	return o
}

func (o *output) isStdout() bool { return o.path == "" || o.path == "-" }

// check refuses a place that cannot be written, before slow work whose result would be lost.
func (o *output) check() error {
	if o.isStdout() {
		return nil
	}
	return textfile.CheckWrite(o.path)
}

func (o *output) write(cmd *cobra.Command, write func(render.Output) error) error {
	if o.isStdout() {
		return write(terminal(cmd))
	}
	return textfile.Write(o.path, func(w io.Writer) error { return write(render.Output{Out: w}) })
}

// appendToRunnerFile adds to the file that one of GitHub's variables names.
func appendToRunnerFile(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return fmt.Errorf("%s is not set, as it is in a GitHub job", variable)
	}
	return textfile.Append(path, []byte(text))
}

// rendered returns a result as text in a format.
func rendered[R any](format string, r R) (string, error) {
	var text strings.Builder
	err := render.Write(render.Output{Out: &text}, format, r)
	return text.String(), err
}

func terminal(cmd *cobra.Command) render.Output {
	hasColour := os.Getenv("NO_COLOR") == "" && progress.IsTerminal(os.Stdout)
	return render.Output{Out: cmd.OutOrStdout(), Colour: hasColour}
}
