package specimen_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"unleak/internal/finding"
)

var update = flag.Bool("update", false, "rewrite "+wordingFile)

// wordingFile has all that the findings of each specimen and case say, but for their
// fixes. A new one is not compared until -update has added it.
const wordingFile = "testdata/wording.golden"

var wordings = map[string]string{}

func TestMain(m *testing.M) {
	flag.Parse()
	archive, err := txtar.ParseFile(wordingFile)
	if err != nil {
		panic(err)
	}
	// An update by all the tests also drops what has been renamed or deleted.
	if !*update || flag.Lookup("test.run").Value.String() != "" {
		for _, file := range archive.Files {
			wordings[file.Name] = string(file.Data)
		}
	}
	m.Run()
	if *update {
		archive.Files = nil
		for _, name := range slices.Sorted(maps.Keys(wordings)) {
			if wordings[name] != "" {
				archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(wordings[name])})
			}
		}
		if err := os.WriteFile(wordingFile, txtar.Format(archive), 0o600); err != nil {
			panic(err)
		}
	}
}

func expectWording(t *testing.T, name string, findings []finding.Finding) {
	t.Helper()
	slices.SortFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Location.Path, b.Location.Path), a.Location.Start.Line-b.Location.Start.Line, a.Location.Start.Column-b.Location.Start.Column)
	})
	var got strings.Builder
	for _, f := range findings {
		got.WriteString(wording(f))
	}
	if want, known := wordings[name]; *update {
		wordings[name] = got.String()
	} else if known && got.String() != want && !t.Failed() {
		t.Errorf("if this is right, run with -update:\n%s", udiff.Unified(wordingFile, "now", want, got.String()))
	}
}

func wording(f finding.Finding) string {
	at := f.Location
	text := fmt.Sprintf("%d:%d-%d:%d %s %s in %s: %s (%s)\n", at.Start.Line, at.Start.Column, at.End.Line, at.End.Column, f.Severity, f.Code, cmp.Or(f.Scope, "the module"), f.Message, f.Label)
	add := func(name, value string) {
		if value != "" {
			text += "  " + name + ": " + value + "\n"
		}
	}
	for i, link := range f.Chain {
		name, places := link.Name, fmt.Sprint(link.Location.Start.Line)
		if i == 0 {
			name = f.Origin + " -> " + name
		}
		for _, inner := range link.Through {
			places += fmt.Sprint(">", inner.Start.Line)
		}
		if link.Unproven {
			places += ", unproven"
		}
		add(name, fmt.Sprintf("%s [%s]", link.Message, strings.TrimSuffix(places+", "+link.Library, ", ")))
	}
	if f.Repeats.Reason != "" {
		add("again", fmt.Sprintf("%s [%d]", f.Repeats.Reason, f.Repeats.Location.Start.Line))
	}
	add("adds", f.Repeats.Adds)
	add("until", f.Until)
	add("impact", f.Impact.String()+": "+strings.Join(f.Reasons, "; "))
	add("doubt", f.Doubt)
	add("costly", f.Costly)
	s := f.Signature
	parts := slices.Concat([]string{string(s.Kind), s.Package}, s.Attributes)
	for _, mark := range slices.Concat([]finding.Mark{s.Holder}, s.Marks, []finding.Mark{s.Subject}) {
		parts = append(parts, mark.Sort, mark.Name)
		if mark.Line > 0 {
			parts = append(parts, fmt.Sprint(filepath.Base(mark.Path), ":", mark.Line))
		}
	}
	add("signature", strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	return text
}
