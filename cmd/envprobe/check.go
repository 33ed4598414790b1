package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/env/installed"
	"github.com/envprobe/envprobe/internal/report"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/toolchains"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [MATRIX... | KEY=VALUE...]",
		Short: "Judge every cell of a matrix",
		Example: `  envprobe check matrix.toml
  envprobe check .github/workflows/*.yml --format github
  envprobe check --env host cuda=12.4 compiler=gcc-13`,
	}
	input, out := addMatrixFlags(cmd).withEnv(cmd), outputFlag(cmd)
	format := choiceFlag(cmd, "format", "text", "json", "markdown", "github", "sarif", "junit", "html")
	strict := cmd.Flags().Bool("strict", false, "also exit 1 if a cell is warn or unknown")
	warnOnly := cmd.Flags().Bool("warn-only", false, "report as usual, but exit 0 whatever the verdicts")
	noProbe := cmd.Flags().Bool("no-probe", false, "don't look for the cells that can be built on this machine")
	list := cmd.Flags().Bool("list", false, "list each cell's facts, where each came from, and the ignored axes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		matrices, inputErr := input.load(cmd, args)
		if len(matrices) == 0 {
			return inputErr
		}
		var canBuild func(toolchains.Facts) bool
		if format.value == "text" && !*noProbe && input.env == "" {
			here, err := openEnv(cmd, nil, probe.Options{Timeout: input.Probe.Timeout, ToolchainOnly: true})
			if err != nil {
				return err
			}
			canBuild = installed.New(here, toolchains.Builtin()).CanBuild
		}
		check := report.Summarise(matrices, canBuild)
		err := out.write(cmd, func(t report.Terminal) error { return writeCheck(t, check, format.value, *list, *warnOnly) })
		switch totals := check.Totals; {
		case err != nil || inputErr != nil:
			return errors.Join(inputErr, err)
		case !check.Recognised:
			return errNoFacts
		case !*warnOnly && (totals.Fail > 0 || *strict && totals.OK < totals.Cells):
			return errFound
		}
		return nil
	}
	return cmd
}

func writeCheck(t report.Terminal, check *report.Check, format string, list, warnOnly bool) error {
	switch format {
	case "text":
		if list {
			check.Listing(t)
		}
		check.Text(t)
	case "markdown":
		check.Markdown(t.Out)
	case "github":
		check.Annotations(t.Out, warnOnly)
		if os.Getenv("GITHUB_STEP_SUMMARY") != "" {
			return appendToRunnerFile("GITHUB_STEP_SUMMARY", check.Markdown)
		}
	case "sarif":
		return check.SARIF(t.Out)
	default:
		return writeCells(t, check.Result(), format)
	}
	return nil
}

// writeCells writes the formats that check, test and merge share.
func writeCells(t report.Terminal, result report.Result, format string) error {
	switch format {
	case "junit":
		return result.JUnit(t.Out)
	case "html":
		return result.HTML(t.Out)
	}
	return result.JSON(t.Out)
}
