package main

import (
	"strings"

	"github.com/spf13/cobra"

	"unleak/internal/report"
	"unleak/internal/settings"
	"unleak/rules"
)

// completeFlags tells shells the values that the flags of check take.
func completeFlags(cmd *cobra.Command) {
	for name, complete := range map[string]cobra.CompletionFunc{
		"select":        completeRuleList,
		"extend-select": completeRuleList,
		"ignore":        completeRuleList,
		"fail-on":       cobra.FixedCompletions(settings.Severities, cobra.ShellCompDirectiveNoFileComp),
		"output-format": cobra.FixedCompletions(report.FormatNames(), cobra.ShellCompDirectiveNoFileComp),
		"sort":          cobra.FixedCompletions(report.OrderNames, cobra.ShellCompDirectiveNoFileComp),
		"jobs":          cobra.NoFileCompletions,
	} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
	}
}

// completeRuleList completes what follows the last comma.
func completeRuleList(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	completions := ruleCompletions()
	for i := range completions {
		completions[i] = typed[:strings.LastIndex(typed, ",")+1] + completions[i]
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

func ruleCompletions() []cobra.Completion {
	var completions []cobra.Completion
	for _, rule := range rules.All() {
		completions = append(completions, cobra.CompletionWithDesc(rule.Code, rule.Name), cobra.CompletionWithDesc(rule.Name, rule.Summary))
	}
	return completions
}
