package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/report"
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
	format := choiceFlag(cmd, "format", "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := matrix.FromPairs(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		if !report.Summarise([]*matrix.Matrix{m}, nil).Recognised {
			return errors.New("no fact was recognised; give some, such as gpu, os or cuda")
		}
		suggested, err := report.Suggest(m)
		if err != nil {
			return err
		}
		if format.value == "json" {
			err = report.WriteJSON(cmd.OutOrStdout(), suggested)
		} else {
			suggested.Text(terminal(cmd), m.Knowledge)
		}
		if err == nil && len(suggested.Suggestions) == 0 {
			return errFound
		}
		return err
	}
	return cmd
}
