package main

import (
	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/probe"
)

func snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "snapshot [ENV]",
		Short:   "Write an environment's facts as JSON to keep",
		Example: "  envprobe snapshot -o runners/a10g.json",
		Args:    cobra.MaximumNArgs(1),
	}
	var options probe.Options
	probeFlags(cmd, &options)
	out := outputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(); err != nil {
			return err
		}
		s, err := openEnv(cmd, args, options)
		if err != nil {
			return err
		}
		return out.write(cmd, func(t render.Output) error { return render.JSON(t, s) })
	}
	return cmd
}
