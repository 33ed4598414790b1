package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/base/spelling"
	"github.com/envprobe/envprobe/internal/base/unpack"
	"github.com/envprobe/envprobe/internal/env/buildlog"
	"github.com/envprobe/envprobe/internal/report"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [RULE | LOG]",
		Short:   "Show a rule's page, or the known causes in a failed build's log",
		Example: "  envprobe explain\n  envprobe explain gcc-too-new\n  envprobe explain build.log",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return ruleIDs(toolchains.Builtin()), cobra.ShellCompDirectiveDefault
		},
	}
	var rules []string
	rulesFlag(cmd, &rules)
	format := choiceFlag(cmd, "format", "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		knowledge, err := matrix.LoadRules(rules...)
		switch {
		case err != nil:
			return err
		case len(args) == 0 && format.value == "json":
			return report.WriteJSON(cmd.OutOrStdout(), report.Describe(knowledge.Rules()...))
		case len(args) == 0:
			report.RuleList(terminal(cmd), knowledge.Rules())
		case knowledge.Rule(args[0]) == nil:
			return explainLog(cmd, args[0], knowledge, format.value)
		case format.value == "json":
			return report.WriteJSON(cmd.OutOrStdout(), report.Describe(knowledge.Rule(args[0])))
		default:
			report.RulePage(terminal(cmd), knowledge.Rule(args[0]), knowledge)
		}
		return nil
	}
	return cmd
}

func explainLog(cmd *cobra.Command, name string, knowledge *toolchains.Knowledge, format string) (err error) {
	log, part := os.Stdin, ""
	if name == "-" {
		name = "stdin"
	} else if log, part, err = unpack.Open(name); err != nil {
		return fmt.Errorf("%s is neither a rule nor a file that can be read%s", name, spelling.Hint(name, ruleIDs(knowledge)))
	} else {
		name = log.Name()
	}
	defer log.Close()
	causes, err := buildlog.ExplainPart(name, part, log, knowledge)
	if err != nil {
		return err
	}
	if format == "json" {
		return report.WriteJSON(cmd.OutOrStdout(), report.Explanation(causes))
	}
	report.Explanation(causes).Text(terminal(cmd), name)
	return nil
}

func ruleIDs(knowledge *toolchains.Knowledge) (ids []string) {
	for _, rule := range knowledge.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}
