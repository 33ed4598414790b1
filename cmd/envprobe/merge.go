package main

import (
	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/internal/tester"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge FILE...",
		Short:   "Join the JSON results of a test's shards",
		Example: "  envprobe merge shard-*.json --format html -o result.html",
		Args:    cobra.MinimumNArgs(1),
	}
	out, format := outputFlag(cmd), formatFlag[result.Stream](cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		merged, err := tester.Merge(args)
		if err != nil {
			return err
		}
		return finishRun(cmd, merged, out, format.value, nil)
	}
	return cmd
}
