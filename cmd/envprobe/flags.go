package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/progress"
	"github.com/envprobe/envprobe/internal/base/spelling"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/internal/report"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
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
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return c
}

func terminal(cmd *cobra.Command) report.Terminal {
	return report.Terminal{Out: cmd.OutOrStdout(), Colour: os.Getenv("NO_COLOR") == "" && progress.IsTerminal(os.Stdout)}
}

func probeFlags(cmd *cobra.Command, options *probe.Options) {
	cmd.Flags().DurationVar(&options.Timeout, "timeout", machine.DefaultTimeout, "the longest that a probed program may take")
	cmd.Flags().StringVar(&options.Platform, "platform", "", "the `platform` of an image, such as linux/arm64")
}

func rulesFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "rules", nil, "a TOML `file` that adds to or overrides the built-in data")
}

// openEnv probes the first argument, or else this machine.
func openEnv(cmd *cobra.Command, args []string, options probe.Options) (*snapshot.Snapshot, error) {
	name := slices.Concat(args, []string{probe.Host})[0]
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

// matrixFlags are those of every command that reads a MATRIX.
type matrixFlags struct {
	matrix.Options
	env, job string
}

func addMatrixFlags(cmd *cobra.Command) *matrixFlags {
	f := &matrixFlags{}
	rulesFlag(cmd, &f.Rules)
	cmd.Flags().StringVar(&f.Config, "config", "", "the envprobe.toml `file` for a CI file, if it is not beside it or in the repository's root")
	cmd.Flags().StringVar(&f.job, "job", "", "only the CI job with this `id`, or those that match this glob")
	cmd.ValidArgsFunction = completeFacts
	return f
}

func (f *matrixFlags) withEnv(cmd *cobra.Command) *matrixFlags {
	cmd.Flags().StringVar(&f.env, "env", "", "let this `ENV` fill the facts that a cell leaves open, and fail a cell whose toolchain it lacks")
	probeFlags(cmd, &f.Probe)
	return f
}

// load reads every argument that it can. The error lists those that it could not.
func (f *matrixFlags) load(cmd *cobra.Command, args []string) (matrices []*matrix.Matrix, err error) {
	if f.env != "" {
		f.Env, err = openEnv(cmd, []string{f.env}, f.Probe)
		if err != nil {
			return nil, err
		}
	}
	if _, statErr := os.Stat("matrix.toml"); len(args) == 0 && f.env != "" && statErr != nil {
		args = []string{"build_env="} // one cell that leaves everything to --env
	}
	matrices, err = matrix.ReadAll(cmd.Context(), args, f.Options)
	if f.job == "" || len(matrices) == 0 {
		return matrices, err
	}
	jobs := slices.DeleteFunc(jobsOf(matrices), func(job string) bool { return job == "" })
	if len(jobs) == 0 {
		return nil, errors.Join(err, fmt.Errorf("--job %s: only a workflow or a GitLab CI file has jobs", f.job))
	}
	matrices = slices.DeleteFunc(matrices, func(m *matrix.Matrix) bool {
		matches, _ := filepath.Match(f.job, m.Job) // a bad glob may still be an id
		return !matches && m.Job != f.job
	})
	if len(matrices) == 0 {
		err = errors.Join(err, fmt.Errorf("there is no job %q%s", f.job, spelling.Hint(f.job, jobs)))
	}
	return matrices, err
}

func jobsOf(matrices []*matrix.Matrix) (jobs []string) {
	for _, m := range matrices {
		jobs = append(jobs, m.Job)
	}
	return jobs
}

var errNoFacts = errors.New("no fact was recognised, so nothing was checked; name an axis cuda, compiler or std, or map it in envprobe.toml")

func completeFacts(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	for _, key := range toolchains.Keys() {
		if typed != "" && strings.HasPrefix(string(key), typed) {
			words = append(words, string(key)+"=")
		}
	}
	if files, _ := filepath.Glob(typed + "*"); len(words) == 0 || len(files) > 0 {
		return words, cobra.ShellCompDirectiveDefault
	}
	return words, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// appendToRunnerFile adds to the file that one of GitHub's variables names.
func appendToRunnerFile(variable string, render func(io.Writer)) error {
	if os.Getenv(variable) == "" {
		return fmt.Errorf("%s is not set, as it is in a GitHub job", variable)
	}
	var text bytes.Buffer
	render(&text)
	return textfile.Append(os.Getenv(variable), text.Bytes())
}
