package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unleak/internal/driver"
	"unleak/internal/report"
)

// showPlan prints what a check would work with, in place of checking.
func (f *checkFlags) showPlan(cmd *cobra.Command, options driver.Options) error {
	plan, err := driver.Survey(options)
	if err != nil {
		return err
	}
	f.warn(cmd, plan.Warnings)
	lines := plan.Files
	switch {
	case len(lines) == 0 && f.showSettings:
		return errors.New("no Python files found, so there are no settings to show")
	case len(lines) == 0:
		f.say(cmd, report.Tally{}.Summary())
	case f.showSettings:
		if lines, err = settingsLines(plan); err != nil {
			return err
		}
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(report.Printable(line) + "\n")
	}
	return f.write(cmd, []byte(out.String()))
}

// settingsLines are TOML, with comments for what no setting says.
func settingsLines(plan driver.Plan) ([]string, error) {
	lines := []string{"# Settings for: " + plan.Files[0], "# Read from: no file"}
	if plan.Settings.File != "" {
		lines[1] = "# Read from: " + plan.Settings.File
	}
	for _, root := range plan.Project.Roots {
		lines = append(lines, "# Imports are looked up in: "+root)
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Project.Requires)) {
		if versions := plan.Project.Requires[name]; versions != "" {
			lines = append(lines, fmt.Sprintf("# Versions of %s: %s", name, versions))
		}
	}
	text, err := plan.Settings.TOML()
	return append(lines, strings.Split("\n"+strings.TrimSpace(text), "\n")...), err
}
