package finding

// Signature says how to recognise a finding's chain in a running program. Its
// JSON is read by the probe of `unleak confirm`, and by nothing else.
type Signature struct {
	// Kind is empty for a chain that leaves no trace on the heap.
	Kind Holding `json:"kind"`
	// Holder is the variable or the class at which the chain starts, and
	// Attributes lead from there to what keeps the subject.
	Holder     Mark     `json:"holder"`
	Attributes []string `json:"attributes,omitempty"`
	// Package is the top-level package whose table keeps the subject, if that is known.
	Package string `json:"package"`
	// Marks are what the rest of the chain is sure to show, in its order.
	Marks   []Mark `json:"marks,omitempty"`
	Subject Mark   `json:"subject"`
}

// Holding says what keeps the subject of a chain.
type Holding string

// The holdings. A HiddenCycle has a link that the collector cannot follow.
const (
	InCycle       Holding = "cycle"
	InHiddenCycle Holding = "hidden"
	ByVariable    Holding = "variable"
	ByInstance    Holding = "instance"
	ByLibrary     Holding = "library"
)

// Mark is something that can be seen of an object at run time.
type Mark struct {
	// Sort is "attribute", "table" (a word in an attribute's name), "method", "partial",
	// "code", "instance", "context", "variable", "class", "tensor", "graph" (a tensor
	// that has one), or empty where nothing is known.
	Sort string `json:"sort"`
	// Path is the file of a definition, and Line the first line of a function's code.
	Path string `json:"path"`
	Name string `json:"name"`
	Line int    `json:"line"`
}
