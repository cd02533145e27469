package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"unleak/internal/report"
)

type ruleCount struct {
	Code  string `json:"code"`
	Rule  string `json:"rule"`
	Count int    `json:"count"`
}

// statisticsFormat returns what --statistics puts in the place of the named format.
func statisticsFormat(name string) (report.Format, error) {
	switch name {
	case "full", "concise":
		return func(doc *report.Report, out *bytes.Buffer) error {
			counts := countRules(doc)
			for _, c := range counts {
				fmt.Fprintf(out, "%*d  %s  %s\n", len(strconv.Itoa(counts[0].Count)), c.Count, c.Code, c.Rule)
			}
			return nil
		}, nil
	case "json":
		return func(doc *report.Report, out *bytes.Buffer) error {
			return json.NewEncoder(out).Encode(countRules(doc))
		}, nil
	}
	return nil, fmt.Errorf("--statistics has no %s format; use full, concise or json", name)
}

// countRules puts the most frequent rule first.
func countRules(doc *report.Report) []ruleCount {
	counts := []ruleCount{}
	for _, f := range doc.Findings {
		if i := slices.IndexFunc(counts, func(c ruleCount) bool { return c.Code == f.Code }); i >= 0 {
			counts[i].Count++
		} else {
			counts = append(counts, ruleCount{f.Code, f.Rule, 1})
		}
	}
	slices.SortFunc(counts, func(a, b ruleCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	return counts
}
