package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/toolchains"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [ENV]",
		Short:   "Write a starter matrix.toml from an environment's toolchains",
		Example: "  envprobe init\n  envprobe init build.log -o ci/matrix.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	var options probe.Options
	var out output
	probeFlags(cmd, &options)
	cmd.Flags().StringVarP(&out.path, "output", "o", "matrix.toml", "the `file` to write; - is stdout")
	force := cmd.Flags().Bool("force", false, "replace the file if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !out.isStdout() && textfile.WouldReplace(out.path) && !*force {
			return fmt.Errorf("%s already exists; --force replaces it", out.path)
		}
		if err := out.check(); err != nil {
			return err
		}
		s, err := openEnv(cmd, args, options)
		if err != nil {
			return err
		}
		text, err := result.Starter(s, toolchains.Builtin())
		if err == nil {
			err = out.write(cmd, func(t render.Output) error {
				_, err := fmt.Fprint(t.Out, text)
				return err
			})
		}
		if err == nil && !out.isStdout() {
			cmd.PrintErrln("wrote", out.path)
		}
		return err
	}
	return cmd
}
