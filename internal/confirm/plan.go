package confirm

import "unleak/internal/finding"

// Plan returns what the probe is to look for, ready to be encoded as JSON. The
// probe names a finding by its position in findings.
func Plan(root string, findings []finding.Finding) any {
	signatures := make([]finding.Signature, len(findings))
	for i := range findings {
		signatures[i] = findings[i].Signature
	}
	return struct {
		Root     string              `json:"root"`
		Findings []finding.Signature `json:"findings"`
	}{root, signatures}
}
