package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/report"
	"github.com/envprobe/envprobe/matrix"
)

func filterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "filter [MATRIX]",
		Short: `Print the cells that don't fail, as {"include": [...]}`,
		Example: `  envprobe filter matrix.toml --github-output
  envprobe filter .github/workflows/wheels.yml --job build --pairwise`,
	}
	input, out := addMatrixFlags(cmd).withEnv(cmd), outputFlag(cmd)
	format := choiceFlag(cmd, "format", "json", "github", "gitlab")
	pairwise := cmd.Flags().Bool("pairwise", false, "keep few cells that still cover every pair of values")
	warnOnly := cmd.Flags().Bool("warn-only", false, "say what would be dropped, but keep every cell")
	outputName := cmd.Flags().String("github-output", "", "also write the matrix to GITHUB_OUTPUT, under this `name`")
	cmd.Flags().Lookup("github-output").NoOptDefVal = "matrix"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		matrices, err := input.load(cmd, args)
		if err != nil {
			return err
		}
		m, err := onlyMatrix(matrices)
		if err != nil {
			return err
		}
		log := report.Terminal{Out: cmd.ErrOrStderr()}
		kept := report.Survivors(log, m, *warnOnly)
		if !kept.Recognised {
			return errNoFacts
		}
		if *pairwise {
			kept.Thin()
			fmt.Fprintf(log.Out, "%d of them cover every pair of values\n", kept.Count)
		}
		write := kept.GitHub
		if format.value == "gitlab" {
			write = kept.GitLab
		}
		if err := kept.CheckLimit(format.value == "gitlab"); err != nil && *outputName != "" {
			return err
		} else if err != nil {
			fmt.Fprintln(log.Out, err)
		}
		err = out.write(cmd, func(t report.Terminal) error { write(t.Out); return nil })
		if err == nil && *outputName != "" {
			var text strings.Builder
			write(&text)
			entry := safe.WorkflowOutput(safe.Line(*outputName), strings.TrimSuffix(text.String(), "\n"))
			err = appendToRunnerFile("GITHUB_OUTPUT", func(w io.Writer) { fmt.Fprint(w, entry) })
		}
		if err == nil && kept.Count == 0 {
			return errFound
		}
		return err
	}
	return cmd
}

func hasMatrix(m *matrix.Matrix) bool {
	for values := range m.Rows() {
		return len(values) > 0
	}
	return m.Dynamic
}

// onlyMatrix picks the one job that has a matrix.
func onlyMatrix(matrices []*matrix.Matrix) (*matrix.Matrix, error) {
	if len(matrices) > 1 {
		matrices = slices.DeleteFunc(matrices, func(m *matrix.Matrix) bool { return !hasMatrix(m) })
	}
	switch {
	case len(matrices) == 0 || !hasMatrix(matrices[0]):
		return nil, errors.New("there is no matrix to filter")
	case len(matrices) > 1 && matrices[0].Job == "":
		return nil, errors.New("filter takes one matrix")
	case len(matrices) > 1:
		return nil, fmt.Errorf("several jobs have a matrix; pick one with --job: %s", strings.Join(jobsOf(matrices), ", "))
	case matrices[0].Dynamic:
		return nil, fmt.Errorf(`the matrix of %s is made at run time; where it is made, add: echo "$MATRIX" | envprobe filter -`, matrices[0].Job)
	}
	return matrices[0], nil
}
