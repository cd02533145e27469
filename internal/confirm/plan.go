package confirm

import "unleak/internal/finding"

// sought is a finding as the probe knows it: its chain, and the lines of which one must have run.
type sought struct {
	finding.Signature
	File  string `json:"file"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// Plan returns what the probe is to look for, ready to be encoded as JSON. The
// probe names a finding by its position in findings.
func Plan(root string, findings []finding.Finding) any { return newPlan(root, findings) }

type plan struct {
	Root     string   `json:"root"`
	Findings []sought `json:"findings"`
	// Supervisor says how to reach unleak.
	Supervisor struct {
		PID       int            `json:"pid"`
		Namespace string         `json:"namespace"`
		Bells     map[int]string `json:"bells"`
		// Rise is the least growth after a first snapshot that is worth one at exit.
		Rise int64 `json:"rise"`
	} `json:"supervisor"`
}

func newPlan(root string, findings []finding.Finding) plan {
	all := make([]sought, len(findings))
	for i, f := range findings {
		all[i] = sought{f.Signature, f.Location.Path, f.Location.Start.Line, f.Location.End.Line}
	}
	return plan{Root: root, Findings: all}
}
