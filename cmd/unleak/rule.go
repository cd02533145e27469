package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"unleak/internal/settings"
	"unleak/rules"
)

func newRuleCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rule [NAME]",
		Short:             "List the rules, or explain one",
		Example:           "  unleak rule\n  unleak rule ULK001\n  unleak rule bound-method-hook",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(ruleCompletions(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listRules(cmd.OutOrStdout())
			}
			rule, ok := rules.Lookup(args[0])
			if !ok {
				return settings.UnknownRule(args[0])
			}
			_, err := io.WriteString(cmd.OutOrStdout(), rule.Page())
			return err
		},
	}
}

func listRules(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, rule := range rules.All() {
		if _, err := fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Code, rule.Name, rule.Summary); err != nil {
			return err
		}
	}
	return table.Flush()
}
