package growth

import (
	"slices"

	"unleak/internal/ir"
	"unleak/internal/resolve"
)

// Sort says what is added.
type Sort uint8

// The sorts.
const (
	Other Sort = iota
	// Little is a number, a flag or a constant.
	Little
	// Data is a text, a container or an instance that is made for the addition.
	Data
	// Callback is a function that is made for the addition, or the method of such an object.
	Callback
	// Definition is a function or a class that is made once, or an object that is older than the repeat.
	Definition
	Future
)

// Sort says what each turn of p adds.
func (a *Addition) Sort(p *Repeat) Sort {
	switch v := a.value; {
	case v.is(isConstant | isNumber | isNone | isScalar):
		return Little
	case v.callable != nil && a.run.varietyOf(v).isNewIn(p):
		return Callback
	case v.callable != nil || v.static.Fixed() || v.static.Kind == resolve.SomeClass:
		return Definition
	case v.static.Type != nil && a.run.lists.Futures.Match(v.static.Type.Names[0]):
		return Future
	case v.contents != nil && len(v.parts) > 0 && !slices.ContainsFunc(v.held(), func(part *value) bool { return !part.is(isConstant | isNumber | isScalar) }):
		return Little
	case v.static.Kind == resolve.Unknown && !v.is(isTensor|isText) && (v.op.Is(ir.Operate) || v.op.Is(ir.Augment)):
		return Other // Most arithmetic is on numbers.
	case v.born > p.start && (v.is(isMade|isText|isTensor) || v.contents != nil || v.hasSources() || a.Costly() != ""):
		return Data
	}
	return Other
}

// IsPlainTuple reports whether each addition is a tuple, none of whose parts is seen to be an object that could be large.
func (a *Addition) IsPlainTuple() bool {
	return a.value.op.Is(ir.Tuple) && !slices.ContainsFunc(a.value.held(), func(part *value) bool { return part.is(isMade|isTensor) && !part.is(isText) || part.contents != nil })
}

// Costly names the costly thing that each addition holds, if one is known.
func (a *Addition) Costly() string {
	v := a.value
	if v.callable != nil && v.self != nil {
		v = v.self
	}
	return a.run.Costly(v.static)
}
