package usage

import (
	"unleak/internal/ir"
	"unleak/internal/model"
	"unleak/internal/resolve"
)

// A variable that no later line names can still be read through the frame. This file looks for code that could.

// FrameIsRead reports whether the function, its file or a function that it uses can get at variables without naming them.
func (f *File) FrameIsRead(function *ir.Func) bool {
	return function.Op.Contains(f.readsScope) || f.isNear(function, readsFrames)
}

// readsScope matches `locals`, `eval` and `vars()`, but not `vars(other)`.
func (f *File) readsScope(op ir.Op) bool {
	return isAny(op, ir.Load, ir.Global) && f.uses.ScopeReaders.Has(f.External(op)) ||
		op.Is(ir.Call) && op.Len() == 1 && f.uses.ScopeListers.Has(f.External(op.Callee()))
}

// readsFrames matches `frame.f_locals`, `getattr(frame, "f_locals")` and `capture_locals=True`.
func (f *File) readsFrames(op ir.Op) bool {
	return isAny(op, ir.Load, ir.Global, ir.Attr, ir.Keyword, ir.Text) && resembles(op, f.uses.FrameReaders)
}

// mayReadFrames reports whether op calls anything but a builtin, a modelled function, a method of a
// builtin container, or a function of the file, which FrameIsRead has looked at.
func (f *File) mayReadFrames(op ir.Op) bool {
	if !op.Is(ir.Call) {
		return false
	}
	callee := op.Callee()
	if callee.Is(ir.Attr) {
		if object := f.engine.Expr(callee.Arg(0)); object.Kind == resolve.Plain || object.Is(model.Container) {
			return false
		}
	}
	function := f.engine.Expr(callee).Func
	return !f.isKnown(f.External(callee)) && (function == nil || function.Module() != f.module)
}
