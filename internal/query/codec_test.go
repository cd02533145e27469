package query

import (
	"reflect"
	"testing"
)

type record struct {
	small   int16
	hash    uint64
	a, b, c bool
	words   []string
	none    []string
}

func (r *record) code(c *Codec) {
	Number(c, &r.small)
	c.Hash(&r.hash)
	c.Bool(&r.a, &r.b, &r.c)
	List(c, &r.words, c.String)
	List(c, &r.none, c.String)
}

func TestCodecReadsWhatItHasWritten(t *testing.T) {
	sample := func() record {
		return record{small: -300, hash: 1<<63 + 5, a: true, c: true, words: []string{"größe", "", "x"}}
	}
	written, writer := sample(), &Codec{}
	written.code(writer)
	read, reader := record{b: true}, &Codec{Data: writer.Data, Reading: true}
	read.code(reader)
	if !reflect.DeepEqual(written, sample()) || !reflect.DeepEqual(read, sample()) || len(reader.Data) != 0 {
		t.Errorf("wrote %v, read %v, and left %v", written, read, reader.Data)
	}
}
