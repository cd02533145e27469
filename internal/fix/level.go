package fix

import (
	"unleak/internal/finding"
	"unleak/internal/usage"
)

// rating says whether a form may be applied, and what it can change.
type rating struct {
	level  finding.Level
	action string
	caveat string
}

// The caveats that several forms share.
const (
	weakCall     = "the callback raises `ReferenceError` once its object is gone, as in `make().callback()`, and is no method to `inspect.ismethod`"
	weakCapture  = "the closure raises once the object is gone, also in a copy, which still acts on the original"
	savedTensors = "changing a saved tensor in place, or a second `backward()` without `retain_graph`, raises `RuntimeError`"
)

// risks has the caveat of a safe form whose preconditions are only likely.
var risks = [...]string{
	usage.ReadThroughFrame: "code that reads the function's variables through its frame no longer finds the one that is cleared",
	usage.UnknownDies:      "an object from unknown code now dies when the call returns, and its finalizer runs if it has one",
	usage.CalledLater:      "if the function is kept and called after this call has returned, it raises `TypeError`",
	usage.DeathWatched:     "objects now die when the call returns, which a finalizer or a weak reference in this code can notice",
	usage.FinalizedDies:    "an object with a finalizer now dies when the call returns",
}

// ratings has the forms that may be applied. The others are advice: they make
// weak what may be an object's only owner, or throw away what the program may need.
var ratings = map[string]rating{
	"clear-cell":  {level: finding.Safe, action: "Clear the function in a `finally`"},
	"clear-local": {level: finding.Safe, action: "Clear the variable in a `finally`"},

	"bind-on-call":         {finding.Unsafe, "Call the chosen method from a method", "the attribute no longer equals the chosen method, and a subclass that defines one of its name now overrides it"},
	"static-method":        {finding.Unsafe, "Make the method static", "code in another file that overrides the method, or calls it on the class with an instance, must drop that parameter too"},
	"cache-on-instance":    {finding.Unsafe, "Cache the results on the instance", "equal instances no longer share results, copies and pickles carry them, and what else the decorator gave, such as `cache_clear`, is gone"},
	"cached-property":      {finding.Unsafe, "Use `cached_property`", "equal instances no longer share the value, copies and pickles carry it, and it can be assigned"},
	"capture-detached":     {finding.Unsafe, "Capture the tensor detached", "a double backward no longer flows through the tensor that the hook reads"},
	"close-figure":         {finding.Unsafe, "Close the figure", "code that shows or draws on pyplot's current figure later no longer finds it"},
	"detach":               {finding.Unsafe, "Keep the tensor detached", "no gradient flows through what is kept"},
	"discard-when-done":    {finding.Unsafe, "Discard the task when it is done", "code that looks for finished tasks in the container no longer finds them"},
	"copy-fields":          {finding.Unsafe, "Keep only the fields on the context", "`backward` sees the fields as they were during `forward`"},
	"delete-patch":         {finding.Unsafe, "Undo the patch with `del`", "an earlier patch of the same instance is undone too"},
	"locals-without-owner": {finding.Unsafe, "Leave the owner out of `locals()`", "code that looks the owner up in the dict no longer finds it"},
	"pass-resource":        {finding.Unsafe, "Give the finalizer only the resource", "the finalizer works on the values as they were when it was made, and now runs when the object dies"},
	"save-for-backward":    {finding.Unsafe, "Use `save_for_backward`", savedTensors},
	"save-packed":          {finding.Unsafe, "Use `save_for_backward`", savedTensors},
	"weak-class-set":       {finding.Unsafe, "Use a `WeakSet`", "a member that can have no weak reference raises `TypeError`, and the table is no `set`"},
	"unbound-hook":         {finding.Unsafe, "Register the plain function", "the method loses a parameter, which an override or a caller in another file must drop too"},
	"unbound-table":        {finding.Unsafe, "Store plain functions", "the table holds plain functions, so another file that calls an entry must pass the object"},
	"weak-cache-key":       {finding.Unsafe, "Key the cache by a weak reference", "an argument that can have no weak reference raises `TypeError`, and what else the decorator gave, such as `cache_clear`, is gone"},
	"weak-callback":        {finding.Unsafe, "Hold the method weakly", weakCall},
	"weak-closure":         {finding.Unsafe, "Capture the owner weakly", weakCapture},
	"weak-key-table":       {finding.Unsafe, "Cache in a `WeakKeyDictionary`", "an argument that can have no weak reference raises `TypeError`, and what else the decorator gave, such as `cache_clear`, is gone"},
	"weak-keys":            {finding.Unsafe, "Use a `WeakKeyDictionary`", "an entry goes when its key dies, a key that can have no weak reference raises `TypeError`, and the table is no `dict`"},
	"weak-partial":         {finding.Unsafe, "Bind the owner weakly", weakCall},
	"weak-default":         {finding.Unsafe, "Make the default weak", weakCapture},
	"save-several":         {finding.Unsafe, "Use `save_for_backward`", savedTensors},
	"weak-method":          {finding.Unsafe, "Use `WeakMethod`", "the callback, which was never called, starts to be called"},
	"weak-method-value":    {finding.Unsafe, "Store a `WeakMethod`", "an entry goes when its object dies, and another file that reads one must call it to get the method"},
}

// rate gives the fix the level of its form, or less where the form has said so.
func (d *draft) rate() {
	r := ratings[d.fix.Form]
	switch {
	case d.adviceOnly:
		r = rating{}
	case r.level == finding.Safe && d.risk != usage.NoRisk:
		r.level, r.caveat = finding.Unsafe, risks[d.risk]
	}
	d.fix.Level, d.fix.Action, d.fix.Caveat = r.level, r.action, r.caveat
}
