// Package fix works out how to end a retention chain, in the user's own names.
// A fix is a list of edits to the checked file with the imports and definitions
// that they need, or only a sentence where no code can be shown. What a report
// displays is derived from the edits.
package fix

import (
	"unleak/internal/finding"
	"unleak/internal/ir"
	"unleak/internal/reflow"
	"unleak/internal/retention"
	"unleak/parser"
)

// Options are the settings of the project that shape a fix.
type Options struct {
	// HelperModule is the module that has the weak callback. If it is empty, each package has its own.
	HelperModule string
	Style        reflow.Style
}

// Edit replaces the bytes from Start to End of parser.File.Source.
type Edit struct {
	Start, End int32
	Text       string
}

// Fix is one way to end a leak. It holds no part of a chain or a syntax tree.
type Fix struct {
	// Form names the rewrite, such as "weak-callback". It is empty for a sentence.
	Form string
	// Title says what to do, and what must hold for that to be right.
	Title string
	// Action names the edits in a few words. Advice has none.
	Action string
	// Edits are in source order and do not overlap. Their text has the file's
	// line ends and indentation.
	Edits []Edit
	// Imports are the import statements that the module lacks, and Definition
	// the top-level code that it lacks, with LF and an indent of four spaces.
	Imports    []string
	Definition string
	// Drops are the imported names of which the edits take away a use.
	Drops []string
	// Whole is Edits with the imports and the definition in their places. Advice has none.
	Whole []Edit
	Level finding.Level
	// Caveat says what an unsafe fix can change.
	Caveat string
	// Shared is the same fix with the weak callback imported from the module that it Creates.
	Shared  *Fix
	Creates finding.File
}

// A form writes one kind of fix into the draft. It reports false if it does not
// fit the chain, or if a precondition is seen to fail.
type form func(*draft) bool

// forms lists each rule's forms, the preferred one first. The last always fits.
var forms = map[string][]form{
	"ULK001": {unboundHook, madeStatic, weakened, releaseAdvice, callIfAlive, hookAdvice},
	"ULK002": {weakContainer, weakCacheKey, classKeyAdvice},
	"ULK003": {saveForBackward, savePacked, saveSeveral, copyFields, weakContextOwner, contextAdvice},
	"ULK004": {madeStatic, weakened, closureAdvice},
	"ULK005": {clearCell, recursionAdvice},
	"ULK006": {deletePatch, bindOnCall, madeStatic, unboundTable, weakened, attributeAdvice},
	"ULK007": {cachedProperty, cacheOnInstance, weakContainer, instanceCacheAdvice},
	"ULK008": {captureDetached, madeStatic, weakened, tensorHookAdvice},
	"ULK010": {weakMethodValue, weakAttribute, weakClosure, weakValueAdvice},
	"ULK011": {staticMethod, passResource, finalizerAdvice},
	"ULK012": {weakMethod, deadReferenceAdvice},
	"ULK013": {weakContainer, registryAdvice},
	"ULK014": {clearLocal, keepMessage, localsWithoutOwner, exceptionAdvice},
	"ULK015": {weakAttribute, backReferenceAdvice},
	"ULK016": {localClassAdvice},
}

var weakened = everyHold(weakClosure, weakDefault, weakCallback, weakPartial)

func madeStatic(d *draft) bool { return everyHold(staticMethod)(d) && !d.adviceOnly }

// Planner works out the fixes of one file. It is not safe for concurrent use.
type Planner struct {
	source
	tree func() *parser.File
	// cases are in the order of Add. Of those at one position, only the latest counts.
	cases  []*leak
	latest map[finding.Position]*leak
	// madeBy has the cases under their function, and certainOf under each of their other certain methods.
	madeBy, certainOf map[*ir.Func][]*leak
}

// NewPlanner returns a Planner for the findings that lie in the module. It asks for the tree only if there is one.
func NewPlanner(module *ir.Module, tree func() *parser.File, options Options) *Planner {
	return &Planner{
		source: source{Options: options, module: module}, tree: tree,
		latest: map[finding.Position]*leak{}, madeBy: map[*ir.Func][]*leak{}, certainOf: map[*ir.Func][]*leak{},
	}
}

// Plan returns the fixes for a chain that the rule with the code has matched, the preferred one first.
func (p *Planner) Plan(code string, chain *retention.Chain) []Fix {
	if p.file == nil {
		p.open(p.tree(), chain.Engine)
	}
	var fixes []Fix
	for _, write := range forms[code] {
		blank := draft{Chain: chain, source: &p.source, fallback: len(fixes) == 0}
		d := blank
		if !write(&d) || !d.finish() {
			continue
		}
		if shared := blank; d.creates != "" && d.fix.Level != finding.Advice {
			if shared.mayCreate = true; write(&shared) && shared.finish() && shared.fix.Level == d.fix.Level {
				shared.fix.Creates = finding.File{Path: d.creates, Source: p.like(weakCallbackSource)}
				d.fix.Shared = &shared.fix
			}
		}
		fixes = append(fixes, d.fix)
	}
	return fixes
}
