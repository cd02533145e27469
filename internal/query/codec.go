package query

import "encoding/binary"

// Codec writes or reads a stored value. Its methods take a pointer, which they read when writing and set when
// reading, so that one function describes a format in both directions. The same value always gives the same bytes.
type Codec struct {
	// Data is what has been written, or what is left to read.
	Data    []byte
	Reading bool
}

// Number handles an integer.
func Number[T ~uint8 | ~uint16 | ~int16 | ~int32 | ~uint32 | ~int](c *Codec, n *T) {
	if !c.Reading {
		c.Data = binary.AppendVarint(c.Data, int64(*n))
		return
	}
	value, size := binary.Varint(c.Data)
	*n, c.Data = T(value), c.Data[size:]
}

// Hash handles a number that uses all its bits.
func (c *Codec) Hash(n *uint64) {
	if !c.Reading {
		c.Data = binary.LittleEndian.AppendUint64(c.Data, *n)
		return
	}
	*n, c.Data = binary.LittleEndian.Uint64(c.Data), c.Data[8:]
}

// Bool handles up to eight truth values.
func (c *Codec) Bool(flags ...*bool) {
	if !c.Reading {
		var bits byte
		for i, flag := range flags {
			if *flag {
				bits |= 1 << i
			}
		}
		c.Data = append(c.Data, bits)
		return
	}
	for i, flag := range flags {
		*flag = c.Data[0]&(1<<i) != 0
	}
	c.Data = c.Data[1:]
}

// String handles a string.
func (c *Codec) String(s *string) {
	length := len(*s)
	if Number(c, &length); !c.Reading {
		c.Data = append(c.Data, *s...)
		return
	}
	*s, c.Data = string(c.Data[:length]), c.Data[length:]
}

// List handles a slice, by calling each for its elements.
func List[T any](c *Codec, list *[]T, each func(*T)) {
	length := len(*list)
	if Number(c, &length); c.Reading && length > 0 {
		*list = make([]T, length)
	}
	for i := range *list {
		each(&(*list)[i])
	}
}
