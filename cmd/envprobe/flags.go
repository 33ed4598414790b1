package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/spelling"
	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/probe/snapshot"
)

// choice is a flag with a fixed list of values. The first is the default.
type choice struct {
	value   string
	choices []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "name" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return errors.New("not known" + spelling.Hint(value, c.choices))
	}
	c.value = value
	return nil
}

func choiceFlag(cmd *cobra.Command, name string, choices ...string) *choice {
	c := &choice{choices[0], choices}
	cmd.Flags().Var(c, name, "one of "+strings.Join(choices, ", "))
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // The flag exists.
	return c
}

func probeFlags(cmd *cobra.Command, options *probe.Options) {
	cmd.Flags().DurationVar(&options.Timeout, "timeout", machine.DefaultTimeout,
		"the longest that a probed program may take")
	cmd.Flags().StringVar(&options.Platform, "platform", "", "the `platform` of an image, such as linux/arm64")
}

func rulesFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "rules", nil, "a TOML `file` that adds to or overrides the built-in data")
}

// openEnv probes the first argument, or else this machine.
func openEnv(cmd *cobra.Command, args []string, options probe.Options) (*snapshot.Snapshot, error) {
	name := probe.Host
	if len(args) > 0 {
		name = args[0]
	}
	if options.Timeout <= 0 {
		return nil, errors.New("--timeout must be more than zero")
	}
	if name != probe.Host {
		return probe.Open(cmd.Context(), name, options)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	return probe.Open(ctx, name, options)
}

// formatFlag offers the formats that can write a result of type R.
func formatFlag[R any](cmd *cobra.Command) *choice {
	return choiceFlag(cmd, "format", render.Formats[R]()...)
}
