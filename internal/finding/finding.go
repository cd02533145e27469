// Package finding defines what the analysis hands to the reports: plain data,
// with no reference to syntax trees or graphs.
package finding

import "strings"

// Severity says how sure and how lasting a leak is.
type Severity uint8

// The severities, from least to most severe.
const (
	Note Severity = iota
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// Impact says how much it is worth to fix a leak.
type Impact int8

// The impacts. What is no leak, such as a file that could not be checked, has the zero one.
const (
	Low Impact = iota - 1
	Medium
	High
)

func (i Impact) String() string { return [...]string{"low", "medium", "high"}[i-Low] }

// Position is a place in a file. Line and Column start at 1; Column counts
// code points.
type Position struct {
	Line, Column int
}

// Location is a span of a file. End is exclusive.
type Location struct {
	// Path is absolute; reports decide how to show it.
	Path       string
	Start, End Position
	// Lines are the source lines from Start.Line to End.Line, without line ends.
	Lines []string
	// Cell is set in a notebook, where Start and End count the lines of the module
	// that its cells are joined into.
	Cell Cell
}

// Cell places a span in a notebook.
type Cell struct {
	// Number counts cells of every kind from 1. It is 0 outside a notebook.
	Number int
	// Above is how many lines of the module precede the cell.
	Above int
	// Shift is how far right of its column in that module the span starts, as after a prompt.
	Shift int
	// Start and End are the span in the notebook's JSON, in UTF-16 columns.
	Start, End Position
}

// InCell returns a position of the span as its reader counts: from the top of the
// cell, if there is one.
func (l Location) InCell(p Position) Position {
	p.Line -= l.Cell.Above
	return p
}

// Link is one step of a retention chain: the previous step holds this one.
type Link struct {
	// Name is the step as the one-line chain shows it, such as ".body".
	Name string
	// Message says in a sentence who holds what.
	Message string
	// Library names the model that vouches for the link, with the versions it
	// holds for where they are limited, such as "torch <1.13".
	Library string
	// Unproven marks a link that neither the source nor a model shows.
	Unproven bool
	// Location is the line that makes the link.
	Location Location
	// Through are the places inside callees that lead to the store, outermost first.
	Through []Location
}

// Repetition says what makes a store run again and again, and what it adds each time.
type Repetition struct {
	// Reason is a sentence without a full stop about the code at Location. It is empty if nothing shows a repeat.
	Reason   string
	Location Location
	Adds     string
}

// Level says whether a fix may be applied.
type Level uint8

// The levels. Advice is only shown, an Unsafe fix can change behaviour, and a
// Safe one has its preconditions proven.
const (
	Advice Level = iota
	Unsafe
	Safe
)

func (l Level) String() string { return [...]string{"advice", "unsafe", "safe"}[l] }

// Edit replaces a span of the finding's file.
type Edit struct {
	// From and To are byte offsets into the decoded source, as parser.File has
	// it, and Start and End the same places as positions.
	From, To   int32
	Start, End Position
	Text       string
}

// Edited returns the source with the edits made. They are in order, and do not overlap.
func Edited(source string, edits []Edit) string {
	var out strings.Builder
	var done int32
	for _, e := range edits {
		out.WriteString(source[done:e.From])
		out.WriteString(e.Text)
		done = e.To
	}
	out.WriteString(source[done:])
	return out.String()
}

// Suggestion is one way to end a leak, in the user's own names.
type Suggestion struct {
	Title string
	// Action names the edits in a few words, for a menu. It is empty for Advice.
	Action string
	Level  Level
	// Caveat says in one line what an Unsafe fix can change.
	Caveat string
	// Edits make the whole fix, imports and definitions included, and are empty
	// for Advice. They are in source order and do not overlap. Fixes that need the
	// same import or definition have an equal Edit for it, to be applied once.
	Edits []Edit
	// Before and After are whole source lines. Before is empty where the
	// suggestion only adds code, and both are where it is only words.
	Before, After []string
	// Drops are the imported names of which the edits take away a use. The fix that
	// takes the last use also takes the import, so it has to see the others made.
	Drops []string
	// Shared, if there is one, is the same fix with an import in place of a
	// definition, for use where the file that it Creates can be written.
	Shared  *Suggestion
	Creates File
}

// File is a module that does not exist yet. Its path is absolute.
type File struct{ Path, Source string }

// Finding is one retention chain, or one file that could not be checked.
type Finding struct {
	// Code and Rule identify the rule, such as "ULK001" and "bound-method-hook".
	Code, Rule string
	Severity   Severity
	// Reasons are the evidence for the Impact, each a clause without a full stop.
	Impact  Impact
	Reasons []string
	// Message is one sentence without a full stop. Names stand in backticks.
	Message  string
	Location Location
	// Label explains the marked span in a few words.
	Label string
	// Scope is the dotted name of the enclosing definitions, empty at module level.
	Scope string
	// Origin is where the chain starts, such as "self".
	Origin string
	Chain  []Link
	// Until completes "the object lives until ...".
	Until string
	// Repeats is set for a store that is made again and again.
	Repeats Repetition
	// Doubt says why a note is no more than that.
	Doubt string
	// Costly names the costly thing that is held, if one is known.
	Costly string
	// Digest is the SHA-256 of the bytes that were analysed, set where a suggestion has edits.
	Digest [32]byte
	// Source is the text that was analysed, which edits and baselines refer to.
	Source string
	// Suggestions has the preferred fix first.
	Suggestions []Suggestion
	// Signature is the chain as a running program shows it.
	Signature Signature
}

// Fix returns the first suggestion that has edits and at least the given level.
func (f Finding) Fix(least Level) (Suggestion, bool) {
	for _, suggestion := range f.Suggestions {
		if suggestion.Level >= least && len(suggestion.Edits) > 0 {
			return suggestion, true
		}
	}
	return Suggestion{}, false
}
