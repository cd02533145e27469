package query

import (
	"unleak/internal/finding"
	"unleak/internal/overlay"
)

// Index is the part of what a run leaves to the next that is enough when no file has changed.
type Index struct{ Files []File }

// File is a path as it was seen. Found and Version are zero where nothing rests on them.
type File struct {
	Path    string
	Found   overlay.Entry
	Version overlay.Version
	// Checked is set if the Graph has the file's check. Report is its result, or nil if that is stale.
	Checked bool
	Report  *Report
	// Settled says that the Report stands while all the files are as the Index has them.
	Settled bool
}

// Report is the result of checking a file.
type Report struct {
	// Findings lack their Source. Sourced says that they had one.
	Findings []finding.Finding
	Sourced  bool
	// Unread are the imported files that the findings would rest on, and that could not be read or parsed.
	Unread []Failure
}

// Failure says why a file could not be read or parsed.
type Failure struct{ Path, Cause string }

// Graph is the rest of what a run leaves: the results, and what each rests on. It has a slice for each column of
// its two tables, which makes it quick to store and to load.
type Graph struct {
	// The inputs. InputFile indexes the Index's files.
	InputFile              []int32
	InputName, InputDigest []uint64

	// The results. Reads index the inputs. Each of Uses is twice the index of a result, plus 1 if more than its Hash matters.
	Key, Hash   []uint64
	Reads, Uses Lists[int32]
	// Stale marks those that must be recomputed. They stay for the Hash that their users have seen.
	Stale    []bool
	Question Lists[byte]
	// Value is by far the largest column, so a run shares its entries with the next and copies none.
	Value [][]byte
}

// Columns returns a pointer to each slice but Value. Their elements hold no pointers.
func (g *Graph) Columns() []any {
	return []any{
		&g.InputFile, &g.InputName, &g.InputDigest, &g.Key, &g.Hash, &g.Stale,
		&g.Reads.Items, &g.Reads.Lengths, &g.Uses.Items, &g.Uses.Lengths, &g.Question.Items, &g.Question.Lengths,
	}
}

// Lists is a column of lists.
type Lists[T any] struct {
	Items   []T
	Lengths []int32

	ends []int32
}

func (l *Lists[T]) add(list []T) {
	l.Items, l.Lengths = append(l.Items, list...), append(l.Lengths, int32(len(list)))
}

func (l *Lists[T]) prepare() {
	l.ends = make([]int32, len(l.Lengths)+1)
	for i, length := range l.Lengths {
		l.ends[i+1] = l.ends[i] + length
	}
}

func (l *Lists[T]) at(i int32) []T { return l.Items[l.ends[i]:l.ends[i+1]] }
