package overlay

import "time"

// Grain is longer than any file system gives two changes one time.
const Grain = 3 * time.Second

// Stamp differs after any change to a file. Changed is its ctime, which no program can set back.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// stamp returns the zero Stamp for unsaved text, and for a file so new that another edit could get the same times.
func (v *View) stamp(path string) Stamp {
	settled := time.Now().Add(-Grain).UnixNano()
	if _, unsaved := v.unsaved(path); !unsaved {
		if s := Stat(path); max(s.Modified, s.Changed) < settled {
			return s
		}
	}
	return Stamp{}
}
