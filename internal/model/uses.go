package model

import (
	"slices"
	"strings"
)

// Uses lists the library code by which a program could notice a fix. It never makes or
// ends a finding. docs/models.md says what each list is for.
type Uses struct {
	Consumers         Names    `toml:"consumers"`
	KeyCallers        Names    `toml:"key-callers"`
	Replacers         Names    `toml:"replacers"`
	Lookups           Names    `toml:"lookups"`
	ShallowCopiers    Names    `toml:"shallow-copiers"`
	RecordCopiers     Names    `toml:"record-copiers"`
	DeepCopiers       Names    `toml:"deep-copiers"`
	Introspectors     Names    `toml:"introspectors"`
	FrameReaders      Names    `toml:"frame-readers"`
	ScopeReaders      Names    `toml:"scope-readers"`
	ScopeListers      Names    `toml:"scope-listers"`
	DeathWatchers     Names    `toml:"death-watchers"`
	Openers           Names    `toml:"openers"`
	Handles           Names    `toml:"handles"`
	Starters          Names    `toml:"starters"`
	Unreferable       Names    `toml:"unreferable"`
	UnreferableBases  Names    `toml:"unreferable-bases"`
	ClassHolders      Names    `toml:"class-holders"`
	TypeVariables     Names    `toml:"type-variables"`
	TensorValues      Names    `toml:"tensor-values"`
	TensorGraphAccess Patterns `toml:"tensor-graph-access"`
}

// Names are qualified names, or bare ones that stand for any function, method or attribute that is called so.
type Names []string

// Has reports whether the name is an entry as it stands.
func (n Names) Has(name string) bool { return slices.Contains(n, name) }

// Resemble reports whether a bare name may mean an entry: it is that entry's last part,
// and the entry is bare, a builtin, or of a package that the file imports.
func (n Names) Resemble(name string, imports func(top string) bool) bool {
	return name != "" && slices.ContainsFunc(n, func(entry string) bool {
		qualifier, ends := strings.CutSuffix(entry, name)
		if !ends || !strings.HasSuffix(qualifier, ".") {
			return ends && qualifier == ""
		}
		top, _, _ := strings.Cut(qualifier, ".")
		return top == "builtins" || imports(top)
	})
}
