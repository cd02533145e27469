package ir

import "sync/atomic"

// PerModule is where a later stage keeps what it has derived from each module. Its zero
// value is ready, and it is safe for concurrent use.
type PerModule[T any] struct {
	chunks [1 << 12]atomic.Pointer[[chunkSize]atomic.Pointer[T]]
}

const chunkSize = 1 << 10

// Of returns the entry of the module, which create makes if there is none.
func (p *PerModule[T]) Of(m *Module, create func(*Module) *T) *T {
	chunk := &p.chunks[m.ID/chunkSize]
	if chunk.Load() == nil {
		chunk.CompareAndSwap(nil, new([chunkSize]atomic.Pointer[T]))
	}
	entry := &chunk.Load()[m.ID%chunkSize]
	if entry.Load() == nil {
		entry.CompareAndSwap(nil, create(m))
	}
	return entry.Load()
}

// Forget drops the entry of a module that nothing will ask about again.
func (p *PerModule[T]) Forget(m *Module) {
	if chunk := p.chunks[m.ID/chunkSize].Load(); chunk != nil {
		chunk[m.ID%chunkSize].Store(nil)
	}
}
