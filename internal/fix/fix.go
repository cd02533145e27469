// Package fix works out how to end a retention chain, in the user's own names.
// A fix is a list of edits to the checked file with the imports and definitions
// that they need, or only a sentence where no code can be shown. What a report
// displays is derived from the edits.
package fix

import (
	"unleak/internal/finding"
	"unleak/internal/retention"
)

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
	// Imports are the import statements that the module lacks, and Definitions
	// the top-level code that it lacks, with LF and an indent of four spaces.
	Imports, Definitions []string
	// Whole is Edits with the imports and definitions in their places. Advice has none.
	Whole []Edit
	Level finding.Level
	// Caveat says what an unsafe fix can change.
	Caveat string
}

// A form writes one kind of fix into the draft. It reports false if it does not
// fit the chain, or if a precondition is seen to fail.
type form func(*draft) bool

// forms lists each rule's forms, the preferred one first. The last always fits.
var forms = map[string][]form{
	"ULK001": {unboundHook, weakCallback, weakPartial, callIfAlive, hookAdvice},
	"ULK002": {weakContainer, weakCacheKey, classKeyAdvice},
	"ULK003": {saveForBackward, savePacked, saveSeveral, copyFields, weakContextOwner, contextAdvice},
	"ULK004": {weakClosure, weakDefault, weakCallback, weakPartial, closureAdvice},
	"ULK005": {clearCell, recursionAdvice},
	"ULK006": {deletePatch, bindPublic, weakCallback, weakPartial, bindPrivate, unboundTable, attributeAdvice},
	"ULK007": {cachedProperty, cacheOnInstance, weakContainer, instanceCacheAdvice},
	"ULK008": {captureDetached, weakCallback, weakClosure, tensorHookAdvice},
	"ULK009": {detach, accumulationAdvice},
	"ULK010": {weakMethodValue, weakAttribute, weakClosure, weakValueAdvice},
	"ULK011": {passResource, finalizerAdvice},
	"ULK012": {weakMethod, deadReferenceAdvice},
	"ULK013": {weakContainer, registryAdvice},
	"ULK014": {clearLocal, keepMessage, localsWithoutOwner, exceptionAdvice},
	"ULK015": {weakAttribute, backReferenceAdvice},
	"ULK016": {localClassAdvice},
}

// Plan returns the fixes for a chain that the rule with the code has matched,
// the preferred one first. The weak callback is imported from helperModule, or
// written into the file if that is empty.
func Plan(code string, chain *retention.Chain, helperModule string) []Fix {
	var fixes []Fix
	for _, write := range forms[code] {
		d := &draft{Chain: chain, module: chain.Site.Func.Module(), fallback: len(fixes) == 0, helperModule: helperModule}
		if write(d) && !d.failed {
			if fix, ok := d.finish(); ok {
				fixes = append(fixes, fix)
			}
		}
	}
	return fixes
}

// Suggest returns the fixes of Plan as a report shows them.
func Suggest(code string, chain *retention.Chain, helperModule string) []finding.Suggestion {
	var suggestions []finding.Suggestion
	for _, fix := range Plan(code, chain, helperModule) {
		suggestions = append(suggestions, fix.show(chain.Site.Func.Module().File))
	}
	return suggestions
}
