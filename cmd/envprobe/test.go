package main

import (
	"errors"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/internal/tester"
)

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [MATRIX | KEY=VALUE...]",
		Short: "Really build every cell, and compare with the prediction",
		Example: `  envprobe test matrix.toml --install
  envprobe test matrix.toml --shard 2/4 --format json -o shard-2.json`,
	}
	input, out, format := addMatrixFlags(cmd), outputFlag(cmd), formatFlag[result.Stream](cmd)
	options := tester.Options{Progress: os.Stderr}
	cmd.Flags().BoolVar(&options.Install, "install", false, "get missing toolchains from conda-forge, with micromamba")
	cmd.Flags().IntVarP(&options.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many builds run at once")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 0,
		"the longest that a build may take (default: the matrix's, or 10m)")
	cmd.Flags().StringVar(&options.Logs, "logs", "", "keep the logs under this `folder`, not in the cache")
	cmd.Flags().StringVar(&options.Record, "record", "", "append each canary build to this `file`, one JSON object a line")
	shard := cmd.Flags().String("shard", "",
		"build only part `I/N`; auto reads the index from Slurm, Kubernetes or GitLab")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.Jobs < 1 || options.Timeout < 0 {
			return errors.New("--jobs and --timeout must be more than zero")
		}
		options.Shard, err = tester.ParseShard(*shard, os.Getenv)
		if err != nil {
			return err
		}
		matrices, err := input.load(cmd, args)
		if err != nil {
			return err
		}
		options.CheckOutput = func(cells int) error { return errors.Join(out.check(), render.CheckSize(format.value, cells)) }
		ctx, stop := interruptible(cmd)
		defer stop()
		tested, err := tester.Run(ctx, matrices, options)
		if tested == nil {
			return err
		}
		return finishRun(cmd, *tested, out, format.value, errors.Join(err, ctx.Err()))
	}
	return cmd
}

// finishRun writes a result, whatever trouble there was, and gives it its exit code.
func finishRun(cmd *cobra.Command, tested result.Stream, out *output, format string, trouble error) error {
	err := out.write(cmd, func(t render.Output) error { return render.Write(t, format, tested) })
	switch run := tested.Run; {
	case err != nil || trouble != nil:
		return errors.Join(err, trouble)
	case tested.Failed():
		return errFound
	case run.Interrupted:
		return errors.New("the run was interrupted, so some cells were not built")
	case run.Pass+run.Fail == 0 && (run.Skipped > 0 || run.Shards == 1):
		return errors.New("every cell was skipped, so nothing was tested")
	}
	return nil
}
