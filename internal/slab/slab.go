// Package slab hands out memory that is given back all at once and used again, for what a
// stage makes in great numbers and soon throws away. That spares the Go collector most of its work.
package slab

import "reflect"

// Slab is a stack of elements, in chunks. Its zero value is empty.
type Slab[T any] struct {
	// top is the chunk in use, below are the full ones, and spare the empty ones. The length of each is what is taken.
	top          []T
	below, spare [][]T
}

// A chunk has chunkBytes, and a slab keeps up to maxSpare empty ones.
const chunkBytes, maxSpare = 32 << 10, 64

// Take returns n zeroed elements with no spare capacity. It never returns nil,
// so that a caller can give that a meaning.
func (s *Slab[T]) Take(n int) []T {
	used := len(s.top)
	if used+n > cap(s.top) || s.top == nil {
		return s.takeFromNext(n)
	}
	s.top = s.top[:used+n]
	return s.top[used : used+n : used+n]
}

func (s *Slab[T]) takeFromNext(n int) []T {
	size := chunkBytes / int(reflect.TypeFor[T]().Size())
	if n > size/4 {
		return make([]T, n)
	}
	s.below = append(s.below, s.top)
	if last := len(s.spare) - 1; last >= 0 {
		s.top, s.spare = s.spare[last], s.spare[:last]
	} else {
		s.top = make([]T, 0, size)
	}
	return s.Take(n)
}

// Push is append, with memory from the slab.
func (s *Slab[T]) Push(list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(s.Take(max(2, 2*len(list)))[:0], list...)
	}
	return append(list, item)
}

// New returns one zeroed element.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// With returns a new element with the value.
func (s *Slab[T]) With(value T) *T {
	element := s.New()
	*element = value
	return element
}

// Position says how much of a slab is taken. The zero Position is that of an empty one.
type Position struct{ chunk, used int32 }

// Position returns how much is taken.
func (s *Slab[T]) Position() Position { return Position{int32(len(s.below)), int32(len(s.top))} }

// Rewind frees all that was taken since the slab was at the position.
func (s *Slab[T]) Rewind(to Position) {
	for last := len(s.below) - 1; last >= int(to.chunk); last-- {
		if len(s.spare) < maxSpare {
			clear(s.top)
			s.spare = append(s.spare, s.top[:0])
		}
		s.top, s.below[last], s.below = s.below[last], nil, s.below[:last]
	}
	if int(to.used) < len(s.top) {
		clear(s.top[to.used:])
		s.top = s.top[:to.used]
	}
}
