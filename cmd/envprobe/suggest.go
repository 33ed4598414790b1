package main

import (
	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/matrix"
)

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "suggest KEY=VALUE...",
		Short:             "List the toolkits, compilers, drivers and torch builds that work with some facts",
		Example:           `  envprobe suggest gpu="RTX 5090" os="ubuntu 22.04"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeFacts,
	}
	var options matrix.Options
	rulesFlag(cmd, &options.Rules)
	format := formatFlag[result.Suggested](cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := matrix.FromPairs(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		suggested, err := result.Suggest(m)
		if err != nil {
			return err
		}
		err = render.Write(terminal(cmd), format.value, suggested)
		if err == nil && len(suggested.Suggestions) == 0 {
			return errFound
		}
		return err
	}
	return cmd
}
