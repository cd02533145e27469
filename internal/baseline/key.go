package baseline

import (
	"sort"
	"strings"

	"unleak/internal/finding"
	"unleak/parser"
	"unleak/rules"
)

// A key identifies a finding by the user's code alone: it holds no line number
// and none of unleak's wording.
type key struct {
	Path  string `json:"path"`
	Scope string `json:"scope"`
	Code  string `json:"code"`
	Hash  string `json:"hash"`
	Note  bool   `json:"note,omitempty"`
}

// occurrence tells equal statements apart within one run.
type occurrence struct {
	key
	// id is the offset of the statement, or below 0 and unique for a finding outside any.
	id int32
}

// site is the code that a finding lies in.
type site struct {
	occurrence
	code string
	// lines is what stands for the code of a notebook's finding in older baselines.
	lines string
	// beside has the hashes of the other statements on the finding's line.
	beside []string
}

// keys yields the site's own key, then those that it may have been recorded under.
func (s site) keys(yield func(key) bool) {
	under := func(code string) bool {
		k := s.key
		k.Hash = hash(code)
		return yield(k)
	}
	if yield(s.key) && (s.lines == "" || under(s.lines)) {
		formerSpellings(s.code)(under)
	}
}

// siteFinder remembers the last file, since findings come by file.
type siteFinder struct {
	file       *parser.File
	statements []parser.Span
	count      int32
}

func (sf *siteFinder) of(f finding.Finding, path string) site {
	s := site{code: strings.Join(f.Location.Lines, "\n")}
	sf.count++
	s.id = -sf.count
	switch {
	case f.Code == rules.UnusedSuppression.Code:
		s.code = strings.ReplaceAll(string([]rune(s.code)[f.Location.Start.Column-1:]), "#", "")
	case f.Source != "" && f.Code != rules.Unchecked.Code:
		if f.Location.Cell.Number > 0 {
			s.lines = s.code
		}
		sf.findStatement(f, &s)
	}
	s.key = key{Path: path, Scope: f.Scope, Code: f.Code, Hash: hash(s.code), Note: f.Severity == finding.Note}
	return s
}

// findStatement widens s to the statement of f. The finding's own span will not do: that
// is the stored value or the place it is stored in, depending on how the lines are wrapped.
func (sf *siteFinder) findStatement(f finding.Finding, s *site) {
	if sf.file == nil || sf.file.Source != f.Source {
		sf.file = &parser.File{Source: f.Source}
		sf.statements = sf.file.Statements()
	}
	at := f.Location.Start
	line := parser.Span{Start: sf.file.LineStart(at.Line), End: sf.file.LineStart(at.Line + 1)}
	offset := line.Start + int32(len(string([]rune(sf.file.Line(at.Line))[:at.Column-f.Location.Cell.Shift-1])))
	first := sort.Search(len(sf.statements), func(i int) bool { return sf.statements[i].End > line.Start })
	for _, statement := range sf.statements[first:] {
		switch code := f.Source[statement.Start:statement.End]; {
		case statement.Start >= line.End:
			return
		case statement.Start <= offset && offset < statement.End:
			s.code, s.id = code, statement.Start
		default:
			s.beside = append(s.beside, hash(code))
		}
	}
}
