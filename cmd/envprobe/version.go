package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/toolchains"
)

// version is set by the release build.
var version string

func releaseVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, the date of the data and the newest CUDA that it covers",
		Example: "  envprobe version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "envprobe %s\ndata of %s, up to CUDA %s\n",
				releaseVersion(), toolchains.DataDate, toolchains.Builtin().NewestCUDA())
		},
	}
}
