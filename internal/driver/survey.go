package driver

import (
	"slices"

	"unleak/internal/analysis"
	"unleak/internal/project"
	"unleak/internal/settings"
)

// Plan is what a run would work with.
type Plan struct {
	// Files and Warnings are as in a Result.
	Files, Warnings []string
	// Settings and Project are those of the first file, if there is one.
	Settings *settings.Settings
	Project  *analysis.Project
}

// Survey finds the files as Run does, and checks none.
func Survey(options Options) (Plan, error) {
	d, err := discover(options)
	if err != nil {
		return Plan{}, err
	}
	finder := d.settings
	plan, projects := Plan{Files: d.files}, project.NewFinder(finder)
	if len(d.files) > 0 {
		if plan.Settings, err = finder.Of(d.files[0]); err != nil {
			return Plan{}, err
		}
		if plan.Project, err = projects.Of(d.files[0]); err != nil {
			return Plan{}, err
		}
	}
	plan.Warnings = slices.Concat(d.git.warnings, finder.Warnings(), projects.Warnings())
	for _, folder := range d.unlisted {
		plan.Warnings = append(plan.Warnings, shown(folder.Location.Path)+": "+folder.Message)
	}
	return plan, nil
}
