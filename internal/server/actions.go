package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"unleak/internal/finding"
	"unleak/internal/report"
	"unleak/internal/suppress"
	"unleak/parser"
)

// The kinds of code action.
const (
	quickFix = "quickfix"
	fixAll   = "source.fixAll.unleak"
)

func (w *worker) codeActions(ctx context.Context, f *file, cell int, p codeActionParams) (any, error) {
	wanted := func(kind string) bool {
		return len(p.Context.Only) == 0 || slices.ContainsFunc(p.Context.Only, func(only string) bool { return strings.HasPrefix(kind+".", only+".") })
	}
	// The cursor may be anywhere on a finding's lines, as it is after a jump to one.
	lines := span{position{Line: p.Range.Start.Line}, position{p.Range.End.Line, parser.MaxFileSize}}
	actions, safe := []codeAction{}, 0
	for _, m := range f.marks {
		if m.cell == cell && m.diagnostic.Range.meets(lines) && wanted(quickFix) {
			actions = append(actions, w.quickFixes(f, m)...)
		}
		if _, ok := m.Fix(finding.Safe); ok && f.drafts[m.cell].Fault == nil {
			safe++
		}
	}
	all := codeAction{Title: "Fix all that is safe in this file", Kind: fixAll, Data: &f.cells[cell].identifier}
	switch {
	case safe > 1 && len(actions) > 0 && !slices.Contains(p.Context.Only, fixAll):
		// A menu of quick fixes shows no other kind.
		all.Kind = quickFix
	case safe == 0 || !wanted(fixAll):
		return actions, nil
	}
	if slices.Contains(w.server.client.TextDocument.CodeAction.ResolveSupport.Properties, "edit") {
		return append(actions, all), nil
	}
	resolved, err := w.resolve(ctx, f, cell, all)
	if err != nil {
		return nil, err
	}
	return append(actions, resolved.(codeAction)), nil
}

// quickFixes has the preferred fix first: a safe one if there is any.
func (w *worker) quickFixes(f *file, m mark) (actions []codeAction) {
	offer := func(title string, edits []finding.Edit) {
		if edit := w.edit(f, f.rewritten(m.Source, edits)); edit != nil {
			actions = append(actions, codeAction{Title: report.Printable(title), Kind: quickFix, Diagnostics: []diagnostic{m.diagnostic}, Edit: edit})
		}
	}
	for _, level := range []finding.Level{finding.Safe, finding.Unsafe} {
		for _, s := range m.Suggestions {
			if s.Level == level {
				offer(title(s), s.Edits)
			}
		}
	}
	if len(actions) > 0 {
		actions[0].Preferred = true
	}
	if suppress.CanIgnore(m.Finding) {
		offer(fmt.Sprintf("Ignore %s here", m.Code), suppress.Ignore([]finding.Finding{m.Finding}, "", f.outcome.Style))
	}
	return actions
}

// title has the mark first, since a menu cuts off the end.
func title(s finding.Suggestion) string {
	if s.Level == finding.Unsafe {
		return "Unsafe: " + s.Action
	}
	return s.Action
}

// resolve gives the action that fixes all its edit.
func (w *worker) resolve(ctx context.Context, f *file, cell int, action codeAction) (any, error) {
	if action.Data.Version != f.cells[cell].Version {
		return nil, errModified
	}
	data, err := w.server.Checker.Fixed(ctx, f.path, w.unsaved)
	if ctx.Err() != nil {
		return nil, errModified
	} else if err != nil {
		return nil, err
	}
	// Both have been parsed, or else nothing was fixed.
	before, _ := parser.Decode(f.data)
	if after, err := parser.Decode(data); err == nil && !f.notebook {
		action.Edit = w.edit(f, f.rewritten(before.Source, []finding.Edit{{To: int32(len(before.Source)), Text: after.Source}}))
	}
	action.Data = nil
	return action, nil
}

// edit returns what gives cells their new sound text. It is nil if that would touch a line that is being typed.
func (w *worker) edit(f *file, rewritten map[int]string) *workspaceEdit {
	if len(rewritten) == 0 {
		return nil
	}
	edit := &workspaceEdit{Changes: map[string][]textEdit{}}
	for _, i := range slices.Sorted(maps.Keys(rewritten)) {
		c := f.cells[i]
		var edits []textEdit
		for _, e := range f.drafts[i].Edits(rewritten[i]) {
			edits = append(edits, textEdit{c.span(e.Start, e.End), e.New})
		}
		switch {
		case edits == nil:
			return nil
		case w.server.client.Workspace.WorkspaceEdit.DocumentChanges:
			edit.DocumentChanges = append(edit.DocumentChanges, documentEdit{c.identifier, edits})
		default:
			edit.Changes[c.URI] = edits
		}
	}
	return edit
}
