package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/report"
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

func (o *output) write(cmd *cobra.Command, render func(report.Terminal) error) error {
	if o.isStdout() {
		return render(terminal(cmd))
	}
	return textfile.Write(o.path, func(w io.Writer) error { return render(report.Terminal{Out: w}) })
}
